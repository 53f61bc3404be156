"""The samples table of a classification or regression, such as a BIDS participants.tsv."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxdecode.arrays import Floats
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import Groups
from voxdecode.data.target import Classes, Numbers, Target
from voxdecode.errors import InputError, refuse
from voxdecode.inputs.limits import MAX_LEVELS
from voxdecode.inputs.maps.joining import FREESURFER
from voxdecode.inputs.maps.samples import row_names, sample_problems
from voxdecode.inputs.names import name_key
from voxdecode.inputs.tables import MISSING_NUMBERS, TextTable, as_number, header_key, read_table

ROLES = ("id", "subject", "site", "study", "path")
MISSING_NAMES = set(MISSING_NUMBERS) - {"none", "null"}  # a medication may be none
# Studies write these for a missing number. They are that, if far from every other value.
CODES_FOR_MISSING = (-99999, -9999, -999, -99, 999, 9999, 99999)


def column_name(name: str) -> str:
    """The columns that have a role go by one spelling."""
    return header_key(name) if header_key(name) in ROLES else name


def read_people(
    path: str | Path, required: Sequence[str], optional: Sequence[str] = ()
) -> TextTable:
    """Read the table, with an `id` and a `subject` in each row, and "" for each missing value."""
    required = [column_name(name) for name in required]
    optional = [name for name in dict.fromkeys([*ROLES, *optional]) if name not in required]
    return tidied(read_table(path, required, optional), [*required, *optional])


def tidied(table: TextTable, columns: Sequence[str]) -> TextTable:
    clean = dict(table.columns)
    for column in (column for column in columns if column in table and column != "id"):
        cells = table[column] if column == "path" else table.names(column)
        missing = ("", "n/a") if column in ROLES else MISSING_NAMES
        clean[column] = ["" if name_key(cell) in missing else cell for cell in cells]
    if "id" not in clean:
        header = next((name for name in clean if FREESURFER.fullmatch(name)), "subject")
        names = clean.get(header, [])
        is_unique = len(set(names)) == len(table)
        clean["id"] = names if is_unique else row_names(len(table))
    table = replace(table, columns=clean)
    named: dict[str, list[str]] = {
        column: clean[column] for column in ("id", "subject") if column in clean
    }
    refuse(sample_problems(replace(table, columns=named)))
    table = replace(table, columns={"subject": clean["id"]} | clean)
    return replace(table, columns=table.columns | {"subject": table.names("subject")})


def missing_values(table: TextTable, columns: Sequence[str]) -> list[str]:
    """Return for each row the first of these columns in which it has no value, or ""."""
    reasons = [""] * len(table)
    for column in reversed([column for column in columns if column in table]):
        blanks = MISSING_NUMBERS if holds_numbers(table[column]) else ("",)
        pairs = zip(table[column], reasons, strict=True)
        reasons = [column if cell.lower() in blanks else reason for cell, reason in pairs]
    return reasons


def make_cohort(
    table: TextTable, target: str, is_number: bool, covariates: Sequence[str]
) -> Cohort:
    """Take rows that lack no value. A site that is itself the target is no confound."""
    roles = {role: table[role] for role in ("id", "subject", "site") if role in table}
    if target == "site":
        del roles["site"]
    others = {name: _covariate(table, name) for name in covariates if name != "site"}
    if "study" in table and target != "study":  # pooled studies differ as sites do
        others["study"] = np.array(table["study"])
    return Cohort(Groups.of(len(table), **roles), _target(table, target, is_number), others)


def _target(table: TextTable, column: str, is_number: bool) -> Target:
    if not is_number:
        return Classes.of(column, table[column])
    if not holds_numbers(table[column]):
        raise InputError(
            f"{table.path}: '{column}' holds names such as '{table[column][0]}', not numbers. "
            "Set `kind: classification`, or name another 'target'."
        )
    return Numbers(column, _numbers(table, column))


def _covariate(table: TextTable, column: str) -> NDArray[Any]:
    if holds_numbers(table[column]):
        return _numbers(table, column)
    if (count := len(set(table[column]))) > MAX_LEVELS:
        raise InputError(
            f"{table.path}: the covariate '{column}' has {count:,} different names; the limit is "
            f"{MAX_LEVELS:,}. Group them, or write numbers."
        )
    return np.array(table[column])


def holds_numbers(cells: list[str]) -> bool:
    """Most do, so that one stray "89+" is refused rather than making every age a category."""
    counts = Counter(cell for cell in cells if cell.lower() not in MISSING_NUMBERS)
    return 2 * sum(n for cell, n in counts.items() if as_number(cell) is not None) > counts.total()


def _numbers(table: TextTable, column: str) -> Floats:
    values = table.numbers(column)
    coded = np.isin(values, CODES_FOR_MISSING)
    if coded.any() and not coded.all():
        reach = 3 * np.ptp(values[~coded])
        for row in np.flatnonzero(coded & (abs(values - np.median(values[~coded])) > reach))[:1]:
            raise InputError(
                f"{table.place(row)}: '{column}' is {table[column][row]}, which looks like a code "
                "for a missing value. Write n/a in its place."
            )
    return values
