"""Tune one model, fit it to all the samples and save it."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.final import final_decoder, fit_predictor, tuning_folds
from voxdecode.across.kernels import load_gram
from voxdecode.across.multilabel.nested import Training
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.data.space import Space
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, model = snakemake.input, snakemake.wildcards.model
given = MultilabelAnalysis.given(snakemake.params.settings)
design, maps = LabelledSamples.load(files.design), np.load(files.features, mmap_mode="r")
folds, training = tuning_folds(design.subjects, given.seed), Training(given.scaling, given.tune_on)
predictor = fit_predictor(model, maps, load_gram(files.gram), design.truth, folds, training)
decoder = final_decoder(model, predictor, maps, design, Space.load(files.space), given)
decoder.save(snakemake.output[0])
