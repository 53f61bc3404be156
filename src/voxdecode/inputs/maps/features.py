"""A user's feature matrix, as .npy or as a table, matched to their samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.data.features import Features
from voxdecode.data.space import Space
from voxdecode.errors import InputError, refuse
from voxdecode.files import read_text, require_file
from voxdecode.inputs.cells import read_sheets
from voxdecode.inputs.limits import MAX_VOXELS
from voxdecode.inputs.maps.giveaways import refuse_target, require_same_order
from voxdecode.inputs.maps.joining import FREESURFER, ID_HEADERS, joined_rows, names_samples
from voxdecode.inputs.maps.samples import NAMES
from voxdecode.inputs.matrices import MatrixFile, spans
from voxdecode.inputs.names import name_key
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.surfaces.paths import is_surface
from voxdecode.inputs.tables import (
    MISSING_NUMBERS,
    OTHER_HEADERS,
    TextTable,
    as_number,
    from_header,
    header_key,
    make_table,
)

BLOCK_VALUES = 2**25
# A row number, a group or a class code among the features would give the answer away.
NOT_FEATURES = {
    header_key(name)
    for names in (
        ("", "id", "path", "labels", "index", "Unnamed: 0", *NAMES),
        ("run", "session", "condition", "class", "target", "group"),
        *OTHER_HEADERS.values(),
    )
    for name in names
}


@dataclass(frozen=True)
class FeatureMatrix:
    matrix: MatrixFile | Floats  # a row for each row of the samples table
    columns: Space | None = None  # if the file names them

    @property
    def space(self) -> Space:
        return self.columns or Features.numbered(self.width)

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def refuse_copy_of(self, target: list[str], place: str) -> None:
        """Only a table can be asked to drop a column by name."""
        if isinstance(self.columns, Features) and not isinstance(self.matrix, MatrixFile):
            refuse_target(self.matrix, list(self.columns.names), target, place)

    def has_data(self) -> Bools:
        """Mark the rows that are not wholly missing. Of a .npy, nothing is read."""
        if isinstance(self.matrix, MatrixFile):
            return np.ones(self.matrix.shape[0], bool)
        return np.isfinite(self.matrix).sum(axis=1) > 0

    def rows(self, wanted: list[int]) -> Iterator[Floats]:
        """Yield the wanted rows, which ascend."""
        if not isinstance(self.matrix, MatrixFile):
            yield from self.matrix[wanted]
            return
        kept = set(wanted)
        for span in spans(self.matrix.shape[0], BLOCK_VALUES // self.width):
            block = self.matrix.read(span, range(self.width))
            yield from (values for row, values in zip(span, block, strict=True) if row in kept)


def open_features(
    path: str | Path, samples: TextTable, outcomes: Sequence[str] = ()
) -> FeatureMatrix:
    """Check the matrix against the whole samples table. Of a .npy, only the header is read.

    `outcomes` are a target and its covariates, which are never features. With them a table may have
    gaps, and other ids than the samples: those that it lacks get a row of NaN.
    """
    path = Path(path)
    if is_surface(path):
        return _from_parcels(path, samples)
    require_file(path)
    if path.suffix.lower() in (".npz", ".pkl", ".pickle", ".pt", ".joblib", ".mat", ".h5"):
        raise InputError(
            f"{path}: archives and pickles are never opened. Save the matrix with numpy.save, "
            "or as a table."
        )
    is_array = path.suffix.lower() == ".npy"
    found = (
        FeatureMatrix(MatrixFile.open(path)) if is_array else _from_table(path, samples, outcomes)
    )
    n_rows, width = found.matrix.shape
    if n_rows != len(samples):
        fix = "Transpose it." if width == len(samples) else "Give it one row per sample, in order."
        raise InputError(f"{path}: {n_rows} rows, but {samples.path} has {len(samples)}. {fix}")
    if width > MAX_VOXELS:
        raise InputError(f"{path}: {width:,} features; the limit is {MAX_VOXELS:,}. Drop some.")
    return found


def _from_parcels(path: Path, samples: TextTable) -> FeatureMatrix:
    from voxdecode.inputs.surfaces.files import open_surface  # nibabel is slow to import

    image = open_surface(path)
    if not isinstance(image.space, Features):
        raise InputError(
            f"{path}: it holds maps of the surface. List it in the column 'path' of "
            f"{samples.path}, once for each map, and remove 'features'."
        )
    if image.n_maps != len(samples):
        raise InputError(
            f"{path}: {image.n_maps} maps, but {samples.path} has {len(samples)} rows. Give it one "
            "map per sample, in order."
        )
    return FeatureMatrix(image.read(), image.space)


def _from_table(path: Path, samples: TextTable, outcomes: Sequence[str]) -> FeatureMatrix:
    """The header is optional, and so is a column of ids, which then orders the rows."""
    rows = next((sheet for sheet in read_sheets(path) if sheet), None)
    if not rows:
        raise InputError(f"{path}: the file is empty. Save the table again.")
    rows = from_header(rows)
    width = max(len(cells) for _, cells in rows)
    header = rows.pop(0)[1] if _is_header(rows[0][1], len(rows) - len(samples)) else ["?"] * width
    if not rows:
        raise InputError(f"{path}: there is only a header. Save the table again.")
    named = len(set(header)) == len(header) and all(header)
    table = make_table(
        path, header if named else [f"column {i + 1}" for i in range(len(header))], rows
    )
    roles = dict(zip(table.columns, map(header_key, header), strict=True))

    ids = list(map(name_key, samples["id"]))
    first = next(iter(roles))
    if roles[first] in ("", "?") and _names_samples(table[first], ids):
        roles[first] = "id"
    for column in roles:
        if FREESURFER.fullmatch(column) or (outcomes and names_samples(table, column, samples)):
            roles[column] = "id"
    joined = joined_rows(table, roles, samples) if outcomes else None
    for column in (column for column, role in roles.items() if role == "id" and not outcomes):
        table = table.take(_rows_by_id(table, column, samples))
    if joined is None and (outcomes or "id" not in roles.values()):
        naming = [column for column, role in roles.items() if role in {*ID_HEADERS, "contrast"}]
        require_same_order(table, naming, samples)
    others = NOT_FEATURES | set(map(header_key, outcomes))
    columns = [column for column, role in roles.items() if role not in others]
    # Notes are passed over, but a first column of words may be ids that fail to match.
    columns = [
        c for c in columns if c == first or any(as_number(cell) is not None for cell in table[c])
    ]
    if outcomes and len(rows[-1][1]) < width and _ends_abruptly(path):
        raise InputError(
            f"{path}, line {rows[-1][0]}: the last row is short, as if the file were cut off. "
            "Save it again, or write n/a in the empty cells."
        )
    if not outcomes:  # unlike n/a, a blank may be a row that was cut short
        refuse(first_few(table.blanks(*columns)))
    numbers = [table.numbers(column) for column in columns]
    if not numbers:
        raise InputError(f"{path}: there is no column of numbers. Add one for each feature.")
    values = np.column_stack(numbers)
    if joined is not None:
        values = np.vstack([values, np.full(len(columns), np.nan)])[joined]
    has_names = named and any(as_number(name) is None for name in columns)
    return FeatureMatrix(values, Features.named(columns) if has_names else None)


def _ends_abruptly(path: Path) -> bool:
    return path.suffix.lower() not in (".xlsx", ".xlsm") and read_text(path)[-1] not in "\r\n"


def _is_header(cells: list[str], spare_rows: int) -> bool:
    """Headers are words, or count the columns, as pandas writes them."""
    words = [as_number(cell) is None and cell.lower() not in MISSING_NUMBERS for cell in cells]
    if any(words[1:]) or name_key(cells[0]) == "id" or (words[0] and spare_rows == 1):
        return True
    filled = [cell for cell in cells if cell]
    counts = any(filled == [str(i + start) for i in range(len(filled))] for start in (0, 1))
    return counts and (spare_rows == 1 or len(filled) > 2)


def _names_samples(cells: list[str], ids: list[str]) -> bool:
    keys = list(map(name_key, cells))
    return sorted(keys) == sorted(ids) or any(as_number(key) is None for key in {*keys} & {*ids})


def _rows_by_id(table: TextTable, column: str, samples: TextTable) -> list[int]:
    if len(table) != len(samples):
        return list(range(len(table)))  # refused by the caller, for its number of rows
    rows = {name_key(name): row for row, name in enumerate(table[column])}
    refuse(
        first_few(
            f"{table.path}: there is no row with the id '{name}'. Use the ids of {samples.path}."
            for name in samples["id"]
            if name_key(name) not in rows
        )
    )
    return [rows[name_key(name)] for name in samples["id"]]
