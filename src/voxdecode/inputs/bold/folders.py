"""Where a study keeps its raw and its preprocessed runs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from voxdecode.errors import InputError
from voxdecode.inputs.bold.bids import Layout, read_json

# Beside derivatives/, the first of these hold what it was made from. The others merely may.
RAW_FOLDERS = ("rawbids", "rawdata", "sourcedata/raw", "sourcedata/rawbids")
OTHER_RAW_FOLDERS = ("raw", "bids", "BIDS", "sourcedata", "sourcedata/*")


def open_layouts(bids: str, derivatives: str | None, preprocess: bool) -> list[Layout]:
    """Return the folder with the images to decode, then the raw one if that is another.

    `bids` may be either, or a study folder that holds them.
    """
    root = next(iter(data_sets_in(Path(bids))), Path(bids))
    for key, folder in (("bids", root), ("derivatives", derivatives)):
        if folder and not Layout(Path(folder)).subjects():
            cause = "it holds no sub-* folder" if Path(folder).is_dir() else "no such folder"
            raise InputError(f"{folder}: {cause}. Set '{key}' to the top folder of the data set.")
    given = Layout(root)
    if derivatives:
        return [Layout(Path(derivatives)), given]
    if _is_preprocessed(root):
        return [given, *map(Layout, _raw_of(root)[:1])]
    derived = [] if preprocess else _distinct([*_derived_in(Path(bids)), *_derived_from(root)])
    if len(derived) > 1:
        raise InputError(
            f"{bids}: preprocessed runs are in {' and '.join(map(str, derived))}. "
            "Set 'derivatives' to one of them."
        )
    return [*map(Layout, derived), given]


def data_sets_in(folder: Path) -> list[Path]:
    """Return the folder if it holds subjects, or else its raw data, or else its derivatives."""
    if Layout(folder).subjects():
        return [folder]
    found = _raw_in(folder) or _derived_in(folder)
    if len(found) > 1:
        raise InputError(
            f"{folder}: it holds the data sets {' and '.join(map(str, found))}. Name one of them."
        )
    return found


def _raw_in(study: Path) -> list[Path]:
    for patterns in (RAW_FOLDERS, OTHER_RAW_FOLDERS):
        folders = (path for pattern in patterns for path in sorted(study.glob(pattern)))
        if found := [path for path in folders if _has_runs(path) and not _is_preprocessed(path)]:
            return _distinct(found)
    return []


def _derived_in(study: Path) -> list[Path]:
    """Other pipelines, such as those that denoise or smooth, are used only if they are named."""
    top = study / "derivatives"
    folders = [top, *sorted(top.glob("*")), *sorted(top.glob("*/fmriprep"))]
    made = (path for path in folders if path == top or "prep" in _maker(path).lower())
    return list(filter(_is_preprocessed, made))


def _derived_from(raw: Path) -> Iterator[Path]:
    yield from _derived_in(raw)
    for study in _above(raw)[:2]:
        is_its_raw = any(_same(study / name, raw) for name in RAW_FOLDERS)
        for derived in _derived_in(study):
            sources = _linked(derived)
            if any(_same(source, raw) for source in sources) or (is_its_raw and not sources):
                yield derived


def _raw_of(derived: Path) -> list[Path]:
    studies = [parent.parent for parent in _above(derived)[:3] if parent.name == "derivatives"]
    beside = [found for found in map(_raw_in, [derived, *studies]) if len(found) == 1]
    return [*filter(_has_runs, studies), *_linked(derived), *(found[0] for found in beside)]


def _linked(derived: Path) -> list[Path]:
    """The data sets on this machine that a derivative's description names as its sources."""
    description = description_of(derived)
    links = description.get("DatasetLinks")
    addresses = list(links.values()) if isinstance(links, dict) else []
    addresses += [source.get("URL") for source in _records(description.get("SourceDatasets"))]
    paths = (
        unquote(address.removeprefix("file://").removeprefix("bids::"))
        for address in addresses
        if isinstance(address, str) and address
    )
    folders = (Path(os.path.normpath(derived / path)) for path in paths)
    return [folder for folder in folders if _has_runs(folder) and not _is_preprocessed(folder)]


def _maker(folder: Path) -> str:
    if "prep" in folder.name.lower():
        return folder.name
    description = description_of(folder)
    makers = _records(description.get("GeneratedBy") or description.get("PipelineDescription"))
    return str(makers[0].get("Name")) if makers else ""


def description_of(folder: Path) -> dict[str, Any]:
    """It only gives hints, so a faulty one stops nothing."""
    try:
        return read_json(folder / "dataset_description.json")
    except InputError:
        return {}


def _records(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is dict]


def _has_runs(folder: Path) -> bool:
    """sourcedata/ may also hold a folder of DICOM files for each subject."""
    patterns = ("sub-*/func/sub-*", "sub-*/ses-*/func/sub-*")
    return os.access(folder, os.R_OK) and any(any(folder.glob(each)) for each in patterns)


def _is_preprocessed(folder: Path) -> bool:
    layout = Layout(folder)
    images = (file for s in layout.subjects() for file in layout.images(s, "func", "bold"))
    first = next(images, None)
    return first is not None and first.is_derived


def _above(folder: Path) -> list[Path]:
    """Links stay links, and a relative path stays relative as far as it goes."""
    parents = [parent for parent in Path(os.path.normpath(folder)).parents if parent.name != ".."]
    if not folder.is_absolute() and ".." in folder.parts:
        parents = []
    return parents + list(Path(os.path.abspath(folder)).parents)[len(parents) :]  # noqa: PTH100


def _same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve()


def _distinct(folders: list[Path]) -> list[Path]:
    """Keep the first spelling of each."""
    return list({folder.resolve(): folder for folder in reversed(folders)}.values())[::-1]
