"""Write one decoder's activation patterns and weights as images."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.images import write_images
from voxdecode.across.decoders.predictors import activation_patterns
from voxdecode.across.decoders.saved import load_decoder
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
maps = np.load(snakemake.input.features, mmap_mode="r")
decoder = load_decoder(snakemake.input.decoder)
write_images(decoder, activation_patterns(decoder.predictor, maps), Path(snakemake.output[0]))
