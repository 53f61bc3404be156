"""Tune and fit one model in one outer fold, and score the fold's test samples."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
validation = CrossValidation.of_job(snakemake.input, snakemake.wildcards, snakemake.params.settings)
outer = int(snakemake.wildcards.outer)
if outer < len(validation.folds):
    fit, scrambled = validation.observed(outer), validation.scrambled(outer)
    np.savez(snakemake.output[0], scores=fit.scores[0], C=fit.C[0], scrambled=scrambled)
else:
    print("The split has too few groups for this fold.")
    np.savez(snakemake.output[0])
