"""Join a searchlight's chunks into maps and tidy files, and make its tests."""

from typing import TYPE_CHECKING

from voxdecode.inference.searchlight.gather import gather
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params = snakemake.params
given = params.settings | {"chunks": params.chunks, "space": params.space}
tables = gather(dict(snakemake.input.items()), params.subjects, given)
for name, table in tables.items():
    write_tidy(table, snakemake.output[name], given["simulated"])
