"""Bring maps of any smoothness, and lists of peaks, to the same coarse grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.volume import Volume

LEAST_COVERED = 0.1  # of a coarse voxel's weight, so that a ribbon of cortex is enough
NEAR_ZERO = 0.1  # of the median size; an unthresholded map has values below it


@dataclass(frozen=True)
class Pooling:
    """Each coarse voxel is a Gaussian mean of fine ones. Both grids lie along the axes."""

    fine: Volume
    coarse: Volume
    fwhm: float  # millimetres
    negative: float = 1.0  # the weight of pooled values below zero

    def maps(self, maps: Floats) -> Floats:
        """Pool (map, fine voxel) values over those that are not NaN. With too few, give NaN."""
        pooled = np.full((len(maps), len(self.coarse)), np.nan)
        for values, row in zip(maps, pooled, strict=True):
            known = np.isfinite(values)
            weights = self._totals if _is_thresholded(values[known]) else self._sums(known)
            enough = weights >= LEAST_COVERED * self._totals
            row[enough] = self._sums(np.where(known, values, 0))[enough] / weights[enough]
        return np.where(pooled < 0, self.negative * pooled, pooled)

    def peaks(self, voxels: Any) -> Floats:
        """Pool the map that is 1 at these (peak, 3) indices of the fine grid, and else 0."""
        x, y, z = (kernel[index] for kernel, index in zip(self._kernels, voxels.T, strict=True))
        sums = np.tensordot(x[:, :, None] * y[:, None], z, (0, 0))
        return sums[*self.coarse.voxels.T] / self._totals

    def spread(self, values: Floats) -> Floats:
        """Interpolate (coarse voxel,) values at the fine voxels."""
        back = [kernel.T for kernel in self._kernels]
        sums, weights = (
            _along_axes(self.coarse.on_grid(each), back)[*self.fine.voxels.T]
            for each in (values, np.ones(len(values)))
        )
        return sums / np.maximum(weights, np.median(weights) / 2)  # so it fades beyond the edge

    @cached_property
    def _kernels(self) -> list[Floats]:
        """For each axis, (fine index, coarse index) weights."""
        kernels = []
        for axis in range(3):
            fine, coarse = (
                grid.affine[axis, 3] + grid.affine[axis, axis] * np.arange(grid.shape[axis])
                for grid in (self.fine.grid, self.coarse.grid)
            )
            kernels.append(0.5 ** (2 * (fine[:, None] - coarse) / self.fwhm) ** 2)
        return kernels

    @cached_property
    def _totals(self) -> Floats:
        return self._sums(np.ones(len(self.fine)))

    def _sums(self, values: Any) -> Floats:
        return _along_axes(self.fine.on_grid(values), self._kernels)[*self.coarse.voxels.T]


def _along_axes(volume: Floats, kernels: list[Floats]) -> Floats:
    for kernel in kernels:
        volume = np.tensordot(volume, kernel, (0, 0))
    return volume


def _is_thresholded(values: Floats) -> bool:
    """Then its gaps say that nothing was found there, not that nothing was measured."""
    sizes = np.abs(values)
    return not (values < 0).any() or bool(sizes.min() > NEAR_ZERO * np.median(sizes))
