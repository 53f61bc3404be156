"""Join a searchlight's evidence into maps and tidy files, and make its tests."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.inference.searchlight.gather import gather
from voxdecode.inference.within.maps import StoredMaps
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params = snakemake.params
given = SearchlightAnalysis.given(params.settings)
tables = gather(dict(snakemake.input.items()), params.subjects, params.space, given)
for name, table in tables.items():
    write_tidy(table, snakemake.output[name], given.simulated)
for path in snakemake.input.model_maps:
    StoredMaps.load(path).write(given.folder)
