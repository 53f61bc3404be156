"""Test every split, model and region, and write the tidy files."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from voxdecode.across.prediction.jobs import Observed
from voxdecode.data.cohort import Cohort
from voxdecode.inference.prediction.tables import SplitResult
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, given = snakemake.input, snakemake.params.settings
cohort, tables = Cohort.load(files.cohort), []
for split in given["splits"]:
    observed, nulls = {}, {}
    for model in given["models"]:
        fit = observed[model] = Observed.load(files[f"observed_{split}_{model}"])
        batches = map(np.load, files[f"null_{split}_{model}"])
        nulls[model] = np.concatenate([np.empty((0, *fit.adjusted.shape)), *batches])
    tables.append(SplitResult(split, cohort, observed, nulls).tables())

for name in tables[0]:
    joined = pd.concat(of_split[name] for of_split in tables)
    write_tidy(joined, snakemake.output[name], given["simulated"])
