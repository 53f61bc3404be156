"""Simulate block runs with a planted truth."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.runtime.job import start_job
from voxdecode.sources.simulated.runs import simulate_runs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
simulate_runs(Path(snakemake.output.truth).parent, snakemake.params.seed)
