"""Repeat one model's cross-validation for a batch of permutations."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.prediction.jobs import Job
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
wildcards = snakemake.wildcards
job = Job.load(snakemake.input, wildcards.split, wildcards.model, snakemake.params.settings)
np.save(snakemake.output[0], job.null(batch_range(wildcards.batch)))
