"""Score a chunk of one subject's spheres with a classifier that refits for each relabelling."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.data.space import Space
from voxdecode.runtime.batches import batch_range, chunk_of
from voxdecode.runtime.job import start_job
from voxdecode.within.scoring import Scoring
from voxdecode.within.spheres import sphere_scores

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, job = SearchlightAnalysis.given(snakemake.params.settings), snakemake.wildcards
chunk, chunks = chunk_of(job.chunk)
places = np.array_split(Space.load(snakemake.input.centres).places, chunks)[chunk]
how = snakemake.params.category, given.radius, Scoring.of(given), batch_range(job.batch)
np.save(snakemake.output[0], sphere_scores(snakemake.input.patterns, job.subject, places, *how))
