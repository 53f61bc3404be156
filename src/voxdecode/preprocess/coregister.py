"""Coregister the mean EPI to the T1: rigid, by mutual information within the T1's brain."""

import numpy as np
from nibabel.affines import from_matvec
from scipy import ndimage

from voxdecode.arrays import Floats
from voxdecode.errors import InputError
from voxdecode.preprocess.greedy import MUTUAL_INFORMATION
from voxdecode.preprocess.matching import Fit, Target, levelled
from voxdecode.preprocess.pose import likely_poses
from voxdecode.preprocess.template import template
from voxdecode.preprocess.volumes import Volume

MIN_AGREEMENT = 0.12
MIRROR_MARGIN = 0.15  # by which the mirror image must agree better, to be believed


def coregister(epi: Volume, t1: Volume, positions: Volume, path: str) -> Fit:
    """The fit from T1 to EPI. `positions` is the T1's normalisation, which locates its brain.

    Raises an `InputError` about the T1's `path` if the two do not fit.
    """
    epi, t1 = levelled(epi), levelled(t1)
    coarse, fine = (_brain_target(t1, positions, mm) for mm in (4, 2))
    # A thin slab looks alike in many places, but within a session its header knows which.
    starts = [np.eye(4), *likely_poses(coarse.brain, coarse.brain, epi)[:3]]
    rough = coarse.best_fit(epi, starts)
    mirrored = coarse.best_fit(epi, [rough.matrix @ _mirror(positions)])
    fit = fine.best_fit(epi, [rough.matrix])
    failed = f"{path}: coregistering the runs to this T1 failed"
    if mirrored.agreement > rough.agreement + MIRROR_MARGIN:
        raise InputError(
            f"{failed}: they fit its mirror image better (agreement {mirrored.agreement:.2f} "
            f"against {rough.agreement:.2f}). Left and right are swapped in its header or theirs."
        )
    if fit.agreement < MIN_AGREEMENT:
        raise InputError(
            f"{failed}: their anatomy does not line up (agreement {fit.agreement:.2f}; "
            f"{MIN_AGREEMENT} is needed). Check in a viewer that the runs show this head, in the "
            "orientation that their headers state."
        )
    return fit


def _brain_target(t1: Volume, positions: Volume, mm: int) -> Target:
    """The T1, cropped around the place where the template's brain lands in it."""
    landed = positions.values[template("brain", 2).values > 0.5]
    corner = landed.min(axis=0) - 16
    shape = ((landed.max(axis=0) + 16 - corner) / mm).astype(int)
    brain = Volume(np.zeros(shape, np.float32), from_matvec(mm * np.eye(3), corner.astype(float)))
    brain.values[tuple(np.rint(brain.indices(landed)).astype(int).T)] = 1
    image = t1.blurred_to(mm).onto(brain, brain.points())
    filled = brain.with_values(ndimage.binary_closing(brain.values))
    return Target(image, filled, dof=6, metric=MUTUAL_INFORMATION)


def _mirror(positions: Volume) -> Floats:
    """The reflection of the T1 in the plane between its hemispheres."""
    middle = positions.shape[0] // 2
    plane = positions.values[middle][template("brain", 2).values[middle] > 0.5].astype(float)
    centre = plane.mean(axis=0)
    normal = np.linalg.eigh(np.cov(plane.T))[1][:, 0]
    return from_matvec(np.eye(3) - 2 * np.outer(normal, normal), 2 * (centre @ normal) * normal)
