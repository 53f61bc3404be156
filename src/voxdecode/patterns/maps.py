"""Read maps on the voxels of a mask, one at a time."""

import hashlib
from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.grids import Grid, Sampler
from voxdecode.errors import InputError
from voxdecode.inputs.images import image_name, read_volumes
from voxdecode.inputs.maps.files import Maps


def masked_rows(maps: Maps, may_repeat: bool = False) -> Iterator[Floats]:
    """Yield each map's values on the mask's voxels, with NaN where it has none.

    A zero means none too: that is how FSL and AFNI mark what lies outside the field of view.
    """
    seen: dict[object, str] = {}
    sampler = None
    for image, volume in zip(maps.images, read_volumes(maps.images), strict=True):
        grid, name = Grid.of(image), image_name(image)
        if sampler is None or sampler.grid.key != grid.key:
            sampler = Sampler(grid, maps.mask.grid, maps.mask.voxels)
        digest = grid.key, hashlib.sha256(volume.ravel("F").data).digest()
        if not may_repeat and seen.setdefault(digest, name) != name and np.nan_to_num(volume).any():
            raise InputError(
                f"{name}: this image is a copy of {seen[digest]}, so it is listed twice, and could "
                "be both trained and tested on. Remove one row of the samples table."
            )
        row = sampler(volume if sampler.exact else np.where(volume == 0, np.nan, volume))
        yield row if _is_rounded(row) else np.where(row == 0, np.nan, row)


def _is_rounded(row: Floats) -> bool:
    """Tell whether its zeros are only small values: no commoner than the next smallest."""
    sizes = np.abs(row[np.isfinite(row) & (row != 0)])
    ties = np.count_nonzero(sizes == sizes.min(initial=np.inf))
    return bool(1 < ties >= np.count_nonzero(row == 0))
