"""Score one chunk of a subject's spheres, under the true labels or a block of relabellings."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from voxdecode.data.dataset import Dataset
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets
from voxdecode.within.relabel import null_scores
from voxdecode.within.searchlight.scoring import sphere_scores

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params, wildcards = snakemake.params, snakemake.wildcards
[found] = category_sets(
    Dataset.load(snakemake.input.patterns), params.categories, wildcards.subject
)
chunk, chunks = map(int, wildcards.chunk.split("of"))
centres = np.array_split(np.load(snakemake.input.centres)["columns"], chunks)[chunk - 1]
score: Callable[..., Any] = partial(sphere_scores, centres=centres, **params.method)
if batch := wildcards.get("batch"):
    np.save(snakemake.output[0], null_scores(found, params.seed, batch_range(batch), score))
else:
    np.save(snakemake.output[0], score(found, found.labels[None, None]))
