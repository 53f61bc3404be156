"""Where one subject's spheres are centred."""

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.inputs.regions import Roi
from voxdecode.patterns.regions import in_region, voxel_mask
from voxdecode.patterns.samples import Patterns


def find_centres(patterns: Patterns, regions: list[Roi], subject: str) -> Ints:
    """Return the patterns' columns that lie in the regions; all of them if there is none."""
    inside = voxel_mask(patterns)
    for region in regions:
        inside &= voxel_mask(in_region(patterns, region, subject, is_mni=False)[0])
    return np.flatnonzero(inside[*patterns.voxels.T])
