"""Where the values in a GIFTI or CIFTI file lie: on vertices, and on voxels below the cortex."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Ints, Strings
from voxdecode.data.grids import Grid

HEMISPHERES = ("L", "R")
SIDES = {"L": "left", "R": "right"}
CORTEX = {"L": "CIFTI_STRUCTURE_CORTEX_LEFT", "R": "CIFTI_STRUCTURE_CORTEX_RIGHT"}


@dataclass(frozen=True, eq=False)
class Greyordinates:
    """Places count the left hemisphere's vertices, the right one's, then the voxels of a grid.

    So files that leave out different vertices, or order them differently, agree on each place.
    """

    n_vertices: dict[str, int]  # for each hemisphere that there is, the left one first
    stored: Ints  # the places that the file holds, in its order
    structures: Strings  # CIFTI's names for the stretches of `stored`; none for GIFTI
    sizes: Ints  # (structure,)
    grid: Grid | None = None

    @classmethod
    def of_gifti(cls, n_vertices: dict[str, int]) -> Self:
        every = np.arange(sum(n_vertices.values()))
        return cls(n_vertices, every, np.array([], str), np.array([], int))

    @classmethod
    def of_cifti(cls, axis: Any) -> Self:
        """Take nibabel's `BrainModelAxis`, whose only surfaces are the cortices."""
        counts = {h: int(axis.nvertices[name]) for h, name in CORTEX.items() if name in axis.name}
        stored, grid = axis.vertex.astype(int), None
        stored[axis.name == CORTEX["R"]] += counts.get("L", 0)
        if (is_voxel := ~np.isin(axis.name, list(axis.nvertices))).any():
            grid = Grid(tuple(map(int, axis.volume_shape)), axis.affine)
            flat = np.ravel_multi_index(tuple(axis.voxel[is_voxel].T), grid.shape)
            stored[is_voxel] = sum(counts.values()) + flat
        starts = np.flatnonzero(np.append(True, axis.name[1:] != axis.name[:-1]))
        return cls(counts, stored, axis.name[starts], np.diff(starts, append=len(stored)), grid)

    @property
    def is_cifti(self) -> bool:
        return bool(len(self.structures))

    @property
    def n_cortical(self) -> int:
        return sum(self.n_vertices.values())

    @property
    def n_places(self) -> int:
        return self.n_cortical + (self.grid.size if self.grid else 0)

    def span(self, hemisphere: str) -> range:
        """Return the places of a hemisphere's vertices."""
        first = self.n_vertices.get("L", 0) if hemisphere == "R" else 0
        return range(first, first + self.n_vertices[hemisphere])

    def stretches(self) -> Iterator[tuple[str, Ints]]:
        """Yield each CIFTI structure's name and places."""
        parts = np.split(self.stored, np.cumsum(self.sizes))
        return zip(map(str, self.structures), parts[:-1], strict=True)

    @cached_property
    def structure_at(self) -> Ints:
        """(place,) indices into `structures`, or -1."""
        numbers = np.full(self.n_places, -1, np.int16)
        numbers[self.stored] = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return numbers

    def matches(self, other: "Greyordinates") -> bool:
        mine, theirs = self.grid, other.grid
        one_grid = mine.matches(theirs) if mine and theirs else mine is theirs
        return one_grid and self.n_vertices == other.n_vertices

    def __str__(self) -> str:
        parts = [f"{n:,} {SIDES[side]} vertices" for side, n in self.n_vertices.items()]
        if self.grid:
            parts.append("voxels of a {} × {} × {} grid".format(*self.grid.shape))
        return " and ".join(parts)

    def to_arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {
            "n_vertices": [self.n_vertices.get(side, 0) for side in HEMISPHERES],
            "stored": self.stored,
            "structures": self.structures,
            "sizes": self.sizes,
        }
        if self.grid:
            arrays |= {"shape": self.grid.shape, "affine": self.grid.affine}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        counts = {h: int(n) for h, n in zip(HEMISPHERES, arrays["n_vertices"], strict=True) if n}
        grid = None
        if "affine" in arrays:
            grid = Grid(tuple(map(int, arrays["shape"])), arrays["affine"])
        return cls(counts, arrays["stored"], arrays["structures"], arrays["sizes"], grid)
