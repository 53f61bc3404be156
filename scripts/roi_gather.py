"""Join an ROI analysis's jobs into its tidy files and maps, and make its tests."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import RoiAnalysis
from voxdecode.inference.within.gather import gather
from voxdecode.inference.within.maps import StoredMaps, write_parcel_maps
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, subjects = RoiAnalysis.given(snakemake.params.settings), snakemake.params.subjects
files = dict(snakemake.input.items())
tables = gather(files, subjects, given)
for name, table in tables.items():
    write_tidy(table, snakemake.output[name], given.simulated)
if given.atlas:
    write_parcel_maps(files, subjects, tables, given)
for path in files["model_maps"]:
    StoredMaps.load(path).write(given.folder)
