"""Repeat one model's nested cross-validation for a batch of permutations."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.multilabel.crossval import AT_ONCE, CrossValidation
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
validation = CrossValidation.of_job(snakemake.input, snakemake.wildcards, snakemake.params.settings)
numbers = batch_range(snakemake.wildcards.batch)
parts = (numbers[first : first + AT_ONCE] for first in range(0, len(numbers), AT_ONCE))
np.save(snakemake.output[0], np.concatenate(list(map(validation.null, parts))))
