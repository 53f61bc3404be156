"""Choose the runs that an analysis asks for, and gather what belongs to each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from voxdecode.config.settings import (
    WithinAnalysis,
)
from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.bold.bids import (
    IMAGES,
    BidsFile,
    Entities,
    entities_of,
    in_one_form,
    is_excluded,
    plain_value,
)
from voxdecode.inputs.bold.folders import open_layouts
from voxdecode.inputs.bold.runs import Run
from voxdecode.inputs.bold.timing import read_timing
from voxdecode.inputs.images import open_any
from voxdecode.inputs.spaces import frame_of

# Files that differ in these entities alone are one scan: using two would test on training data.
VERSIONS = ("space", "cohort", "res", "den", "seg", "atlas", "hemi", "desc", "echo", "part", "rec")
SAME_FOR_ALL = ("space", "cohort", "res", "den")
USUAL_VERSIONS = {"desc": "preproc", "part": "mag"}
CONFIG_KEYS = {"task": "task", "ses": "sessions", "space": "space", "res": "resolution"}
UNNAMED = "none"  # stands for an entity that a file name lacks


class RunFinder:
    """A BIDS data set, seen through the config's keys that choose runs."""

    def __init__(self, settings: WithinAnalysis) -> None:
        self.settings = settings
        self.layouts = open_layouts(
            str(settings.bids), settings.derivatives, bool(settings.preprocess)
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
        for key, values in self._asked().items():
            files = self._chosen(files, key, values)
        if not self.settings.task:  # a resting scan is no rival
            tasks = {_value(f, "task") for f in files if self._inherited(f.entities, "events")}
            files = [file for file in files if _value(file, "task") in tasks] or files
            self._refuse_mixed(files, "task")
        scans = defaultdict(list)
        for file in sorted(in_one_form(files), key=_scan_order):
            scans[_scan_name(file)].append(file)
        versions = list(map(_usual_versions, scans.values()))
        for key in SAME_FOR_ALL:
            self._refuse_mixed([file for scan in versions for file in scan], key)
        return list(map(self._only, versions))

    def unmet(self, scans: list[BidsFile]) -> Iterator[str]:
        """Yield a problem for each listed task or session that is in none of the scans."""
        for key in ("task", "ses"):
            for value in self._asked().get(key, ()):
                if not any(_value(scan, key) == value for scan in scans):
                    own = self.images.images(scans[0].entities["sub"], "func", "bold")
                    yield self._absent(key, value, {_value(file, key) for file in own})

    def excludes(self, scan: BidsFile) -> bool:
        return is_excluded(scan.path.name, self.settings.exclude_runs)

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
        events = self._inherited(scan.entities, "events")
        if not events:
            raise InputError(
                f"{scan.path}: no events.tsv belongs to this run. Add one, or name the run under "
                "'exclude_runs'. If the events are in another folder, set 'bids' to that one and "
                "'derivatives' to the one with these images."
            )
        sidecars = self._inherited(scan.entities, "bold", (".json", ".dtseries.json"))
        confounds = scan.entities | {"desc": "confounds"}
        return Run(
            name=_scan_name(scan),
            task=scan.entities.get("task", ""),
            session=scan.entities.get("ses", ""),
            bold=str(scan.path),
            events=str(events[-1]),
            **read_timing(scan.path, sidecars)._asdict(),
            confounds=_last(
                self.images.inherited(confounds, "regressors")  # as fMRIPrep named it before 20.2
                + self.images.inherited(confounds, "timeseries")
            ),
            brain_mask=None if scan.form else self._brain_mask(scan),
            anatomy=self._anatomy(scan) if self.settings.preprocess else None,
            sidecars=[str(path) for path in sidecars],
        )

    def _asked(self) -> dict[str, list[str]]:
        given = {entity: getattr(self.settings, key) for entity, key in CONFIG_KEYS.items()}
        asked = {}
        for key, value in (given | (self.settings.entities or {})).items():
            values = value if isinstance(value, list) else [] if value is None else [value]
            asked[key] = [plain_value(key, str(v).removeprefix(f"{key}-")) for v in values]
        return {key: values for key, values in asked.items() if values}

    def _chosen(self, files: list[BidsFile], key: str, values: list[str]) -> list[BidsFile]:
        found = {_value(file, key) for file in files}
        if key == "space" and found == {"native"}:
            self._require_statement(files[0], values[0])
            return files
        if found.isdisjoint(values):
            raise InputError(self._absent(key, values[0], found))
        return [file for file in files if _value(file, key) in values]

    def _require_statement(self, scan: BidsFile, space: str) -> None:
        """`space` may state what names leave out. A template's full name asks for derivatives."""
        is_full = space.lower().startswith("mni152nlin")
        if is_full and (frame := frame_of(open_any(scan.path))).name not in ("mni", "cropped"):
            raise InputError(
                f"{self.images.root}: no run has space-{space}, and {scan.path.name} "
                f"{frame.evidence}. Set 'derivatives' to fMRIPrep's folder, or else remove "
                "'space'. If these runs are normalised, write `space: MNI152`."
            )

    def _absent(self, key: str, value: str, found: set[str]) -> str:
        return (
            f"{self.images.root}: no run has {key}-{value}, which the key "
            f"'{CONFIG_KEYS.get(key, 'entities')}' asks for. {suggestion(value, found)}"
        )

    def _refuse_mixed(self, files: list[BidsFile], key: str) -> None:
        first, *others = sorted({_value(file, key) for file in files})
        if others:
            fix = f"{CONFIG_KEYS.get(key, key)}: {first}"
            raise InputError(
                f"{self.images.root}: the runs come with more than one '{key}': "
                f"{', '.join([first, *others])}. Choose one, as in "
                f"`{fix if key in CONFIG_KEYS else 'entities: {' + fix + '}'}`."
            )

    def _only(self, versions: list[BidsFile]) -> BidsFile:
        for key in VERSIONS:
            self._refuse_mixed(versions, key)
        if len(versions) > 1:
            raise InputError(f"{versions[0].path}: {versions[1].path} is the same run. Remove one.")
        return versions[0]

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


def _usual_versions(versions: list[BidsFile]) -> list[BidsFile]:
    for key, value in USUAL_VERSIONS.items():
        versions = [file for file in versions if _value(file, key) == value] or versions
    return versions


def _scan_name(scan: BidsFile) -> str:
    pairs = scan.name.split("_")[:-1]
    return "_".join(pair for pair in pairs if pair.partition("-")[0] not in VERSIONS)


def _scan_order(scan: BidsFile) -> list[int | str]:
    """Put run-2 before run-10."""
    parts = re.split(r"(\d+)", _scan_name(scan))
    return [int(part) if part.isdecimal() else part for part in parts]


def _last(paths: list[Path]) -> str | None:
    return str(paths[-1]) if paths else None
