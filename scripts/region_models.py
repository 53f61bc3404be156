"""Fit the models to the distances in regions and parcels, and test and compare them."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import RoiAnalysis
from voxdecode.inference.rsa.gather import Distances, model_tables
from voxdecode.inference.rsa.maps import parcel_fits
from voxdecode.inference.within.results import Study
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, subjects = RoiAnalysis.given(snakemake.params.settings), snakemake.params.subjects
files = dict(snakemake.input.items())
study = Study.load(files["patterns"], subjects, given)
tables = model_tables(Distances.load(files["distances"], subjects, given), study, given)
for name, table in tables.items():
    write_tidy(table, snakemake.output[name], given.simulated)
if given.atlas:
    parcel_fits(tables["rsa"], files, subjects, given).save(snakemake.output.maps)
