"""Find the masks in a folder that look like regions."""

import re
from pathlib import Path
from typing import Any

from voxdecode.commands.drafts.draft import IMAGES, find_files
from voxdecode.errors import InputError
from voxdecode.inputs.binary import marked
from voxdecode.inputs.images import open_volume, read_voxels
from voxdecode.words import counted

MOST_REGIONS = 6
SUBJECT = r"sub-[a-zA-Z0-9]+"
NOT_REGIONS = r"brain_?mask|desc-brain|_run-|_task-"  # among a single subject's masks


def mask_files(folder: Path) -> dict[str, Path]:
    """Return each mask's path, with {subject} for those of single subjects, and one such file."""
    found: dict[str, Path] = {}
    for path in find_files(folder, IMAGES, 2):
        name = path.relative_to(folder).as_posix()
        is_other = re.search(SUBJECT, name) and re.search(NOT_REGIONS, name)
        if re.search("mask(?!ed)|roi", name, re.I) and not is_other:
            found.setdefault(str(folder / re.sub(SUBJECT, "sub-{subject}", name)), path)
    return found


def found_regions(masks: dict[str, Path]) -> tuple[list[dict[str, Any]], list[str]]:
    """Return the first few as `rois`, and lines that name the others."""
    rois: dict[str, dict[str, Any]] = {}
    left_out: list[str] = []
    remarks: list[str] = []
    for pattern, example in masks.items():
        name = re.sub(r"sub-\{subject\}_?", "", Path(pattern).name.partition(".")[0]) or "own"
        if name in rois or len(rois) + len(remarks) == MOST_REGIONS:
            left_out.append(pattern)
        elif problem := _problem(pattern, example):
            remarks.append(f"Not used: {problem}")
        else:
            rois[name] = {"name": name, "role": "target", "mask": pattern}
    if left_out:
        examples = ", ".join(left_out[:3]) + (", ..." if left_out[3:] else "")
        remarks.append(f"Not used: {counted(len(left_out), 'more mask')} ({examples}).")
    return list(rois.values()), remarks


def _problem(pattern: str, example: Path) -> InputError | None:
    try:
        marked(read_voxels(open_volume(example)), None, pattern)
    except InputError as error:
        return error
    return None
