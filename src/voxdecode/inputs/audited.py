"""The columns of events or betas that the confound audit decodes from."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.errors import suggestion
from voxdecode.inputs.names import name_key
from voxdecode.inputs.tables import MISSING_NUMBERS, TextTable, as_number, header_key

MEASURED = ("motion", "global_signal", "response_time", "duration")  # wherever they are known
HEADERS = {"response_time": ("response_time", "reaction_time", "rt")}
# A value for each row, by confound and feature. NaN is a number that was not recorded.
Features = dict[tuple[str, str], Floats]


def audit_name(column: str) -> str:
    """Keep a user's column apart from the confounds that are worked out."""
    return f"{column} column" if column in ("motion", "global_signal", "position") else column


def audited_cells(table: TextTable, columns: Sequence[str]) -> dict[str, list[str]]:
    """Return those of these columns that the table has, and response times, by audited name."""
    present = {header_key(header): cells for header, cells in table.columns.items()}
    found = {}
    for column in ("response_time", *columns):
        spellings = map(header_key, HEADERS.get(column, [column]))
        if column in table:
            found[audit_name(column)] = table[column]
        elif key := next((key for key in spellings if key in present), None):
            found[audit_name(column)] = present[key]
    return found


def features(name: str, cells: Sequence[str]) -> Features:
    """Numbers are one feature, and names an indicator each. A word among numbers is missing."""
    numbers = [as_number(cell) for cell in cells]
    values = np.array([x if x is not None and math.isfinite(x) else np.nan for x in numbers])
    given = sum(cell.lower() not in MISSING_NUMBERS for cell in cells)
    if name in MEASURED or 2 * np.isfinite(values).sum() >= given:
        return {(name, ""): values}
    keys = np.array(list(map(name_key, cells)))
    return {(name, f"is {key}"): 1.0 * (keys == key) for key in np.unique(keys)}


def absent_columns(
    columns: Sequence[str], found: Collection[str], headers: Collection[str], place: str
) -> Iterator[str]:
    for column in columns:
        if audit_name(column) not in found:
            yield f"'audit': {place} no column '{column}'. {suggestion(column, headers)}"
