"""Simulate one map per person, with a planted diagnosis and score."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.runtime.job import start_job
from voxdecode.sources.simulated.people import simulate_people

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
simulate_people(Path(snakemake.output.truth).parent, snakemake.params.seed)
