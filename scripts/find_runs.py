"""List one subject's runs, each with its events, timing, confounds and brain mask."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import WithinAnalysis
from voxdecode.inputs.bold.find_runs import RunFinder
from voxdecode.inputs.bold.runs import write_runs
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
finder = RunFinder(WithinAnalysis.given(snakemake.params.settings))
used, excluded = finder.runs(snakemake.params.subject)
write_runs(used, snakemake.output.runs)
write_runs(excluded, snakemake.output.excluded)
