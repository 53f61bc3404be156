"""Cross-validate one subject's whole region under a block of relabellings."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.data.dataset import Dataset
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets
from voxdecode.within.scoring import null_accuracies
from voxdecode.within.variants import Variant

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
seed, permutations = snakemake.params.seed, batch_range(snakemake.wildcards.batch)
variant = Variant.named(snakemake.wildcards.variant, seed)
patterns = variant.samples(Dataset.load(snakemake.input[0]))
sets = category_sets(patterns, snakemake.params.categories, snakemake.wildcards.subject)
np.save(snakemake.output[0], null_accuracies(patterns.values, sets, seed, permutations, variant))
