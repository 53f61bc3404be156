"""Read and write the tab-separated files that voxdecode itself produces."""

from pathlib import Path
from typing import TextIO

import pandas as pd

# Columns of users' names. Subject 01 is not the number 1, and a label called NA is not missing.
NAME_COLUMNS = (
    *("id", "label", "contrast", "study", "subject", "session", "task", "path"),
    *("roi", "control", "categories", "condition", "predicted_condition"),
)


def write_tidy(frame: pd.DataFrame, path: str | Path | TextIO, simulated: bool = False) -> None:
    """Write a table; simulated results carry a last column that says so."""
    marked = frame.assign(data="simulated") if simulated else frame
    marked.to_csv(path, sep="\t", index=False, float_format="%.10g", lineterminator="\n")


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
