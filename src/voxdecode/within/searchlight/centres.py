"""Where one subject's spheres are centred."""

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.data.space import Space
from voxdecode.inputs.regions import Roi
from voxdecode.patterns.regions import region_columns


def find_centres(space: Space, regions: list[Roi], subject: str) -> Ints:
    """Return the columns that lie in the regions; all of them if there is none."""
    centres: Ints = np.arange(len(space))
    for region in regions:
        centres = np.intersect1d(centres, region_columns(space, region, subject)[0])
    return centres


def sphere_sizes(space: Space, centres: Ints, radius: float) -> Ints:
    parts = np.array_split(centres, 1 + len(centres) // 2000)
    return np.concatenate([space.within(part, radius).sizes for part in parts])
