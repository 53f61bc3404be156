"""Cross-validate one subject's target and control with equally many voxels."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.data.dataset import Dataset
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets
from voxdecode.within.sweep import at_equal_size

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, job = snakemake.params, snakemake.wildcards
target, control = map(Dataset.load, snakemake.input)
sets = category_sets(target, given.categories, job.subject)
regions = {job.roi: target.values, job.control: control.values}
size, accuracy = at_equal_size(regions, sets, given.draws, given.seed)
np.savez(snakemake.output[0], accuracy=accuracy, n_voxels=size)
