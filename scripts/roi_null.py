"""Cross-validate one subject's whole region under a block of relabellings."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.patterns.samples import Patterns
from voxdecode.roi.categories import category_sets
from voxdecode.roi.scoring import null_accuracies
from voxdecode.roi.variants import Variant
from voxdecode.runtime.blocks import block_range
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
seed, permutations = snakemake.params.seed, block_range(snakemake.wildcards.block)
variant = Variant.named(snakemake.wildcards.variant, seed)
patterns = variant.samples(Patterns.load(snakemake.input[0]))
sets = category_sets(patterns, snakemake.params.categories, snakemake.wildcards.subject)
np.save(snakemake.output[0], null_accuracies(patterns.values, sets, seed, permutations, variant))
