"""Match a table of features to samples by id, where either may list people that the other lacks."""

import re

from voxdecode.errors import InputError, refuse
from voxdecode.inputs.maps.samples import repeats, row_names
from voxdecode.inputs.names import subject_key
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.tables import OTHER_HEADERS, TextTable, as_number, header_key

# What aparcstats2table and asegstats2table write above the subjects' names
FREESURFER = re.compile(r"[lr]h\.[\w.]+\.[a-z]+|Measure:\w+")
ID_HEADERS = {header_key(name) for name in ("id", "subject", *OTHER_HEADERS["subject"])}


def names_samples(table: TextTable, column: str, samples: TextTable) -> bool:
    """Whatever its header, a column of the samples' ids, or one that starts both tables, is ids."""
    cells, first = table[column], next(iter(table.columns))
    if column == first and _same_column(column, samples):
        return True
    if as_number(cells[0]) is not None:
        return False
    return not set(map(subject_key, cells)).isdisjoint(map(subject_key, samples["id"]))


def joined_rows(table: TextTable, roles: dict[str, str], samples: TextTable) -> list[int] | None:
    """Return each sample's row or -1, or None if only their order can match them."""
    keyed = [column for column, role in roles.items() if role in ID_HEADERS]
    own = ["id", "subject", *filter(None, (_same_column(column, samples) for column in keyed))]
    listed = [samples[name] for name in own if _is_distinct(samples[name])]
    if not _is_distinct(samples["subject"]):  # then a subject's name does not tell which sample
        keyed = [column for column in keyed if roles[column] == "id" or _is_distinct(table[column])]
    if not keyed or table.path == samples.path:
        return None
    options = []
    for column in keyed:
        rows = {key: row for row, key in enumerate(map(_id_key, table[column]))}
        options += [(column, [rows.get(_id_key(name), -1) for name in names]) for names in listed]
    column, found = min(options, key=lambda option: option[1].count(-1))
    if max(found) < 0:
        cause = f"is an id in {samples.path}, such as '{samples['id'][0]}'. Write them alike."
        if samples["id"] == row_names(len(samples)):
            cause = f"can be matched, as {samples.path} has no column 'id'. Add it, or rename one."
        example = f"such as '{table[column][0]}'"
        raise InputError(f"{table.path}: no name under '{column}', {example}, {cause}")
    refuse(
        first_few(
            f"{table.place(row)}: '{table[column][row]}' is also on line {table.lines[first]}. "
            "Give each sample one row."
            for row, first in repeats(list(map(_id_key, table[column])))
        )
    )
    return found


def _same_column(header: str, samples: TextTable) -> str | None:
    """Find a column of distinct names or whole numbers with this header, such as `scan`."""
    for name, cells in samples.columns.items():
        if header_key(name) == header_key(header) and _is_distinct(cells):
            numbers = filter(None, map(as_number, cells))
            return None if any(number % 1 for number in numbers) else name
    return None


def _is_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _id_key(name: str) -> str:
    """A spreadsheet drops the zeros that a number starts with."""
    key = subject_key(name)
    return (key.lstrip("0") or "0") if key.isdigit() else key
