"""A 3D array placed in space, and the few things that registration does with one.

Positions are in millimetres, RAS, as in NIfTI. A transform named `a_to_b` takes positions in a to
positions in b, so it is the one that resamples b onto a's grid.
"""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, from_matvec, voxel_sizes
from scipy import ndimage
from scipy.spatial.transform import Rotation

from voxdecode.arrays import Bools, Floats
from voxdecode.data.grids import Grid, write_volume


@dataclass(frozen=True)
class Volume:
    values: Floats  # (x, y, z), or (x, y, z, 3) for a field of positions
    affine: Floats  # voxel indices to millimetres

    @classmethod
    def load(cls, path: str | Path) -> "Volume":
        """Read a file that `save` wrote."""
        image = nib.Nifti1Image.from_filename(path)
        return cls(np.asarray(image.dataobj, np.float32), image.affine)

    def save(self, path: str | Path) -> None:
        write_volume(self.values, Grid(self.shape, self.affine), path)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[:3]

    @property
    def voxel_mm(self) -> Floats:
        return voxel_sizes(self.affine)

    @property
    def centre(self) -> Floats:
        """The middle of the field of view."""
        return apply_affine(self.affine, (np.array(self.shape) - 1) / 2)

    def with_values(self, values: Floats | Bools) -> "Volume":
        return replace(self, values=values.astype(np.float32, copy=False))

    def points(self) -> Floats:
        """The position of every voxel: (x, y, z, 3)."""
        return apply_affine(self.affine, np.moveaxis(np.indices(self.shape), 0, -1))

    def indices(self, points: Floats) -> Floats:
        """Fractional voxel indices (..., 3) of positions (..., 3)."""
        return apply_affine(np.linalg.inv(self.affine), points)

    def contains(self, points: Floats, margin: float = -0.5) -> Bools:
        """Which positions lie at least `margin` voxels inside the outermost voxel centres."""
        half = (np.array(self.shape) - 1) / 2
        within = np.abs(self.indices(points) - half) <= half - margin
        return within[..., 0] & within[..., 1] & within[..., 2]

    def at(self, points: Floats, order: int = 1, prefilter: bool = True) -> Floats:
        """Spline interpolation at positions (..., 3). Beyond the edge, the edge's values go on."""
        indices = np.moveaxis(self.indices(points), -1, 0)
        return ndimage.map_coordinates(
            self.values, indices, order=order, mode="nearest", prefilter=prefilter
        )

    def smoothed(self, sigma_mm: float | Floats) -> "Volume":
        sigma = sigma_mm / self.voxel_mm
        return self.with_values(ndimage.gaussian_filter(self.values, sigma, mode="nearest"))

    def local_mean(self, among: Bools, sigma_mm: float) -> Floats:
        """A Gaussian average of the voxels `among` alone. Far from all of them, their mean."""
        parts = self.values * among, among
        total, weight = (self.with_values(part).smoothed(sigma_mm).values for part in parts)
        return (total + 1e-3 * self.values[among].mean()) / (weight + 1e-3)

    def blurred_to(self, mm: float | Floats) -> "Volume":
        """Remove the detail that voxels of `mm` could not hold."""
        return self.smoothed(np.sqrt(np.maximum(mm**2 - self.voxel_mm**2, 0)) / 2.355)

    def thinned(self, mm: float) -> "Volume":
        """Every n-th voxel along each axis, so that they are about `mm` apart."""
        steps = np.maximum(np.rint(mm / self.voxel_mm), 1).astype(int)
        values = self.blurred_to(steps * self.voxel_mm).values
        return Volume(values[tuple(np.s_[::n] for n in steps)], self.affine @ np.diag([*steps, 1]))

    def regridded(self, mm: float) -> "Volume":
        """The same field of view on cubic voxels, with right-handed axes along the world's."""
        corners = apply_affine(self.affine, list(product(*[(0, n - 1) for n in self.shape])))
        shape = np.floor(np.ptp(corners, axis=0) / mm + 1e-3).astype(int) + 1
        grid = Volume(np.empty(shape, np.float32), from_matvec(mm * np.eye(3), corners.min(axis=0)))
        return self.blurred_to(mm).onto(grid, grid.points())

    def onto(self, grid: "Volume", points: Floats) -> "Volume":
        """Fill `grid` with the values at `points`, one per voxel; 0 outside the field of view."""
        return grid.with_values(self.at(points) * self.contains(points))


def rigid(parameters: Floats, centre: Floats) -> Floats:
    """The matrix that turns about x, y, then z through `centre`, and then shifts.

    `parameters` holds three shifts in millimetres and three angles in radians.
    """
    turn = Rotation.from_euler("xyz", parameters[3:]).as_matrix()
    return from_matvec(turn, centre + parameters[:3] - turn @ centre)


def grown(mask: Volume, mm: float) -> Bools:
    """The voxels over 0.5 and all within `mm` of them; a negative `mm` peels that much away."""
    inside = mask.values > 0.5
    if mm < 0:
        return ndimage.distance_transform_edt(inside, mask.voxel_mm) > -mm
    return ndimage.distance_transform_edt(~inside, mask.voxel_mm) <= mm
