"""Slices through a volume: on the template in MNI space, and else on the volume's own axes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from nibabel.affines import apply_affine, from_matvec, voxel_sizes
from nibabel.orientations import apply_orientation, inv_ornt_aff, io_orientation
from scipy.ndimage import map_coordinates

from voxdecode.arrays import Floats
from voxdecode.data.grids import Grid
from voxdecode.data.volume import Volume
from voxdecode.inputs.mni import mni_template
from voxdecode.report.brain.maps import View

PIXELS = 190  # along the longest side: about a millimetre each in MNI space
THIN = 4  # voxels; a slab with fewer is shown in its own plane only
APART = 0.04  # of the height; nearer axial cuts would look the same
SIDES = (("P", "A"), ("L", "R"), ("L", "R"))  # by the axis that is cut


@dataclass(frozen=True)
class Anatomy:
    """A grey image, from 0 to 1, whose axes run to the right, the front and the top."""

    grid: Grid
    grey: Floats

    @classmethod
    def under(cls, space: Volume, own: Floats | None) -> "Anatomy":
        if space.is_mni and _template().holds(space):
            return _template()
        inside = space.on_grid(np.ones(len(space)))
        grey = 0.5 * inside if own is None else np.abs(np.nan_to_num(own))
        if own is not None:
            grey = np.minimum(grey / (np.percentile(grey, 99.5) or 1), 1)
        turn = io_orientation(space.grid.affine)
        grey = apply_orientation(grey, turn)
        return cls(Grid(grey.shape, space.grid.affine @ inv_ornt_aff(turn, inside.shape)), grey)

    def holds(self, space: Volume) -> bool:
        indices = self.indices(space.positions())
        return bool(((indices >= 0) & (indices < self.grid.shape)).all(axis=1).mean() > 0.5)

    def indices(self, positions: Floats) -> Floats:
        return apply_affine(np.linalg.inv(self.grid.affine), positions)

    def slice(self, space: Volume, axis: int, through: Floats) -> View:
        """Cut across `axis`, through a point given in this grid's indices."""
        extents = self.grid.shape * voxel_sizes(self.grid.affine)
        counts = np.maximum(np.rint(PIXELS * extents / extents.max()), 1)
        steps = [
            (np.arange(n) + 0.5) * side / n - 0.5
            for n, side in zip(counts, self.grid.shape, strict=True)
        ]
        steps[axis] = through[axis : axis + 1]
        points = np.stack(np.meshgrid(*steps, indexing="ij"), axis=-1).squeeze(axis)
        points = points.swapaxes(0, 1)[::-1]
        grey = map_coordinates(self.grey, np.moveaxis(points, -1, 0), order=1, mode="nearest")
        to_space = np.linalg.inv(space.grid.affine) @ self.grid.affine
        voxels = np.rint(apply_affine(to_space, points)).astype(int)
        in_view = ((voxels >= 0) & (voxels < space.grid.shape)).all(axis=-1)
        places = np.ravel_multi_index(tuple(np.moveaxis(voxels, -1, 0)), space.grid.shape, "clip")
        name = f"{'xyz'[axis]} = {round(apply_affine(self.grid.affine, through)[axis])}"
        columns = np.where(in_view, space.columns_at(places), -1)
        return View(columns, grey, name.replace("-", "−"), SIDES[axis])


def slices(space: Volume, own: Floats | None, strength: Floats, wide: bool) -> list[View]:
    """Three planes through the strongest column; if `wide`, axial cuts through the rest too."""
    anatomy = Anatomy.under(space, own)
    indices = anatomy.indices(space.positions())
    top = np.flatnonzero(strength == strength.max())  # a whole parcel, in an atlas
    peak = indices[top[np.linalg.norm(indices[top] - indices[top].mean(axis=0), axis=1).argmin()]]
    axes = [axis for axis in range(3) if min(np.delete(anatomy.grid.shape, axis)) >= THIN]
    views = [
        anatomy.slice(space, axis, peak) for axis in axes or [int(np.argmin(anatomy.grid.shape))]
    ]
    if wide and len(axes) == 3:
        by_height = np.argsort(indices[:, 2])
        mass = np.cumsum(strength[by_height] ** 2 + 1e-3 * (strength.max() ** 2 or 1))
        others = indices[by_height[np.searchsorted(mass, mass[-1] * np.array([0.2, 0.55, 0.9]))]]
        heights = [peak[2]]
        for point in others:
            if np.abs(point[2] - np.array(heights)).min() > APART * anatomy.grid.shape[2]:
                heights.append(point[2])
                views.append(anatomy.slice(space, 2, point))
    return views


@cache
def _template() -> Anatomy:
    grid, grey = mni_template("t1")
    voxels = np.array(np.nonzero(grey > 0.05))
    first, last = np.maximum(voxels.min(axis=1) - 3, 0), voxels.max(axis=1) + 4
    grey = grey[tuple(map(slice, first, last))]
    affine = grid.affine @ from_matvec(np.eye(3), first)
    return Anatomy(Grid(grey.shape, affine), np.clip(1.3 * grey - 0.3, 0, 1))
