"""The maps that scans are registered to. They have no skull."""

from functools import cache

import numpy as np
from scipy import ndimage

from voxdecode.inputs.mni import mni_grid, mni_template
from voxdecode.preprocess.volumes import Volume

EPI_BLUR_MM = 1.7  # sigma; about that of a 4 mm voxel


@cache
def template(name: str, mm: int) -> Volume:
    """The map "t1", "epi" or "brain", from 0 to 1, on the usual grid with voxels of `mm`."""
    grid = mni_grid(mm)
    box = Volume(np.zeros(grid.shape, np.float32), grid.affine)
    return _original(name).blurred_to(mm).onto(box, box.points())


@cache
def _original(name: str) -> Volume:
    if name == "t1":
        grid, values = mni_template("t1")
        return Volume(values, grid.affine)
    t1 = _original("t1")
    if name == "brain":
        return t1.with_values(ndimage.binary_fill_holes(t1.values > 0.1))
    # An EPI ranks the tissues the other way round: fluid, then grey, then white matter.
    return t1.with_values(_original("brain").values * (1 - t1.values / 2)).smoothed(EPI_BLUR_MM)
