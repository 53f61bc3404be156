"""Rigid registration of volumes that share one contrast, by Gauss-Newton steps.

The objective is a robust sum of squares between the reference and `gain * volume + offset`, over
the reference's steepest voxels. The steps are inverse compositional: derivatives are taken once,
on the reference, and serve every volume of a run. That is what makes it fast.
"""

import numpy as np
from nibabel.affines import apply_affine

from voxdecode.arrays import Floats
from voxdecode.inputs.bold.confounds import HEAD_RADIUS
from voxdecode.preprocess.volumes import Volume, rigid

MAX_STEPS = 30


class Level:
    """The reference at one degree of blur."""

    def __init__(self, reference: Volume, sigma_mm: float, n_points: int, order: int) -> None:
        self.sigma_mm, self.order = sigma_mm, order
        self.centre = reference.centre
        smooth = reference.smoothed(sigma_mm)
        self.points = _steepest_points(smooth, n_points)
        self.values = self._sample(smooth, self.points)
        slopes = np.column_stack(
            [
                self._sample(smooth, self.points + half) - self._sample(smooth, self.points - half)
                for half in np.eye(3) / 2
            ]
        )
        turns = np.cross(self.points - self.centre, slopes)
        self.design = np.column_stack([slopes, turns, self.values, np.ones(len(slopes))])

    def _sample(self, smooth: Volume, points: Floats) -> Floats:
        # Without its prefilter a cubic spline blurs a little more, and equally at every offset.
        return smooth.at(points, self.order, prefilter=False)

    def fit(self, volume: Volume, start: Floats, tolerance_mm: float) -> tuple[Floats, float]:
        """Return the matrix from reference to volume, and the correlation that it reaches."""
        smooth, matrix = volume.smoothed(self.sigma_mm), start
        for _ in range(MAX_STEPS):
            moved = apply_affine(matrix, self.points)
            seen = volume.contains(moved, margin=0.5)
            values = self._sample(smooth, moved[seen]).astype(float)
            if seen.mean() < 0.2 or np.ptp(values) == 0:
                return start, 0.0
            coefficients = _robust_regression(self.design[seen], values)
            gain = coefficients[6]
            if gain <= 0:
                return start, 0.0
            step = coefficients[:6] / gain
            matrix = matrix @ np.linalg.inv(rigid(step, self.centre))
            if max(*np.abs(step[:3]), *HEAD_RADIUS * np.abs(step[3:])) < tolerance_mm:
                break
        return matrix, float(np.corrcoef(values, self.values[seen])[0, 1])


class Aligner:
    """Aligns any number of volumes to one reference, from coarse to fine."""

    def __init__(self, reference: Volume) -> None:
        self.coarse = Level(reference, sigma_mm=6, n_points=4000, order=1)
        self.fine = Level(reference, sigma_mm=2, n_points=16000, order=3)

    def align(self, volume: Volume, start: Floats) -> tuple[Floats, float]:
        """Return the matrix from reference to volume, and the correlation that it reaches."""
        rough, _ = self.coarse.fit(volume, start, tolerance_mm=0.3)
        return self.fine.fit(volume, rough, tolerance_mm=0.02)


def _steepest_points(smooth: Volume, n_points: int) -> Floats:
    """Positions spread over the steepest fifth of the voxels, clear of the image's faces."""
    interior = (slice(1, -1),) * 3
    slopes = np.linalg.norm(np.gradient(smooth.values, *smooth.voxel_mm), axis=0)[interior]
    steep = smooth.points()[interior][slopes >= np.quantile(slopes, 0.8)]
    return steep[np.linspace(0, len(steep) - 1, min(n_points, len(steep))).astype(int)]


def _robust_regression(design: Floats, values: Floats) -> Floats:
    """Least squares, reweighted by Cauchy's function.

    Plain least squares reads a strong activation as motion. Correcting that false motion would
    copy the task into every edge of the brain, where a decoder finds it.
    """
    weighted = design
    for _ in range(3):
        coefficients = np.linalg.lstsq(weighted.T @ design, weighted.T @ values)[0]
        errors = np.abs(values - design @ coefficients)
        spread = 3.5 * np.median(errors) + 1e-6 * np.ptp(values)
        weighted = design / (1 + (errors / spread) ** 2)[:, None]
    return coefficients
