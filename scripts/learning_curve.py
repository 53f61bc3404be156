"""Score the first model after training on ever more of the people."""

from typing import TYPE_CHECKING

import pandas as pd

from voxdecode.across.folds import FOLDS
from voxdecode.across.prediction.jobs import Job
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, model = snakemake.params.settings, snakemake.params.model
validation = Job.load(snakemake.input, "subject", model, given | {"folds": FOLDS}).whole
rows = [
    (model, people, draw, metric, value)
    for people, draw, values in validation.learning_curve(given["seed"])
    for metric, value in zip(validation.cohort.target.metrics, values[:-1], strict=True)
]
table = pd.DataFrame(rows, columns=["model", "people", "draw", "metric", "mean"])
write_tidy(table, snakemake.output[0], given["simulated"])
