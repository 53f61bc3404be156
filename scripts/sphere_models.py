"""Test each model's maps across subjects."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.inference.rsa.maps import sphere_tests
from voxdecode.inference.within.maps import StoredMaps
from voxdecode.inference.within.results import Study
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, params = SearchlightAnalysis.given(snakemake.params.settings), snakemake.params
study = Study.load(snakemake.input.patterns, params.subjects, given)
own = list(map(StoredMaps.load, snakemake.input.fits))
tables, maps = sphere_tests(own, study, params.space, given)
maps.save(snakemake.output.maps)
for name, table in tables.items():
    write_tidy(table, snakemake.output[name], given.simulated)
