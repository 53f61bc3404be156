"""Columns that have names but no positions, such as parcels or the columns of a table."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Floats, Ints, Strings
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.errors import InputError


@dataclass(frozen=True, eq=False)
class Features(Space):
    all_names: Strings  # (place,)

    kind, unit = "features", "features"

    @classmethod
    def named(cls, names: Sequence[str] | Strings) -> Self:
        return cls(np.arange(len(names)), np.asarray(names, str))

    @classmethod
    def numbered(cls, count: int) -> Self:
        return cls.named(np.arange(1, count + 1).astype(f"U{len(str(count))}"))

    @property
    def names(self) -> Strings:
        return self.all_names[self.places]

    @property
    def n_places(self) -> int:
        return len(self.all_names)

    def matches(self, other: Space) -> bool:
        return isinstance(other, Features) and np.array_equal(self.all_names, other.all_names)

    def columns_for(self, other: Space) -> Ints:
        assert isinstance(other, Features)
        if self.matches(other):
            return self.columns_at(other.places)
        columns = {name: column for column, name in enumerate(self.names)}
        return np.array([columns.get(name, -1) for name in other.names], int)

    def positions(self) -> Floats:
        return np.full((len(self), 3), np.nan)

    def areas(self) -> Floats:
        return np.ones(len(self))

    def within(self, centres: Ints, radius: float) -> Neighbourhoods:
        raise InputError("A searchlight needs voxels or vertices, and these data are features.")

    def adjacency(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((len(self), len(self)), dtype=bool)

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (".tsv",)

    def write(self, values: Any, stem: str | Path) -> None:
        maps = np.zeros((self.n_places, len(np.atleast_2d(values))), np.float32)
        maps[self.places] = np.atleast_2d(values).T
        headers = [f"value_{n + 1}" for n in range(len(values))] if values.ndim > 1 else ["value"]
        with self.paths(stem)[0].open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file, delimiter="\t", lineterminator="\n")
            table.writerow(["feature", *headers])
            table.writerows([name, *row] for name, row in zip(self.all_names, maps, strict=True))

    def read(self, stem: str | Path) -> Floats:
        with self.paths(stem)[0].open(newline="", encoding="utf-8") as file:
            headers, *rows = csv.reader(file, delimiter="\t")
        maps = np.array([row[1:] for row in rows], np.float32)[self.places].T
        return maps[0] if headers[1] == "value" else maps

    def _arrays(self) -> dict[str, Any]:
        return {"names": self.all_names}

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(arrays["places"], arrays["names"])
