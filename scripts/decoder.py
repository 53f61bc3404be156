"""Tune one model, fit it to all the samples and save it."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.final import fit_predictor, tuning_folds
from voxdecode.across.decoders.saved import Decoder
from voxdecode.across.multilabel.nested import Training
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.masks import reference_mask
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, given, model = snakemake.input, snakemake.params.settings, snakemake.wildcards.model
design = LabelledSamples.load(files.design)
predictor = fit_predictor(
    model,
    np.load(files.features, mmap_mode="r"),
    np.load(files.gram),
    design.truth,
    tuning_folds(design.subjects, given["seed"]),
    Training(given["scaling"], given["tune_on"]),
)
mask = reference_mask(files.mask[0]) if files.mask else None
Decoder(model, design.labels, predictor, mask, given["simulated"]).save(snakemake.output[0])
