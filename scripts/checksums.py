"""Record the checksum of every input, for the report's provenance."""

from typing import TYPE_CHECKING

from voxdecode.report.checksums import checksums
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
write_tidy(checksums(snakemake.input), snakemake.output[0])
