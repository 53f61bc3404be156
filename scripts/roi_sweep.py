"""Cross-validate a block of random voxel subsets of each size, in one subject's region."""

from typing import TYPE_CHECKING, Any

import numpy as np

from voxdecode.patterns.samples import Patterns
from voxdecode.roi.categories import category_sets
from voxdecode.roi.sweep import sweep
from voxdecode.runtime.blocks import block_range
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, job = snakemake.params, snakemake.wildcards
patterns = Patterns.load(snakemake.input[0])
sets = category_sets(patterns, given.categories, job.subject)
draws = block_range(job.block)
scores = sweep(patterns.values, sets, given.fractions, draws, given.seed, job.roi)
by_size: dict[str, Any] = {str(size): accuracies for size, accuracies in scores.items()}
np.savez(snakemake.output[0], **by_size)
