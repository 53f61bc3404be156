"""Choose the samples that can be used, and write their features, target and covariates."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.patterns.cohort import write_cohort
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
write_cohort(
    PredictionAnalysis.given(snakemake.params.settings | snakemake.params.masking), snakemake.output
)
