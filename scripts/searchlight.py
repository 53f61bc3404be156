"""Score a chunk of every subject's spheres, and keep what the tests need of their null."""

from typing import TYPE_CHECKING, Any

import numpy as np

from voxdecode.arrays import Ints, save_arrays
from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.data.space import Space
from voxdecode.inference.searchlight.pooling import Centres, pool
from voxdecode.runtime.batches import batch_range, chunk_of
from voxdecode.runtime.job import start_job
from voxdecode.within.scoring import Scoring
from voxdecode.within.spheres import sphere_scores, stored_scores

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params, job, files = snakemake.params, snakemake.wildcards, snakemake.input
given = SearchlightAnalysis.given(params.settings)
centres = Centres.of(list(map(Space.load, files.centres)), params.space)


def scores(subject: int, rows: Ints) -> Any:
    if files.stored:
        paths = np.reshape(files.stored, (len(params.subjects), params.stored_chunks, -1))
        return stored_scores(paths[subject].tolist(), rows)
    places = centres.subjects[subject].places[rows]
    how = params.category, given.radius, Scoring.of(given), batch_range(job.batch)
    return sphere_scores(files.patterns[subject], params.subjects[subject], places, *how)


save_arrays(snakemake.output[0], pool(centres, scores, *chunk_of(job.chunk)))
