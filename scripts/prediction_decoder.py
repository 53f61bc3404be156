"""Fit one model to all the samples, save it, and write its patterns and weights."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.across.decoders.images import write_images
from voxdecode.across.prediction.final import final_decoder, patterns, shareable_folds
from voxdecode.across.prediction.jobs import load_matrix
from voxdecode.data.cohort import Cohort
from voxdecode.data.space import Space
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, given, model = snakemake.input, snakemake.params.settings, snakemake.wildcards.model
cohort, matrix = Cohort.load(files.cohort), load_matrix(files, given["is_table"])
folds = shareable_folds(cohort, given["seed"])
decoder = final_decoder(model, matrix, cohort, folds, Space.load(files.space), given["simulated"])
decoder.save(snakemake.output.decoder)
write_images(decoder, patterns(model, matrix, cohort, folds), Path(snakemake.output.maps))
