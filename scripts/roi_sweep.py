"""Cross-validate a block of random voxel subsets of each size, in one subject's region."""

from typing import TYPE_CHECKING, Any

import numpy as np

from voxdecode.data.dataset import Dataset
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets
from voxdecode.within.sweep import sweep

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, job = snakemake.params, snakemake.wildcards
patterns = Dataset.load(snakemake.input[0])
sets = category_sets(patterns, given.categories, job.subject)
draws = batch_range(job.batch)
scores = sweep(patterns.values, sets, given.fractions, draws, given.seed, job.roi)
by_size: dict[str, Any] = {str(size): accuracies for size, accuracies in scores.items()}
np.savez(snakemake.output[0], **by_size)
