"""List one subject's sphere centres, and count the voxels in each sphere."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.patterns.samples import Patterns
from voxdecode.runtime.job import start_job
from voxdecode.within.searchlight.centres import find_centres
from voxdecode.within.searchlight.spheres import Spheres

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
patterns, params = Patterns.load(snakemake.input.patterns), snakemake.params
columns = find_centres(patterns, params.regions, params.subject)
np.savez(
    snakemake.output[0],
    columns=columns,
    voxels=np.ravel_multi_index(tuple(patterns.voxels[columns].T), tuple(patterns.shape)),
    sizes=Spheres(patterns, params.radius).sizes(columns),
)
