"""Compute the Gram matrix once, so that no training or null job reads voxels."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.patterns.gram import gram_matrix
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
np.save(snakemake.output[0], gram_matrix(snakemake.input[0], snakemake.threads))
