"""Where an image's voxels lie, and its values on other voxels."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from voxdecode.arrays import Floats

TOLERANCE = 0.01  # voxels; headers hold float32, and quaternions round further


@dataclass(frozen=True, eq=False)
class Grid:
    shape: tuple[int, ...]  # always three long
    affine: Floats  # from voxel indices to millimetres

    @classmethod
    def of(cls, image: Any) -> "Grid":
        return cls(tuple(map(int, (*image.shape, 1, 1)[:3])), image.affine)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def voxel_volume(self) -> float:
        return float(abs(np.linalg.det(self.affine)))

    @property
    def is_oblique(self) -> bool:
        """No template is tilted."""
        from nibabel.affines import obliquity

        return bool(obliquity(self.affine).max() > np.radians(0.1))

    @property
    def key(self) -> tuple[tuple[int, ...], bytes]:
        """Equal for identical grids, so that work can be done once for each."""
        return self.shape, self.affine.tobytes()

    def matches(self, other: "Grid") -> bool:
        """Tell whether both have the same voxels in the same order, but for rounding."""
        corners = np.array(list(itertools.product(*((0, n) for n in self.shape)))).T
        return self.shape == other.shape and bool(
            (other.indices_of(self, corners) == corners).all()
        )

    def has_voxels_of(self, other: "Grid") -> bool:
        """Tell whether both have the same voxels, perhaps along flipped or swapped axes."""
        corners = np.array(list(itertools.product(*((0, n - 1) for n in other.shape)))).T
        indices = self.indices_of(other, corners)
        at_ends = (indices == 0) | (indices == np.array(self.shape)[:, None] - 1)
        return sorted(self.shape) == sorted(other.shape) and bool(at_ends.all())

    def indices_of(self, other: "Grid", voxels: Any) -> Floats:
        """Return where another grid's voxels, (3, n), are on this one, as fractional indices."""
        transform = np.linalg.solve(self.affine, other.affine)
        indices = transform[:3, :3] @ voxels + transform[:3, 3:]
        # Rounding in a header must not move a point off a voxel's centre, or across its edge.
        snapped = np.rint(2 * indices) / 2
        return np.where(np.abs(indices - snapped) < TOLERANCE, snapped, indices)

    def contains(self, indices: Floats) -> Any:
        """Mark the points, (3, n), that are within the field of view."""
        return ((indices >= -0.5) & (indices < np.array(self.shape)[:, None] - 0.5)).all(axis=0)


class Sampler:
    """Reads volumes on `grid` at some voxels, (3, n), of `target`. Outside them, values are NaN.

    Linear interpolation uses the finite neighbours alone, so that missing data does not spread:
    a value is missing where the nearest voxel is. Flips and shifts by whole voxels are exact.
    """

    def __init__(self, grid: Grid, target: Grid, voxels: Any, nearest: bool = False) -> None:
        self.grid = grid
        self.indices = grid.indices_of(target, voxels)
        self.inside = grid.contains(self.indices)
        closest = np.floor(np.where(self.inside, self.indices, 0) + 0.5).astype(np.intp)
        self.offsets = np.ravel_multi_index(tuple(closest), grid.shape, order="F")
        self.exact = nearest or (closest == self.indices)[:, self.inside].all()

    def __call__(self, volume: Floats) -> Floats:
        values = np.where(self.inside, volume.ravel("F")[self.offsets], np.float32("nan"))
        if self.exact:
            return values

        from scipy.ndimage import map_coordinates

        known, wanted = np.isfinite(volume), np.isfinite(values)
        total, weight = (
            map_coordinates(array, self.indices[:, wanted], np.float64, order=1, mode="nearest")
            for array in (np.where(known, volume, 0), known.astype(np.float32))
        )
        values[wanted] = total / weight
        return values


def resample(volume: Floats, grid: Grid, target: Grid, nearest: bool = False) -> Floats:
    """Move a whole volume to the target grid, as `Sampler` does."""
    if grid.matches(target):
        return volume
    voxels = np.indices(target.shape, dtype=np.int16).reshape(3, -1)
    return Sampler(grid, target, voxels, nearest)(volume).reshape(target.shape)


def write_volume(values: Any, grid: Grid, path: str | Path, is_mni: bool = False) -> None:
    import nibabel

    stored = values.astype(np.uint8) if values.dtype == bool else values
    image = nibabel.Nifti1Image(stored, grid.affine)
    image.header.set_xyzt_units("mm")
    image.set_sform(grid.affine, "mni" if is_mni else "aligned")
    image.to_filename(path)
