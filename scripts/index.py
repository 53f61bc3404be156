"""Write the page that lists all analyses."""

from typing import TYPE_CHECKING

from voxdecode.report.html import write_index
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
write_index(list(snakemake.input), snakemake.output[0])
