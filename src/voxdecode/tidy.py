"""Lay out, read and write the tab-separated files that voxdecode itself produces."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

# Columns of users' names. Subject 01 is not the number 1, and a label called NA is not missing.
NAME_COLUMNS = (
    *("id", "label", "labels", "contrast", "study", "subject", "session", "task", "path"),
    *("site", "roi", "region", "control", "categories", "condition", "predicted_condition"),
    *("model", "other", "first", "second"),
)


def write_tidy(frame: pd.DataFrame, path: str | Path | TextIO, simulated: bool = False) -> None:
    """Write a table; simulated results carry a last column that says so."""
    write_tidy_parts([frame], path, simulated)


def write_tidy_parts(
    frames: Iterable[pd.DataFrame], path: str | Path | TextIO, simulated: bool = False
) -> None:
    """Write a table that is too long to hold, from parts with the same columns."""
    for number, frame in enumerate(frames):
        marked = frame.assign(data="simulated") if simulated else frame
        place: dict[str, Any] = {"mode": "a", "header": False} if number else {}
        marked.to_csv(
            path, sep="\t", index=False, float_format="%.10g", lineterminator="\n", **place
        )


def read_tidy(path: str | Path) -> pd.DataFrame:
    """Read a table from `write_tidy`. Only an empty cell is missing."""
    frame = pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(NAME_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    return frame.drop(columns="data", errors="ignore")


def long_table(axes: Mapping[str, Collection[Any]], **columns: Any) -> pd.DataFrame:
    """One row per combination of the axes' names; the columns broadcast to their shape."""
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    shape = [len(names) for names in axes.values()]
    cells = {name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()}
    return pd.DataFrame(cells, index).reset_index()
