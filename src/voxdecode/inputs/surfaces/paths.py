"""Which paths name a surface's files, and the hemisphere of each."""

import os
import re
from pathlib import Path

from voxdecode.data.greyordinates import HEMISPHERES, SIDES
from voxdecode.errors import InputError
from voxdecode.files import require_file

HEMI = "{hemi}"
SPELLINGS = (HEMISPHERES, ("l", "r"), ("lh", "rh"), ("left", "right"))
PER_HEMISPHERE = (".gii", ".gii.gz", ".annot", ".label")
CIFTI_NAME = re.compile(r"\.[dp](scalar|tseries|label|conn)\.nii(\.gz)?$", re.I)
NIFTI2_SIZE, INTENT_AT, CIFTI_INTENTS = 540, 504, range(3000, 3100)


def is_surface(path: str | Path) -> bool:
    return HEMI in str(path) or str(path).lower().endswith(PER_HEMISPHERE) or is_cifti(path)


def is_cifti(path: str | Path) -> bool:
    """A CIFTI file is a NIfTI-2 file with an intent of its own, and need not be named as one."""
    if CIFTI_NAME.search(str(path)):
        return True
    if not (str(path).lower().endswith(".nii") and os.access(path, os.R_OK)):
        return False
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        header = file.read(NIFTI2_SIZE)
    size, intent = (int.from_bytes(header[at : at + 4], "little") for at in (0, INTENT_AT))
    return size == NIFTI2_SIZE and intent in CIFTI_INTENTS


def expand(path: str | Path) -> list[Path]:
    """Return the one file, or the left and the right one. FreeSurfer's `lh` and `rh` serve too."""
    if HEMI not in str(path):
        return [Path(path)]
    pairs = [[Path(str(path).replace(HEMI, side)) for side in sides] for sides in SPELLINGS]
    return max(pairs, key=lambda pair: sum(map(os.path.lexists, pair)))


def files_of(path: str | None) -> list[str]:
    """List what a job reads, for a key that may be unset."""
    return [str(file) for file in expand(path)] if path else []


def existing_files(path: str | Path) -> list[Path]:
    files = expand(path)
    for file in files:
        require_file(file)
    return files


def hemispheres(files: list[Path], structures: list[str]) -> list[str]:
    """Settle the side of each of `expand`'s files, given the structure that each says it is."""
    named = list(HEMISPHERES) if len(files) == 2 else [side_in_name(files[0].name)]
    sides = []
    for file, side, structure in zip(files, named, structures, strict=True):
        stated = {"CortexLeft": "L", "CortexRight": "R"}.get(structure, "")
        if side and stated and side != stated:
            raise InputError(
                f"{file}: it is named as the {SIDES[side]} hemisphere, but says that it holds the "
                f"{SIDES[stated]} one. Check whether the two files are swapped."
            )
        if not (side or stated):
            raise InputError(
                f"{file}: neither its name nor its metadata says which hemisphere it is. Put "
                f"hemi-L or hemi-R in its name, and write {HEMI} in the path to read both."
            )
        sides.append(side or stated)
    return sides


def side_in_name(name: str) -> str:
    """Return L or R, or nothing. A bare `left` or `L` may be a condition, as in left_hand.gii."""
    found = re.search(r"(?:^|_)hemi-([LR])[_.]|\.([LR])\.|(?:^|[._-])([lr])h[._-]", name)
    return "".join(found.groups("")).upper() if found else ""


def with_both_sides(file: Path) -> str:
    """Return a file's path with {hemi} for its side, if the other hemisphere is beside it."""
    for found in re.finditer(r"(?<![A-Za-z])([LR]|[lr]h|left|right)(?![A-Za-z])", file.name):
        path = str(file.with_name(file.name[: found.start()] + HEMI + file.name[found.end() :]))
        if file in (pair := expand(path)) and all(map(os.path.lexists, pair)):
            return path
    return str(file)
