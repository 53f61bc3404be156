"""What a table of features may hold that the samples table also has, and must agree with."""

from collections import Counter

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.errors import InputError
from voxdecode.inputs.names import name_key, subject_key
from voxdecode.inputs.tables import MISSING_NUMBERS, TextTable, as_number

FEW_CLASSES = 20


def require_same_order(features: TextTable, columns: list[str], samples: TextTable) -> None:
    """Rows are matched by their order, so columns that name the samples must not gainsay it."""
    names = [samples[name] for name in ("id", "subject", "contrast") if name in samples]
    keys = [list(map(subject_key, cells)) for cells in names]
    for column in columns:
        own = list(map(subject_key, features[column]))
        for cells, theirs in zip(names, keys, strict=True):
            if own not in keys and Counter(own) == Counter(theirs):
                row = next(row for row in range(len(own)) if own[row] != theirs[row])
                raise InputError(
                    f"{features.place(row)}: '{column}' is {features[column][row]}, but that row "
                    f"of {samples.path} has {cells[row]}. Put both tables in one order, or give "
                    "both a column 'id'."
                )


def refuse_target(values: Floats, columns: list[str], target: list[str], place: str) -> None:
    """Refuse a feature that is the target under another name, in another code or unit."""
    known = np.array([cell.lower() not in MISSING_NUMBERS for cell in target])
    cells = np.array(list(map(name_key, target)))[known]
    names, codes = np.unique(cells, return_inverse=True)
    numbers = np.array(list(map(as_number, cells)), dtype=float)
    for column, feature in zip(columns, values[known].T, strict=True):
        given = np.isfinite(feature)
        if len(names) <= FEW_CLASSES:
            levels = len(np.unique(feature[given]))
            is_copy = 1 < levels == len(names) < given.sum() / 2
            is_copy = is_copy and len({*zip(feature[given], codes[given], strict=True)}) == levels
        else:
            with np.errstate(all="ignore"):
                r = np.corrcoef(feature[given], numbers[given])[0, 1] if given.sum() > 9 else 0
            is_copy = abs(r) > 1 - 1e-9
        if is_copy:
            raise InputError(
                f"{place}: the column '{column}' repeats the target, so it would give the answer "
                "away. Remove it from the features."
            )
