"""Repeat one model's nested cross-validation for a block of permutations."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
validation = CrossValidation.of_job(snakemake.input, snakemake.wildcards, snakemake.params.settings)
np.save(snakemake.output[0], validation.null(batch_range(snakemake.wildcards.batch)))
