"""How the samples of an analysis across people belong together."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from voxdecode.arrays import ArrayRecord, Bools, Floats, Ints, Strings

COLUMNS = {
    "id": "ids",
    "contrast": "contrasts",
    "subject": "subjects",
    "study": "studies",
    "site": "sites",
}


@dataclass(frozen=True)
class Groups(ArrayRecord):
    """One entry per sample. A subject or contrast that several studies name is one group."""

    ids: Strings
    contrasts: Strings
    subjects: Strings
    studies: Strings
    sites: Strings

    @staticmethod
    def of(count: int, **columns: ArrayLike) -> "Groups":
        """Take a samples table's columns, and pass over any others.

        Without `subject` or `contrast`, each sample is its own. Without `study` or `site`, all
        samples share one.
        """
        ids, same = columns.get("id", np.arange(count)), np.full(count, "all")
        absent = {"id": ids, "contrast": ids, "subject": ids, "study": same, "site": same}
        return Groups(*(np.asarray(columns.get(name, absent[name]), str) for name in COLUMNS))

    def __len__(self) -> int:
        return len(self.ids)

    def one_target_each(self, owners: Ints) -> bool:
        """Whether what is predicted is known to be the same on all of each owner's samples."""
        return False

    def column(self, name: str) -> Strings:
        """Return a column by its name in the samples table."""
        return getattr(self, COLUMNS[name])

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS.values()})


def codes(*columns: Any) -> Ints:
    """Number the distinct combinations of the columns' values, in their sorted order."""
    numbers = np.zeros(len(columns[0]), int)
    for column in columns:
        own = np.unique(column, return_inverse=True)[1]
        numbers = np.unique(numbers * len(own) + own, return_inverse=True)[1]
    return numbers


def group_sums(values: Floats, groups: Ints, axis: int = 0) -> Floats:
    """Add up the values of each group, which `codes` has numbered."""
    sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
    return np.add.reduceat(values.take(order, axis), np.cumsum(sizes) - sizes, axis)


def contents(blocks: Ints, kinds: Ints) -> Ints:
    """Give two units one number if their blocks hold equally many units of each kind."""
    members = np.split(kinds[np.lexsort((kinds, blocks))], np.cumsum(np.bincount(blocks))[:-1])
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(held.tobytes(), len(numbers)) for held in members])[blocks]


def straddles(names: Any, sides: Any) -> bool:
    """Tell whether any one name is found on two sides."""
    return bool(codes(names, sides).max() > codes(names).max())
