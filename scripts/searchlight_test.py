"""Join the chunks of one batch of relabellings, and find the clusters of each map."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.arrays import save_arrays
from voxdecode.data.space import Space
from voxdecode.inference.searchlight.pooling import Centres, weighed
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
centres = Centres.of(list(map(Space.load, snakemake.input.centres)), snakemake.params.space)
chunks = list(map(np.load, snakemake.input.chunks))
save_arrays(snakemake.output[0], weighed(centres, chunks, snakemake.params.correction))
