"""Decode one subject's conditions from each confound, under a block of relabellings."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.roi.audit import audit_null, load_without_voxels
from voxdecode.roi.categories import category_sets
from voxdecode.runtime.blocks import block_range
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
patterns = load_without_voxels(snakemake.input[0])
sets = category_sets(patterns, snakemake.params.categories, snakemake.wildcards.subject)
permutations = block_range(snakemake.wildcards.block)
np.save(snakemake.output[0], audit_null(sets, snakemake.params.seed, permutations))
