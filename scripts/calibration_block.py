"""Run every calibration case on one block of simulated data sets."""

from typing import TYPE_CHECKING

from voxdecode.calibration.study import run_cases
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
outcomes = run_cases(snakemake.params.seed, batch_range(snakemake.wildcards.batch))
write_tidy(outcomes, snakemake.output[0], simulated=True)
