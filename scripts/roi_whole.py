"""Cross-validate one subject's whole region under the true labels."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.data.dataset import Dataset
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets
from voxdecode.within.decode import balanced_accuracy
from voxdecode.within.scoring import predictions
from voxdecode.within.variants import Variant

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
variant = Variant.named(snakemake.wildcards.variant, snakemake.params.seed)
patterns = variant.samples(Dataset.load(snakemake.input[0]))
sets = category_sets(patterns, snakemake.params.categories, snakemake.wildcards.subject)
predicted = predictions(patterns.values, sets, variant)
accuracy = balanced_accuracy(np.stack([found.labels for found in sets]), predicted)
np.savez(snakemake.output[0], predicted=predicted, accuracy=accuracy, n_voxels=len(patterns.space))
