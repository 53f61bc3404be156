"""Read maps on the voxels or vertices of a mask, one at a time."""

import hashlib
from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.grids import Grid, Sampler
from voxdecode.errors import InputError
from voxdecode.inputs.columns import read_columns
from voxdecode.inputs.images import image_name, read_volumes
from voxdecode.inputs.maps.files import Maps
from voxdecode.inputs.masks import Mask


def masked_rows(maps: Maps, may_repeat: bool = False) -> Iterator[Floats]:
    """Yield each map's values on the mask's voxels, with NaN where it has none.

    A zero means none too: that is how FSL and AFNI mark what lies outside the field of view.
    """
    seen: dict[object, str] = {}
    for image, (stored, row) in zip(maps.images, _stored_and_masked(maps), strict=True):
        name = image_name(image)
        layout = Grid.of(image).key if isinstance(maps.mask, Mask) else None
        digest = layout, hashlib.sha256(stored.ravel("F").data).digest()
        if not may_repeat and seen.setdefault(digest, name) != name and np.nan_to_num(stored).any():
            raise InputError(
                f"{name}: this image is a copy of {seen[digest]}, so it is listed twice, and could "
                "be both trained and tested on. Remove one row of the samples table."
            )
        yield row if _is_rounded(row) else np.where(row == 0, np.nan, row)


def _stored_and_masked(maps: Maps) -> Iterator[tuple[Floats, Floats]]:
    if not isinstance(maps.mask, Mask):
        yield from ((row, row) for row in read_columns(maps.images, maps.mask))
        return
    sampler = None
    for image, volume in zip(maps.images, read_volumes(maps.images), strict=True):
        grid = Grid.of(image)
        if sampler is None or sampler.grid.key != grid.key:
            sampler = Sampler(grid, maps.mask.grid, maps.mask.voxels)
        yield volume, sampler(volume if sampler.exact else np.where(volume == 0, np.nan, volume))


def _is_rounded(row: Floats) -> bool:
    """Tell whether its zeros are only small values: no commoner than the next smallest."""
    sizes = np.abs(row[np.isfinite(row) & (row != 0)])
    ties = np.count_nonzero(sizes == sizes.min(initial=np.inf))
    return bool(1 < ties >= np.count_nonzero(row == 0))
