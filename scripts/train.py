"""Tune and fit one model in every fifth outer fold, and score their test samples."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.folds import FOLDS
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
validation = CrossValidation.of_job(snakemake.input, snakemake.wildcards, snakemake.params.settings)
outers = range(int(snakemake.wildcards.outer), len(validation.folds), FOLDS)
np.savez(snakemake.output[0], **validation.held_out(outers))
