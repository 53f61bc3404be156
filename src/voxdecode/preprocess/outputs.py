"""Where a subject's preprocessed runs are, and their entries in the list of runs."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from voxdecode.inputs.bold.runs import Run
from voxdecode.locations import file_name


def preprocessed(run: Run, folder: str, mask: str) -> Run:
    stem = Path(folder) / file_name(run.name)
    return replace(
        run,
        bold=f"{stem}_bold.nii.gz",
        confounds=f"{stem}_desc-confounds_timeseries.tsv",
        brain_mask=mask,
    )


def write_confounds(motion: pd.DataFrame, run: Run) -> None:
    """Write one run's rows of the subject's motion table, as BIDS has them."""
    rows = motion[motion["run"] == run.name].drop(columns=["run", "volume"])
    rows.to_csv(run.confounds, sep="\t", index=False, na_rep="n/a")
