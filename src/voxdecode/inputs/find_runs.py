"""Choose the runs that an analysis asks for, and gather what belongs to each."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.bids import (
    IMAGES,
    BidsFile,
    Entities,
    entities_of,
    is_excluded,
    open_layouts,
    plain_value,
    read_json,
)
from voxdecode.inputs.images import open_image
from voxdecode.inputs.runs import Run

# Files that differ in these entities alone are one scan: using two would test on training data.
VERSIONS = ("space", "cohort", "res", "desc", "echo", "part", "rec")
USUAL_VERSIONS = {"desc": "preproc", "part": "mag"}
CONFIG_KEYS = {"task": "task", "ses": "sessions", "space": "space", "res": "resolution"}
UNNAMED = "none"  # stands for an entity that a file name lacks
LONGEST_REPETITION_TIME = 50  # seconds; a larger number can only be milliseconds


class Dataset:
    """A BIDS data set, seen through the config's keys that choose runs."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self.layouts = open_layouts(
            settings["bids"], settings["derivatives"], settings["preprocess"]
        )
        self.images = self.layouts[0]

    def scans(self, subjects: Iterable[str]) -> list[BidsFile]:
        """Return one image per scan, in order, with those that `exclude_runs` names."""
        files = [file for s in subjects for file in self.images.images(s, "func", "bold")]
        if not files:
            raise InputError(
                f"{self.images.root}: there is no sub-*/func/*_bold.nii.gz. "
                "Name the runs as BIDS does, or list your own estimates under 'betas'."
            )
        asked = self._asked()
        for key in dict.fromkeys(["task", "ses", *VERSIONS, *asked]):
            if key in asked:
                files = self._chosen(files, key, asked[key])
            elif key != "ses":
                files = self._unambiguous(files, key)
        return sorted(files, key=_scan_order)

    def excludes(self, scan: BidsFile) -> bool:
        return is_excluded(scan.path.name, self.settings["exclude_runs"])

    def runs(self, subject: str) -> tuple[list[Run], list[Run]]:
        """Return the runs to use, and those that are excluded but can be read, to be counted."""
        used, excluded = [], []
        for scan in self.scans([subject]):
            if not self.excludes(scan):
                used.append(self.run(scan))
                continue
            with suppress(InputError):
                excluded.append(self.run(scan))
        return used, excluded

    def run(self, scan: BidsFile) -> Run:
        if scan.extension == ".nii.gz" and scan.path.with_suffix("").exists():
            raise InputError(f"{scan.path}: this run is also there unzipped. Remove one copy.")
        events = self._inherited(scan.entities, "events")
        if not events:
            raise InputError(
                f"{scan.path}: no events.tsv belongs to this run. Add one, or name the run under "
                "'exclude_runs'. If the events are in another folder, set 'bids' to that one and "
                "'derivatives' to the one with these images."
            )
        sidecars = self._inherited(scan.entities, "bold", (".json",))
        metadata = {key: value for path in sidecars for key, value in read_json(path).items()}
        confounds = scan.entities | {"desc": "confounds"}
        return Run(
            name=_scan_name(scan),
            task=scan.entities.get("task", ""),
            session=scan.entities.get("ses", ""),
            bold=str(scan.path),
            events=str(events[-1]),
            repetition_time=_repetition_time(scan.path, metadata),
            start_time=_seconds(scan.path, metadata, "StartTime"),
            confounds=_last(
                self.images.inherited(confounds, "regressors")  # as fMRIPrep named it before 20.2
                + self.images.inherited(confounds, "timeseries")
            ),
            brain_mask=self._brain_mask(scan),
            anatomy=self._anatomy(scan) if self.settings["preprocess"] else None,
            sidecars=[str(path) for path in sidecars],
        )

    def _asked(self) -> dict[str, list[str]]:
        given = {entity: self.settings[key] for entity, key in CONFIG_KEYS.items()}
        asked = {}
        for key, value in (given | (self.settings["entities"] or {})).items():
            values = value if isinstance(value, list) else [] if value is None else [value]
            asked[key] = [plain_value(key, str(v).removeprefix(f"{key}-")) for v in values]
        return {key: values for key, values in asked.items() if values}

    def _chosen(self, files: list[BidsFile], key: str, values: list[str]) -> list[BidsFile]:
        found = {_value(file, key) for file in files}
        if key == "space" and found == {"native"}:
            return files  # the key then states the space that the names leave out
        if unknown := [value for value in values if value not in found]:
            raise InputError(
                f"{self.images.root}: no run has {key}-{unknown[0]}, which "
                f"'{CONFIG_KEYS.get(key, 'entities')}' asks for. {suggestion(unknown[0], found)}"
            )
        return [file for file in files if _value(file, key) in values]

    def _unambiguous(self, files: list[BidsFile], key: str) -> list[BidsFile]:
        if key == "task":  # a resting scan is no rival
            with_events = {_value(f, key) for f in files if self._inherited(f.entities, "events")}
            files = [file for file in files if _value(file, key) in with_events] or files
        found = sorted({_value(file, key) for file in files})
        if USUAL_VERSIONS.get(key) in found:
            return [file for file in files if _value(file, key) in (USUAL_VERSIONS[key], UNNAMED)]
        if len(found) > 1:
            fix = f"entities: {{{key}: {found[0]}}}"
            raise InputError(
                f"{self.images.root}: the runs come with more than one '{key}': "
                f"{', '.join(found)}. Choose one, as in "
                f"`{f'{CONFIG_KEYS[key]}: {found[0]}' if key in CONFIG_KEYS else fix}`."
            )
        return files

    def _inherited(
        self, entities: Entities, suffix: str, extensions: tuple[str, ...] = (".tsv",)
    ) -> list[Path]:
        raw_first = reversed(self.layouts)
        return [p for layout in raw_first for p in layout.inherited(entities, suffix, extensions)]

    def _brain_mask(self, scan: BidsFile) -> str | None:
        masks = self.images.inherited(scan.entities | {"desc": "brain"}, "mask", IMAGES)
        space = scan.entities.get("space")
        return _last([mask for mask in masks if entities_of(mask.name).get("space") == space])

    def _anatomy(self, scan: BidsFile) -> str | None:
        images = self.images.images(scan.entities["sub"], "anat", "T1w")
        return next((str(f.path) for f in images if f.entities.get("part", "mag") == "mag"), None)


def _value(file: BidsFile, key: str) -> str:
    return file.entities.get(key, "native" if key == "space" else UNNAMED)


def _scan_name(scan: BidsFile) -> str:
    pairs = scan.path.name.split("_")[:-1]
    return "_".join(pair for pair in pairs if pair.partition("-")[0] not in VERSIONS)


def _scan_order(scan: BidsFile) -> list[int | str]:
    """Put run-2 before run-10."""
    parts = re.split(r"(\d+)", _scan_name(scan))
    return [int(part) if part.isdecimal() else part for part in parts]


def _last(paths: list[Path]) -> str | None:
    return str(paths[-1]) if paths else None


def _seconds(bold: Path, metadata: dict[str, Any], key: str) -> float:
    try:
        return float(metadata.get(key, 0))
    except (TypeError, ValueError):
        raise InputError(
            f"{bold}: its sidecar's {key} is {metadata[key]!r}. Write a number of seconds."
        ) from None


def _repetition_time(bold: Path, metadata: dict[str, Any]) -> float:
    time = _seconds(bold, metadata, "RepetitionTime")
    if not time:
        header: Any = open_image(bold).header
        time, unit = round(float(header["pixdim"][4]), 6), header.get_xyzt_units()[1]
        if time == 1 and unit == "unknown":  # what software writes when it is told nothing
            time = 0
        time /= 1e6 if unit == "usec" else 1
    if not 0 < time < 1000 * LONGEST_REPETITION_TIME:
        raise InputError(
            f"{bold}: neither a sidecar nor the header gives a usable repetition time. "
            "Add RepetitionTime, in seconds, to the run's _bold.json."
        )
    return time / 1000 if time > LONGEST_REPETITION_TIME else time
