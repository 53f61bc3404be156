"""A cortical surface as triangles, and distances along it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Floats, Ints

PATCH = 128  # centres that share one search


@dataclass(frozen=True, eq=False)
class Mesh:
    """It may hold both hemispheres, which no triangle joins."""

    points: Floats  # (vertex, 3) millimetres
    faces: Ints  # (triangle, 3) vertices

    @classmethod
    def joined(cls, meshes: Sequence["Mesh"]) -> Self:
        firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
        faces = [mesh.faces + first for mesh, first in zip(meshes, firsts, strict=True)]
        points = np.vstack([mesh.points for mesh in meshes])
        return cls(points.astype(np.float32), np.vstack(faces).astype(np.int32))

    def __eq__(self, other: object) -> bool:
        """Each subject's file holds its own copy, and work on a mesh need only be done once."""
        return isinstance(other, Mesh) and all(
            map(np.array_equal, (self.points, self.faces), (other.points, other.faces))
        )

    def __hash__(self) -> int:
        return hash(self.points.shape)

    @cached_property
    def vertex_areas(self) -> Floats:
        """A third of the triangles around each vertex, in square millimetres."""
        a, b, c = self.points[self.faces.T].astype(float)
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        return np.bincount(self.faces.ravel(), areas.repeat(3) / 3, len(self.points)) * 1.0

    @cached_property
    def edges(self) -> Any:
        """A symmetric CSR array that marks the sides of the triangles."""
        from scipy.sparse import csr_array

        ends = self.faces.ravel(), np.roll(self.faces, 1, axis=1).ravel()
        one_way = csr_array((np.ones(self.faces.size, bool), ends), shape=(len(self.points),) * 2)
        return one_way + one_way.T

    def near(self, centres: Ints, radius: float) -> Iterator[tuple[Ints, Ints]]:
        """Yield, patch by patch, pairs of an index into `centres` and a vertex within its reach.

        No path is shorter than a straight line, so a patch needs only the mesh in a box around it.
        """
        from scipy.sparse.csgraph import dijkstra

        axes, steps = np.ascontiguousarray(self.points.T), _steps(self)
        for patch in _patches(self.points[centres], np.arange(len(centres))):
            own = axes[:, centres[patch]]
            low, high = own.min(axis=1)[:, None] - radius, own.max(axis=1)[:, None] + radius
            box = np.flatnonzero(((axes >= low) & (axes <= high)).all(axis=0))
            starts = np.searchsorted(box, centres[patch])
            distances = dijkstra(steps[box][:, box], indices=starts, limit=radius)
            rows, reached = np.divmod(np.flatnonzero(distances <= radius), len(box))
            yield patch[rows], box[reached]


def _patches(points: Floats, rows: Ints) -> Iterator[Ints]:
    """Halve these rows along their longest side, until each part is a patch."""
    if len(rows) <= PATCH:
        yield rows
        return
    own = points[rows]
    for half in np.array_split(rows[own[:, np.ptp(own, axis=0).argmax()].argsort()], 2):
        yield from _patches(points, half)


@lru_cache(2)
def _steps(mesh: Mesh) -> Any:
    """The lengths of the edges, and of the straight lines across each pair of triangles.

    Paths along edges alone zigzag, and are up to 15% too long on a regular mesh.
    """
    from scipy.sparse import csr_array

    n, points = len(mesh.points), mesh.points.astype(float)
    a, b, c = (np.roll(mesh.faces, -turn, axis=1).ravel().astype(np.int64) for turn in range(3))
    a, b = np.minimum(a, b), np.maximum(a, b)
    order = np.argsort(a * n + b)
    a, b, c = a[order], b[order], c[order]
    # Unfold each triangle about its edge a-b: c is then `along` it, and `aside` from it.
    edge, corner = points[b] - points[a], points[c] - points[a]
    length = np.linalg.norm(edge, axis=1)
    along = np.einsum("ij,ij->i", edge, corner) / np.maximum(length, 1e-12)
    aside = np.sqrt(np.maximum(np.einsum("ij,ij->i", corner, corner) - along**2, 1e-24))
    one = np.flatnonzero((a[1:] == a[:-1]) & (b[1:] == b[:-1]))
    shift, span = along[one + 1] - along[one], aside[one] + aside[one + 1]
    crossing = along[one] + shift * aside[one] / span
    straight = (crossing > 0) & (crossing < length[one])
    here, there = np.append(a, c[one][straight]), np.append(b, c[one + 1][straight])
    lengths = np.append(length, np.hypot(shift, span)[straight])
    _, once = np.unique(np.minimum(here, there) * n + np.maximum(here, there), return_index=True)
    ends = here[once].astype(np.int32), there[once].astype(np.int32)
    one_way = csr_array((np.maximum(lengths[once], 1e-9), ends), shape=(n, n))
    return one_way + one_way.T
