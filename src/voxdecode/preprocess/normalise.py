"""Normalise a T1 with its skull, or a mean EPI, to the template: affine, then nonlinear.

The scan is never skull-stripped. Every metric is taken within the template's brain and a dark rim
around it, so that scalp and neck play no part.
"""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine

from voxdecode.errors import InputError
from voxdecode.preprocess import greedy
from voxdecode.preprocess.matching import Fit, Target, levelled
from voxdecode.preprocess.pose import likely_poses
from voxdecode.preprocess.template import template
from voxdecode.preprocess.volumes import Volume

SCALES = (0.8, 0.88, 0.97)  # the template is larger than most brains
PLAUSIBLE_SCALES = (0.55, 1.35)
MIN_COVERAGE = 0.6


@dataclass(frozen=True)
class Recipe:
    name: str
    contrasts: tuple[str, ...]  # the template maps that it may look like
    min_agreement: float
    smooth_mm: float
    steps: str


# A softer warp is no more accurate, and on a real head it settles differently from each start.
T1 = Recipe("T1", ("t1",), 0.25, smooth_mm=9, steps="30x30x12")
# An EPI shows less anatomy and has holes, so its warp is stiffer.
EPI = Recipe("mean EPI", ("epi", "t1"), 0.2, smooth_mm=12, steps="20x20x15")


@dataclass(frozen=True)
class Normalisation:
    positions: Volume  # (x, y, z, 3): where each voxel of the 2 mm template lies in the scan
    image: Volume  # the scan on that grid
    agreement: float  # after the affine step, since a warp can make even noise agree a little


def normalise(scan: Volume, recipe: Recipe, path: str) -> Normalisation:
    """Raise an `InputError` about `path` if the scan does not fit the template."""
    scan = levelled(scan)
    fits = {contrast: _affine_fit(scan, contrast) for contrast in recipe.contrasts}
    contrast, fit = max(fits.items(), key=lambda item: item[1].agreement)
    target, scan = _target(contrast, 2), scan.blurred_to(2)
    moved, covered = target.view(scan, fit.matrix)
    if cause := _failure(fit, covered[target.interior].mean(), recipe):
        raise InputError(f"{path}: normalising the {recipe.name} to MNI space failed: {cause}")
    fixed = target.image
    warp = greedy.nonlinear(fixed, moved, target.region & covered, recipe.smooth_mm, recipe.steps)
    positions = apply_affine(fit.matrix, target.points + warp)
    return Normalisation(fixed.with_values(positions), scan.onto(fixed, positions), fit.agreement)


def _affine_fit(scan: Volume, contrast: str) -> Fit:
    target = _target(contrast, 4)
    starts = [likely_poses(target.image, target.brain, scan, scale)[0] for scale in SCALES]
    return target.best_fit(scan, starts)


def _target(contrast: str, mm: int) -> Target:
    return Target(template(contrast, mm), template("brain", mm), 12, greedy.LOCAL_CORRELATION)


def _failure(fit: Fit, coverage: float, recipe: Recipe) -> str | None:
    if coverage < MIN_COVERAGE:
        return (
            f"it covers {coverage:.0%} of the brain, and {MIN_COVERAGE:.0%} is needed. "
            "Give this subject a T1 of the whole head."
        )
    if fit.agreement < recipe.min_agreement:
        return (
            f"its anatomy does not line up with the template's (agreement {fit.agreement:.2f}; "
            f"{recipe.min_agreement} is needed). Check in a viewer that it shows a brain, in the "
            "orientation and size that its header states."
        )
    scales = np.linalg.svd(fit.matrix[:3, :3], compute_uv=False)
    if scales.min() < PLAUSIBLE_SCALES[0] or scales.max() > PLAUSIBLE_SCALES[1]:
        return (
            f"its brain measures {scales.min():.2f} to {scales.max():.2f} times the template's. "
            "Check the voxel sizes in its header."
        )
    return None
