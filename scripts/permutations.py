"""Write down the permutations that one split's null jobs use."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.shuffles import permutations
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
design, numbers = LabelledSamples.load(snakemake.input.design), range(snakemake.params.total)
np.save(
    snakemake.output[0],
    permutations(design, snakemake.wildcards.split, snakemake.params.seed, numbers),
)
