"""Find an atlas in a folder, and the table that names its parcels."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from voxdecode.commands.drafts.draft import IMAGES, TABLES, find_files
from voxdecode.errors import InputError
from voxdecode.inputs.atlas_names import read_names
from voxdecode.inputs.atlases import read_atlas

LIKE_AN_ATLAS = re.compile(
    r"atlas|dseg|parcel|aparc|schaefer|glasser|(?<![a-z])aal|harvard|brainnetome|yeo|labels", re.I
)
FEWEST_PARCELS = 5  # fewer labels are tissues, or a mask
MOST_TRIED = 10


def atlas_keys(folder: Path) -> Iterator[tuple[dict[str, str], int]]:
    """Yield the config keys of each atlas for all subjects, and its number of parcels."""
    images = [path for path in find_files(folder, IMAGES, 3) if _may_belong(path, folder)]
    for path in images[:MOST_TRIED]:
        try:
            labels = read_atlas(str(path)).labels.tolist()
        except InputError:
            continue
        if len(labels) >= FEWEST_PARCELS:
            table = next(_tables_naming(path, labels), None)
            yield {"atlas": str(path)} | ({"atlas_names": str(table)} if table else {}), len(labels)


def _may_belong(path: Path, folder: Path) -> bool:
    name = str(path.relative_to(folder))
    return bool(LIKE_AN_ATLAS.search(name)) and "sub-" not in name


def _tables_naming(image: Path, labels: list[int]) -> Iterator[Path]:
    """Yield the tables beside an atlas that name all its labels, the most alike in name first."""
    stem = image.name.partition(".")[0]
    beside = find_files(image.parent, (*TABLES, ".txt", ".lut", ".xml"), 0)
    tables = [
        p
        for p in beside
        if p.stem == stem or LIKE_AN_ATLAS.search(p.name) or "lut" in p.name.lower()
    ]
    for table in sorted(tables, key=lambda p: -SequenceMatcher(None, p.stem, stem).ratio())[
        :MOST_TRIED
    ]:
        try:
            if len(read_names(table, labels)) == len(labels):
                yield table
        except InputError:
            continue
