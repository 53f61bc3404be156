"""The MNI template (ICBM152 2009a, symmetric, as nilearn ships it). It has no skull."""

from functools import cache

import numpy as np
from nibabel.affines import from_matvec
from nilearn.datasets import load_mni152_template
from scipy import ndimage

from voxdecode.preprocess.volumes import Volume

EPI_BLUR_MM = 1.7  # sigma; about that of a 4 mm voxel


@cache
def template(name: str, mm: int) -> Volume:
    """The map "t1", "epi" or "brain", from 0 to 1, with voxels of `mm`.

    The grid is the usual MNI box, whose voxels mirror each other about x = 0: 61 x 73 x 61 at 3 mm.
    """
    shape = np.array([180, 216, 180]) // mm + 1
    box = Volume(np.zeros(shape, np.float32), from_matvec(mm * np.eye(3), [-90, -126, -72]))
    return _original(name).blurred_to(mm).onto(box, box.points())


@cache
def _original(name: str) -> Volume:
    if name == "t1":
        image = load_mni152_template()
        return Volume(image.get_fdata(dtype=np.float32), image.affine)
    t1 = _original("t1")
    if name == "brain":
        return t1.with_values(ndimage.binary_fill_holes(t1.values > 0.1))
    # An EPI ranks the tissues the other way round: fluid, then grey, then white matter.
    return t1.with_values(_original("brain").values * (1 - t1.values / 2)).smoothed(EPI_BLUR_MM)
