"""Which voxels lie within a radius of each centre."""

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.errors import InputError
from voxdecode.patterns.samples import Patterns

MAX_SPHERE = 2500  # voxels; 16 mm on a 2 mm grid has 2,109
ROUNDING = 1e-4  # millimetres; headers hold float32


class Spheres:
    """A sphere holds the usable voxels whose centres are within `radius` mm of its own."""

    def __init__(self, patterns: Patterns, radius: float) -> None:
        self.voxels = patterns.voxels
        self.offsets = _offsets(patterns, radius)
        self.margin = self.offsets.max(axis=0)
        self.columns = np.full(patterns.shape + 2 * self.margin, -1, np.int32)
        self.columns[*(self.voxels + self.margin).T] = np.arange(len(self.voxels))

    def around(self, centres: Ints) -> Ints:
        """Return (centre, offset) columns of the patterns, with -1 where there is no voxel."""
        places = self.voxels[centres, None] + self.margin + self.offsets
        return self.columns[*np.moveaxis(places, -1, 0)]

    def sizes(self, centres: Ints) -> Ints:
        parts = np.array_split(centres, 1 + len(centres) // 1000)
        return np.concatenate([(self.around(part) >= 0).sum(axis=1) for part in parts])


def _offsets(patterns: Patterns, radius: float) -> Ints:
    axes = patterns.affine[:3, :3]
    reach = (radius + ROUNDING) * np.linalg.norm(np.linalg.inv(axes), axis=1)
    reach = np.minimum(reach, patterns.shape - 1).astype(int)
    box = np.indices(2 * reach + 1).reshape(3, -1).T - reach
    offsets = box[np.linalg.norm(box @ axes.T, axis=1) <= radius + ROUNDING]
    if len(offsets) > MAX_SPHERE:
        raise InputError(
            f"A 'radius' of {radius:g} mm makes spheres of {len(offsets):,} voxels; the limit is "
            f"{MAX_SPHERE:,}. Lower it."
        )
    return offsets
