"""Cross-validate one model on the real target, with and without the covariates."""

from typing import TYPE_CHECKING

from voxdecode.across.prediction.jobs import Job
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
wildcards = snakemake.wildcards
job = Job.load(snakemake.input, wildcards.split, wildcards.model, snakemake.params.settings)
job.observed().save(snakemake.output[0])
