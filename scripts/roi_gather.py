"""Join an ROI analysis's jobs into its tidy files, and make its tests."""

from typing import TYPE_CHECKING

from voxdecode.inference.within.gather import gather
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given = snakemake.params.settings
tables = gather(dict(snakemake.input.items()), snakemake.params.subjects, given)
for name, path in snakemake.output.items():
    write_tidy(tables[name], path, given["simulated"])
