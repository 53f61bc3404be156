"""List one subject's sphere centres, and count the voxels in each sphere."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.data.space import Space
from voxdecode.patterns.regions import find_centres
from voxdecode.runtime.job import start_job
from voxdecode.within.spheres import sphere_sizes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
space, params = Space.load(snakemake.input.patterns), snakemake.params
columns = find_centres(space, params.regions, params.subject)
sizes = sphere_sizes(space, columns, params.radius)
np.savez(snakemake.output[0], sizes=sizes, **space.take(columns).to_arrays())
