"""Sets of columns that are analysed each on its own: regions, parcels, spheres or random draws."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from voxdecode.arrays import ArrayRecord, Floats, Ints, Strings


@dataclass(frozen=True)
class Neighbourhoods(ArrayRecord):
    """The rows of a CSR matrix. They may overlap, and may be empty."""

    starts: Ints  # (neighbourhood + 1,)
    columns: Ints
    # Spheres and draws go by their order, and have none.
    names: Strings = field(default_factory=lambda: np.array([], str))

    @classmethod
    def of_sizes(cls, sizes: Ints, columns: Ints, names: Iterable[str] = ()) -> Self:
        return cls(np.append(0, np.cumsum(sizes, dtype=int)), columns, np.array(list(names), str))

    @classmethod
    def of(cls, members: Iterable[Ints], names: Iterable[str] = ()) -> Self:
        members = list(members)
        sizes = np.array([len(columns) for columns in members], int)
        return cls.of_sizes(sizes, np.concatenate([np.empty(0, int), *members]), names)

    @classmethod
    def named(cls, members: Mapping[str, Ints]) -> Self:
        return cls.of(members.values(), members)

    @classmethod
    def whole(cls, n_columns: int) -> Self:
        return cls.named({"all": np.arange(n_columns)})

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Ints:
        return self.columns[self.starts[index] : self.starts[index + 1]]

    def __iter__(self) -> Iterator[Ints]:
        return map(self.__getitem__, range(len(self)))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def take(self, indices: Ints | Sequence[int]) -> Self:
        indices = np.asarray(indices, int)
        sizes = self.sizes[indices]
        shifts = np.repeat(self.starts[indices] - np.cumsum(sizes) + sizes, sizes)
        columns = self.columns[shifts + np.arange(len(shifts))]
        return self.of_sizes(sizes, columns, self.names[indices] if len(self.names) else ())

    def paint(self, values: Floats, n_columns: int) -> Floats:
        """Give each one's value to its columns, and NaN to the rest. The later ones lie on top."""
        painted = np.full(n_columns, np.nan)
        painted[self.columns] = values.repeat(self.sizes)
        return painted

    def compact(self) -> tuple[Ints, Self]:
        """Return the columns in use, and the same neighbourhoods as indices into those."""
        used = np.bincount(self.columns) > 0
        renumbered = (np.cumsum(used) - 1)[self.columns]
        return np.flatnonzero(used), type(self)(self.starts, renumbered, self.names)

    def padded(self) -> Ints:
        """Return (neighbourhood, member) columns, with -1 after each one's last."""
        filled = np.arange(self.sizes.max(initial=0)) < self.sizes[:, None]
        members = np.full(filled.shape, -1)
        members[filled] = self.columns
        return members
