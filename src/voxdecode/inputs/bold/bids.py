"""File names in a BIDS folder, and which files apply to which by the inheritance principle.

nilearn's `get_bids_files` has no inheritance, takes brackets in a path for a pattern, overlooks
subjects without sessions once any has them, and adds over a second to every start.
"""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from voxdecode.errors import InputError
from voxdecode.files import read_text, require_file

Entities = dict[str, str]
IMAGES = (".nii", ".nii.gz")
# If runs come in several forms, the first of these is taken.
FORMS = (IMAGES, (".dtseries.nii",), (".func.gii",), (".ptseries.nii",))
NUMBERED = ("run", "echo", "res")  # run-01 and run-1 are one run: fMRIPrep may drop the zero
# What fMRIPrep before 1.2 called its files, and what it has called them since.
OLD_NAMES = {
    r"_bold((?:_space-[^_]+)?)_preproc\.": r"\1_desc-preproc_bold.",
    r"_bold((?:_space-[^_]+)?)_variant-([^_]+)_preproc\.": r"\1_desc-\2_bold.",
    r"_bold((?:_space-[^_]+)?)_brainmask\.": r"\1_desc-brain_mask.",
    r"_bold_confounds\.": "_desc-confounds_regressors.",
}


def entities_of(name: str) -> Entities:
    """Read the pairs in a name such as sub-01_task-faces_run-02_bold.nii.gz."""
    pairs = re.findall(r"(?:^|_)([a-z]+)-([^_.]+)", name)
    return {key: plain_value(key, value) for key, value in pairs}


def plain_value(key: str, value: str) -> str:
    number = value.removesuffix(".0")  # as a table's column of floats has it
    return str(int(number)) if key in NUMBERED and number.isdecimal() else value


def is_named(entities: Entities, name: str) -> bool:
    """Tell whether a name such as sub-03_run-2 covers a run."""
    named = entities_of(name)
    return bool(named) and named.items() <= entities.items()


def is_excluded(run: str, names: list[str] | None) -> bool:
    return any(is_named(entities_of(run), name) for name in names or ())


@dataclass(frozen=True)
class BidsFile:
    path: Path
    name: str  # as BIDS spells it today
    entities: Entities
    suffix: str
    extension: str

    @classmethod
    def at(cls, path: Path) -> "BidsFile":
        name = path.name
        for old, new in OLD_NAMES.items() if "_bold_" in name else ():
            name = re.sub(old, new, name)
        stem, dot, extension = name.partition(".")
        return cls(path, name, entities_of(stem), stem.rpartition("_")[2], dot + extension)

    @property
    def is_derived(self) -> bool:
        return "space" in self.entities or "desc" in self.entities or self.form > 0

    @property
    def form(self) -> int:
        """An index into FORMS, or -1."""
        return next((n for n, endings in enumerate(FORMS) if self.extension in endings), -1)


def in_one_form(files: list[BidsFile]) -> list[BidsFile]:
    """Keep the best form of the runs, with each pair of hemispheres as one file."""
    best = min(file.form for file in files)
    paths, kept = {file.path for file in files}, []
    for file in (file for file in files if file.form == best):
        left, right, both = (
            file.path.with_name(re.sub(r"_hemi-[LR]_", f"_hemi-{side}_", file.path.name))
            for side in ("L", "R", "{hemi}")
        )
        if left == right or not {left, right} <= paths:
            kept.append(file)
        elif file.path == left:
            kept.append(replace(file, path=both))
    return kept


@dataclass
class Layout:
    """A BIDS folder, raw or derived. It lists only the folders that it is asked about."""

    root: Path
    _listed: dict[Path, list[BidsFile]] = field(default_factory=dict)

    def subjects(self) -> list[str]:
        folders = (path for path in sorted(self.root.glob("sub-*")) if path.is_dir())
        return [path.name.removeprefix("sub-") for path in folders]

    def images(self, subject: str, datatype: str, suffix: str) -> list[BidsFile]:
        """Return a subject's images of one kind, from all sessions."""
        home = self.root / f"sub-{subject}"
        return [
            file
            for folder in (home, *sorted(home.glob("ses-*")))
            for file in self._files(folder / datatype)
            if file.suffix == suffix and file.form >= 0
        ]

    def inherited(
        self, entities: Entities, suffix: str, extensions: tuple[str, ...] = (".tsv",)
    ) -> list[Path]:
        """Return the files that apply to a run with these entities, the most specific last."""
        levels = [f"{key}-{entities[key]}" for key in ("sub", "ses") if key in entities]
        folders = [*levels, "func"]
        return [
            file.path
            for depth in range(len(folders) + 1)
            for file in sorted(
                self._files(self.root.joinpath(*folders[:depth])), key=lambda f: len(f.entities)
            )
            if file.suffix == suffix
            and file.extension in extensions
            and file.entities.items() <= entities.items()
        ]

    def _files(self, folder: Path) -> list[BidsFile]:
        if folder not in self._listed:
            paths = sorted(folder.glob("[!.]*")) if folder.is_dir() else []
            self._listed[folder] = [BidsFile.at(path) for path in paths]
        return self._listed[folder]


def read_json(path: Path) -> dict[str, Any]:
    require_file(path)
    try:
        content = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path}: this is not valid JSON ({error}). Correct it.") from None
    if not isinstance(content, dict):
        raise InputError(f'{path}: it must hold names and values, as in {{"Name": "value"}}.')
    return content
