"""List one subject's preprocessed runs, with their current events and timing."""

from typing import TYPE_CHECKING

from voxdecode.inputs.bold.runs import read_runs, write_runs
from voxdecode.preprocess.outputs import preprocessed
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given = snakemake.input
runs = [preprocessed(run, given.func, given.mask) for run in read_runs(given.runs)]
write_runs(runs, snakemake.output[0])
