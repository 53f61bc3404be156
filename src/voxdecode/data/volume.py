"""Columns that are the voxels of a grid."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.grids import Grid, Sampler, write_volume
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import ROUNDING, Space, require_small_spheres

TOUCHING = np.indices((3, 3, 3)).reshape(3, -1).T - 1  # by a face, an edge or a corner


@dataclass(frozen=True, eq=False)
class Volume(Space):
    """Places are flat indices into the grid, in C order."""

    grid: Grid
    mni: bool = False

    kind, unit = "volume", "voxels"

    @classmethod
    def of(cls, inside: Bools, affine: Floats, mni: bool = False) -> Self:
        return cls(np.flatnonzero(inside), Grid(inside.shape, affine), mni)

    @property
    def n_places(self) -> int:
        return self.grid.size

    @property
    def is_mni(self) -> bool:
        return self.mni

    @property
    def looks_native(self) -> bool:
        return self.grid.is_oblique

    @cached_property
    def voxels(self) -> Ints:
        """(column, 3) indices into the grid."""
        return np.column_stack(np.unravel_index(self.places, self.grid.shape))

    def matches(self, other: Space) -> bool:
        return isinstance(other, Volume) and self.grid.matches(other.grid)

    def columns_for(self, other: Space) -> Ints:
        """A voxel of the other space is at the one that holds its centre."""
        assert isinstance(other, Volume)
        if self.matches(other):
            return self.columns_at(other.places)
        numbers = self.on_grid(np.arange(1.0, len(self) + 1))
        sampled = Sampler(self.grid, other.grid, other.voxels.T, nearest=True)(numbers)
        return np.nan_to_num(sampled).astype(int) - 1

    def positions(self) -> Floats:
        return self.voxels @ self.grid.affine[:3, :3].T + self.grid.affine[:3, 3]

    def areas(self) -> Floats:
        return np.ones(len(self))

    def within(self, centres: Ints, radius: float) -> Neighbourhoods:
        axes = self.grid.affine[:3, :3]
        reach = (radius + ROUNDING) * np.linalg.norm(np.linalg.inv(axes), axis=1)
        reach = np.minimum(reach, np.array(self.grid.shape) - 1).astype(int)
        box = np.indices(2 * reach + 1).reshape(3, -1).T - reach
        offsets = box[np.linalg.norm(box @ axes.T, axis=1) <= radius + ROUNDING]
        require_small_spheres(len(offsets), radius, self.unit)
        return self._at_offsets(centres, offsets)

    def adjacency(self) -> Any:
        return self._links(TOUCHING[TOUCHING.any(axis=1)])

    def sides(self) -> Any:
        return self._links(TOUCHING[np.abs(TOUCHING).sum(axis=1) == 1])

    def _links(self, offsets: Ints) -> Any:
        from scipy.sparse import csr_array

        near = self._at_offsets(np.arange(len(self)), offsets)
        links = np.ones(len(near.columns), bool)
        return csr_array((links, near.columns, near.starts), shape=(len(self), len(self)))

    def _at_offsets(self, centres: Ints, offsets: Ints) -> Neighbourhoods:
        margin = offsets.max(axis=0)
        columns = np.full(self.grid.shape + 2 * margin, -1, np.int32)
        columns[*(self.voxels + margin).T] = np.arange(len(self))
        steps = np.array(columns.strides) // columns.itemsize
        found = columns.take(((self.voxels[centres] + margin) @ steps)[:, None] + offsets @ steps)
        return Neighbourhoods.of_sizes((found >= 0).sum(axis=1), found[found >= 0])

    def on_grid(self, values: Any) -> Any:
        """Return (x, y, z) for (column,) values, and (x, y, z, map) for (map, column)."""
        values = np.asarray(values)
        volume = np.zeros((*self.grid.shape, *values.shape[:-1]), values.dtype)
        volume[*self.voxels.T] = values.T
        return volume

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (".nii.gz",)

    def write(self, values: Any, stem: str | Path) -> None:
        stored = values if values.dtype == bool else values.astype(np.float32)
        write_volume(self.on_grid(stored), self.grid, self.paths(stem)[0], self.mni)

    def read(self, stem: str | Path) -> Floats:
        import nibabel

        image: Any = nibabel.load(self.paths(stem)[0])
        return image.get_fdata(dtype=np.float32)[*self.voxels.T].T

    def _arrays(self) -> dict[str, Any]:
        return {"shape": self.grid.shape, "affine": self.grid.affine, "mni": self.mni}

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        grid = Grid(tuple(map(int, arrays["shape"])), arrays["affine"])
        return cls(arrays["places"], grid, bool(arrays["mni"]))
