"""What the columns of a data matrix are: voxels, vertices or plain features."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.errors import InputError

MAX_SPHERE = 2500  # columns; 16 mm on a 2 mm grid has 2,109
ROUNDING = 1e-4  # millimetres; headers hold float32


@dataclass(frozen=True, eq=False)
class Space(ABC):
    """Some of the places of a layout, such as the voxels of a grid that are in the brain."""

    places: Ints  # (column,) numbers within the whole layout

    kind: ClassVar[str]
    unit: ClassVar[str]  # what a column is called, in the plural

    def __len__(self) -> int:
        return len(self.places)

    def take(self, columns: Ints | Bools) -> Self:
        return replace(self, places=self.places[columns])

    @property
    @abstractmethod
    def n_places(self) -> int:
        """The size of the whole layout."""

    @property
    def is_mni(self) -> bool:
        """Whether positions are MNI coordinates."""
        return False

    @property
    def looks_native(self) -> bool:
        """Whether the layout itself shows that it belongs to one person."""
        return False

    @abstractmethod
    def matches(self, other: "Space") -> bool:
        """Tell whether both have one layout, so that equal places are the same spot."""

    def columns_at(self, places: Ints) -> Ints:
        """Return the column at each place, or -1."""
        columns = np.full(self.n_places, -1, np.int32)
        columns[self.places] = np.arange(len(self))
        return columns[places]

    @abstractmethod
    def columns_for(self, other: "Space") -> Ints:
        """Return the column at each column of another space of this kind, or -1."""

    def searchable(self) -> Ints:
        """Return the columns that make up the whole brain: all but a surface's medial wall."""
        return np.arange(len(self))

    @abstractmethod
    def positions(self) -> Floats:
        """Return (column, 3) millimetres; NaN where they are unknown."""

    @abstractmethod
    def areas(self) -> Floats:
        """Return each column's weight in a cluster, relative to a typical one's."""

    @abstractmethod
    def within(self, centres: Ints, radius: float) -> Neighbourhoods:
        """Return the columns within `radius` mm of these ones. Ask for some thousands at a time."""

    @abstractmethod
    def adjacency(self) -> Any:
        """Return a symmetric scipy CSR array, (column, column), of the columns that touch."""

    def sides(self) -> Any:
        """Return those of `adjacency` that share a whole side."""
        return self.adjacency()

    def clusters(self, marked: Bools) -> list[Ints]:
        """Group the marked columns that touch, the group with the largest area first."""
        from scipy.sparse.csgraph import connected_components

        columns = np.flatnonzero(marked)
        if not len(columns):
            return []
        numbers = connected_components(self.take(columns).adjacency(), directed=False)[1]
        in_order = columns[np.argsort(numbers, kind="stable")]
        groups = np.split(in_order, np.cumsum(np.bincount(numbers))[:-1])
        areas = np.bincount(numbers, self.areas()[columns])
        return [groups[number] for number in np.argsort(-areas, kind="stable")]

    @property
    @abstractmethod
    def suffixes(self) -> tuple[str, ...]:
        """The endings of the files that hold one map."""

    def paths(self, stem: str | Path) -> list[Path]:
        return [Path(f"{stem}{suffix}") for suffix in self.suffixes]

    @abstractmethod
    def write(self, values: Any, stem: str | Path) -> None:
        """Write (column,) values, or (map, column), to `paths(stem)`. Other places get 0."""

    @abstractmethod
    def read(self, stem: str | Path) -> Floats:
        """Return, at these columns, the values that a matching space wrote."""

    @abstractmethod
    def _arrays(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def _from_arrays(cls, arrays: Mapping[str, Any]) -> Self: ...

    def to_arrays(self) -> dict[str, Any]:
        """Return plain arrays, which can share an .npz file with others."""
        own = self._arrays() | {"kind": self.kind, "places": self.places}
        return {f"space.{name}": array for name, array in own.items()}

    @staticmethod
    def from_arrays(arrays: Mapping[str, Any]) -> "Space":
        from voxdecode.data.features import Features
        from voxdecode.data.surface import Surface
        from voxdecode.data.volume import Volume

        kinds: dict[str, type[Space]] = {each.kind: each for each in (Features, Surface, Volume)}
        own = prefixed(arrays, "space.")
        return kinds[str(own["kind"])]._from_arrays(own)

    def save(self, path: str | Path) -> None:
        np.savez(path, **self.to_arrays())

    @staticmethod
    def load(path: str | Path) -> "Space":
        """Read a saved space, or the space alone of a saved dataset."""
        with np.load(path) as arrays:
            return Space.from_arrays(arrays)


def shared_columns(spaces: Sequence[Space]) -> list[Ints] | None:
    """Return each space's columns for the places that all have; None if they have none."""
    if not all(map(spaces[0].matches, spaces[1:])):
        return None
    places = reduce(np.intersect1d, (space.places for space in spaces))
    return [space.columns_at(places) for space in spaces] if len(places) else None


def require_small_spheres(size: int, radius: float, unit: str) -> None:
    if size > MAX_SPHERE:
        raise InputError(
            f"A 'radius' of {radius:g} mm makes spheres of {size:,} {unit}; the limit is "
            f"{MAX_SPHERE:,}. Lower it."
        )


def prefixed(arrays: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Return the arrays whose names start so, under the rest of their names."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
