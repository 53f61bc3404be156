"""Decode one subject's conditions from each confound, under a block of relabellings."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.data.dataset import Dataset
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job
from voxdecode.within.audit import audit_null
from voxdecode.within.categories import category_sets

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
patterns = Dataset.load_without_values(snakemake.input.patterns)
sets = category_sets(patterns, snakemake.params.categories, snakemake.wildcards.subject)
permutations = batch_range(snakemake.wildcards.batch)
np.save(snakemake.output[0], audit_null(sets, snakemake.params.seed, permutations))
