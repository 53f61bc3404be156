"""Fit and save the decoder that `voxdecode predict neurosynth` uses."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.literature import literature_decoder
from voxdecode.runtime.job import start_job
from voxdecode.sources.neurosynth.papers import grey_matter_pooling

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
maps, weights = np.load(snakemake.input.features), np.load(snakemake.input.weights)
literature_decoder(maps, weights, grey_matter_pooling()).save(snakemake.output[0])
