"""Read maps on the voxels of a mask, one at a time."""

import hashlib
from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.errors import InputError
from voxdecode.inputs.grids import Grid, values_at
from voxdecode.inputs.images import read_voxels
from voxdecode.inputs.map_files import Maps


def masked_rows(maps: Maps) -> Iterator[Floats]:
    """Yield each map's values on the mask's voxels, with NaN where it has none."""
    seen: dict[bytes, str] = {}
    grid, indices = None, np.empty((3, 0))
    for image in maps.images:
        volume, name = read_voxels(image), str(image.get_filename())
        if grid is None or grid.key != Grid.of(image).key:
            grid = Grid.of(image)
            indices = grid.indices_of(maps.mask.grid, maps.mask.voxels)
        digest = hashlib.sha256(volume.tobytes("F") + grid.affine.tobytes()).digest()
        if seen.setdefault(digest, name) != name and np.nan_to_num(volume).any():
            raise InputError(
                f"{name}: this image is a copy of {seen[digest]}, so it is listed twice, and could "
                "be both trained and tested on. Remove one row of the samples table."
            )
        yield values_at(volume, indices)
