"""Columns that are vertices of the cortex and, in CIFTI, voxels of the structures below it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.greyordinates import Greyordinates
from voxdecode.data.mesh import Mesh
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import ROUNDING, Space, require_small_spheres
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError


@dataclass(frozen=True, eq=False)
class Surface(Space):
    """Nothing joins one structure to another: not the hemispheres, nor two nuclei that touch."""

    layout: Greyordinates
    mesh: Mesh | None = None  # its vertices are the layout's
    wall: Ints = field(default_factory=lambda: np.array([], int))  # the medial wall's places
    native: bool = False  # whether the vertices are one person's own

    kind, unit = "surface", "vertices"

    @property
    def n_places(self) -> int:
        return self.layout.n_places

    @property
    def looks_native(self) -> bool:
        return self.native

    @property
    def has_positions(self) -> bool:
        return bool(self.mesh) or not self.layout.n_vertices

    def matches(self, other: Space) -> bool:
        return isinstance(other, Surface) and self.layout.matches(other.layout)

    def searchable(self) -> Ints:
        return np.flatnonzero(~np.isin(self.places, self.wall))

    def hemisphere(self, side: str) -> tuple[Ints, Ints]:
        """Return the columns on the cortex of `L` or `R`, and their vertices."""
        span = self.layout.span(side)
        columns = np.flatnonzero((self.places >= span.start) & (self.places < span.stop))
        return columns, self.places[columns] - span.start

    def subcortex(self) -> tuple[Ints, Volume | None]:
        """Return the columns that are voxels, and those voxels."""
        columns, grid = np.flatnonzero(self.places >= self.layout.n_cortical), self.layout.grid
        flat = self.places[columns] - self.layout.n_cortical
        return columns, Volume(flat, grid, mni=not self.native) if grid else None

    def columns_for(self, other: Space) -> Ints:
        assert isinstance(other, Surface)
        found = np.full(len(other), -1)
        for side in self.layout.n_vertices.keys() & other.layout.n_vertices.keys():
            columns, vertices = other.hemisphere(side)
            span = self.layout.span(side)
            known = vertices < len(span)  # a .label file's layout ends at its highest vertex
            found[columns[known]] = self.columns_at(vertices[known] + span.start)
        (mine, own), (theirs, wanted) = self.subcortex(), other.subcortex()
        if own and wanted:
            found[theirs] = np.append(mine, -1)[own.columns_for(wanted)]
        return found

    def positions(self) -> Floats:
        positions, (deep, voxels) = np.full((len(self), 3), np.nan), self.subcortex()
        if self.mesh:
            cortical = self.places < self.layout.n_cortical
            positions[cortical] = self.mesh.points[self.places[cortical]]
        if voxels:
            positions[deep] = voxels.positions()
        return positions

    def areas(self) -> Floats:
        """A voxel weighs as much as the average vertex."""
        areas, cortical = np.ones(len(self)), self.places < self.layout.n_cortical
        if cortical.any():
            each = self._mesh().vertex_areas
            areas[cortical] = each[self.places[cortical]] / each.mean()
        return areas

    def within(self, centres: Ints, radius: float) -> Neighbourhoods:
        """Distance is along the mesh, and straight among voxels."""
        columns = self.columns_at(np.arange(self.n_places))
        columns[self.wall] = -1
        keys = [np.empty(0, int)]
        for rows, places in self._near(self.places[centres], radius):
            found = columns[places]
            rows, found = rows[found >= 0], found[found >= 0]
            require_small_spheres(np.bincount(rows).max(initial=0), radius, self.unit)
            keys.append(rows * len(self) + found)
        rows, members = np.divmod(np.sort(np.concatenate(keys)), len(self))
        sizes = np.bincount(rows, minlength=len(centres))
        return Neighbourhoods.of_sizes(sizes, members.astype(np.int32))

    def _near(self, centres: Ints, radius: float) -> Iterator[tuple[Ints, Ints]]:
        """Yield pairs of an index into `centres`, which are places, and a place near it."""
        n_cortical = self.layout.n_cortical
        if len(cortical := np.flatnonzero(centres < n_cortical)):
            for rows, vertices in self._mesh().near(centres[cortical], radius + ROUNDING):
                yield cortical[rows], vertices
        voxels = self.subcortex()[1]
        if voxels and len(deep := np.flatnonzero(centres >= n_cortical)):
            spheres = voxels.within(voxels.columns_at(centres[deep] - n_cortical), radius)
            rows, places = deep.repeat(spheres.sizes), voxels.places[spheres.columns] + n_cortical
            together = self.layout.structure_at[centres[rows]] == self.layout.structure_at[places]
            yield rows[together], places[together]

    def adjacency(self) -> Any:
        from scipy.sparse import csr_array

        ends, (deep, voxels) = [np.empty((2, 0), int)], self.subcortex()
        if len(cortical := np.flatnonzero(self.places < self.layout.n_cortical)):
            vertices = self.places[cortical]
            ends.append(cortical[np.array(self._mesh().edges[vertices][:, vertices].nonzero())])
        if voxels:
            pairs = deep[np.array(voxels.adjacency().nonzero())]
            ends.append(pairs[:, np.equal(*self.layout.structure_at[self.places[pairs]])])
        rows, columns = np.hstack(ends)
        return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(self),) * 2)

    def _mesh(self) -> Mesh:
        if not self.mesh:
            raise InputError(
                f"The data have {self.layout}, but do not say where those lie. Set 'mesh' to their "
                "midthickness surfaces, as in `mesh: fs_LR.32k.{hemi}.midthickness.surf.gii`."
            )
        return self.mesh

    @property
    def suffixes(self) -> tuple[str, ...]:
        if self.layout.is_cifti:
            return (".dscalar.nii",)
        return tuple(f".{side}.func.gii" for side in self.layout.n_vertices)

    def write(self, values: Any, stem: str | Path) -> None:
        from voxdecode.data.surface_files import write_maps

        maps = np.zeros((len(np.atleast_2d(values)), self.n_places), np.float32)
        maps[:, self.places] = values
        write_maps(maps, self.layout, self.paths(stem), Path(stem).name)

    def read(self, stem: str | Path) -> Floats:
        from voxdecode.data.surface_files import read_maps

        maps = read_maps(self.layout, self.paths(stem))[:, self.places]
        return maps[0] if len(maps) == 1 else maps

    def _arrays(self) -> dict[str, Any]:
        mesh = {"points": self.mesh.points, "faces": self.mesh.faces} if self.mesh else {}
        return self.layout.to_arrays() | mesh | {"wall": self.wall, "native": self.native}

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        mesh = Mesh(arrays["points"], arrays["faces"]) if "points" in arrays else None
        layout = Greyordinates.from_arrays(arrays)
        return cls(arrays["places"], layout, mesh, arrays["wall"], bool(arrays["native"]))
