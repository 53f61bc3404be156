"""Calls into greedy, the registration library. Both images are on one grid from `regridded`."""

import numpy as np
import SimpleITK as sitk
from picsl_greedy import Greedy3D

from voxdecode.arrays import Bools, Floats
from voxdecode.preprocess.volumes import Volume

# Threads would change the order of sums. Seed 0 would seed greedy's jitter from the clock.
REPEATABLE = "-threads 1 -seed 1 -V 0"
LOCAL_CORRELATION = "WNCC 2x2x2"
MUTUAL_INFORMATION = "NMI"
RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])


def linear(fixed: Volume, moving: Volume, region: Bools, dof: int, metric: str) -> Floats:
    """The rigid (`dof` 6) or affine (12) matrix from fixed to moving that fits `region` best."""
    options = f"-a -dof {dof} -m {metric} -n 40x20"
    return np.array(_register(options, fixed, moving, region))


def nonlinear(fixed: Volume, moving: Volume, region: Bools, smooth_mm: float, steps: str) -> Floats:
    """Displacements (x, y, z, 3) from fixed to moving: a diffeomorphism, so it never folds.

    `smooth_mm` is the sigma of each update, and `steps` counts them by level, as in "60x40x20".
    """
    smoothing = f"-s {smooth_mm}mm {smooth_mm / 3}mm"
    options = f"-sv -m {LOCAL_CORRELATION} -n {steps} {smoothing} -wp 0"
    field = _register(options, fixed, moving, region)
    return sitk.GetArrayFromImage(field).transpose(2, 1, 0, 3) * RAS_TO_LPS


def _register(options: str, fixed: Volume, moving: Volume, region: Bools) -> sitk.Image:
    greedy = Greedy3D()
    greedy.execute(
        f"{options} {REPEATABLE} -i fixed moving -gm region -o found",
        fixed=_itk_image(fixed),
        moving=_itk_image(moving),
        region=_itk_image(fixed.with_values(region)),
        found=None,
    )
    return greedy["found"]


def _itk_image(volume: Volume) -> sitk.Image:
    image = sitk.GetImageFromArray(volume.values.T.astype(float))
    image.SetSpacing(volume.voxel_mm.tolist())
    image.SetOrigin((volume.affine[:3, 3] * RAS_TO_LPS).tolist())
    image.SetDirection(np.diag(RAS_TO_LPS).ravel().tolist())
    return image
