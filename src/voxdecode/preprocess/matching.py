"""Fit a scan to a brain whose outline is known, and measure whether the two then agree."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine

from voxdecode.arrays import Bools, Floats
from voxdecode.preprocess import greedy
from voxdecode.preprocess.volumes import Volume, grown

RIM_MM = 5  # of fluid and bone around the brain, which is dark in every contrast
SHADING_MM = 20  # sigma; brightness that varies more slowly is not anatomy
MIN_VOXELS = 500


@dataclass(frozen=True)
class Fit:
    matrix: Floats  # from the target to the scan
    agreement: float


class Target:
    """What a scan is registered to: an image, and its brain mask on the same grid."""

    def __init__(self, image: Volume, brain: Volume, dof: int, metric: str) -> None:
        self.dof, self.metric = dof, metric
        self.image, self.brain, self.points = image, brain, image.points()
        self.region = grown(brain, RIM_MM)
        self.interior = grown(brain, -RIM_MM)

    def best_fit(self, scan: Volume, starts: list[Floats]) -> Fit:
        """Refine each start, and keep the one that agrees best."""
        scan = scan.blurred_to(self.image.voxel_mm[0])
        fits = (self._refined(scan, start) for start in starts)
        return max(fits, key=lambda fit: fit.agreement)

    def view(self, scan: Volume, matrix: Floats) -> tuple[Volume, Bools]:
        """The scan on this grid, and the voxels that it covers."""
        points = apply_affine(matrix, self.points)
        return self.image.with_values(scan.at(points)), scan.contains(points, margin=0)

    def agreement(self, moved: Volume, covered: Bools) -> float:
        """How well sulci and ventricles line up: a correlation, so 0 is not at all.

        Any blob can be fitted to the brain's outline, so the outline is left out.
        """
        inside = self.interior & covered
        if inside.sum() < MIN_VOXELS or np.ptp(moved.values[inside]) == 0:
            return 0.0
        r = float(np.corrcoef(_detail(self.image, inside), _detail(moved, inside))[0, 1])
        # Mutual information lets the contrast run either way.
        return abs(r) if self.metric == greedy.MUTUAL_INFORMATION else r

    def _refined(self, scan: Volume, matrix: Floats) -> Fit:
        # The second round knows better which voxels the scan covers.
        for _ in range(2):
            moved, covered = self.view(scan, matrix)
            region = self.region & covered
            if region.sum() < MIN_VOXELS or np.ptp(moved.values[region]) == 0:
                return Fit(matrix, 0.0)
            step = greedy.linear(self.image, moved, region, self.dof, self.metric)
            if not np.isfinite(step).all():
                return Fit(matrix, 0.0)
            matrix = matrix @ step
        return Fit(matrix, self.agreement(*self.view(scan, matrix)))


def levelled(scan: Volume) -> Volume:
    """The scan at about 2 mm or its own size, from 0 to 1, without the coil's shading.

    Shading misleads mutual information, and a few very bright voxels would dominate any metric.
    """
    small = scan.thinned(2)
    values = small.values - small.values.min()
    flat = values
    # Once flattened, the dim side of the head is told from the air, and the estimate improves.
    for _ in range(2):
        head = flat > flat.mean()
        flat = values / small.with_values(values).local_mean(head, SHADING_MM)
    return small.with_values(np.minimum(flat / np.quantile(flat[head], 0.99), 1))


def _detail(volume: Volume, inside: Bools) -> Floats:
    """Structure of about 5-15 mm, from the voxels inside alone, with its extremes capped."""
    detail = (volume.local_mean(inside, 2) - volume.local_mean(inside, 6))[inside]
    cap = np.quantile(np.abs(detail), 0.9)
    return np.clip(detail, -cap, cap)
