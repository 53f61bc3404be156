"""Choose the maps and the columns to use, so that no decoder can learn where data are missing.

Fields of view differ between studies and scanners. With any value in its gaps, a map would show
where it came from, so only the columns that every map covers are used.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxdecode.arrays import ArrayRecord, Bools, Floats

POOR = 0.1  # a map may be left out if it lacks this share of what most maps cover
MOST_LEFT_OUT = 0.1  # of the maps, besides empty ones
ENOUGH_SHARED = 0.5  # of the smallest map's columns; with less, the gaps are scattered
USUAL = 0.75  # then a column is used if this share of the maps cover it
ENOUGH_USUAL = 0.1  # of the smallest map's columns; with less, maps are sparse or disjoint

Bits = NDArray[np.uint8]
NO_GAPS = np.empty((0, 0), np.uint8)


@dataclass(frozen=True)
class Coverage(ArrayRecord):
    covered: Floats  # (sample,): the share of all columns in which it has data
    rows: Bools  # (sample,): those that are used
    columns: Bools  # (column,): those that are used
    seen: Bools  # (column,): those that any used sample covers
    filled: Floats  # (used sample,): the share of the used columns in which it has no data
    sparse: Bools  # whether the maps have too little in common for anything but 0 in the gaps
    gaps: Bits  # the used samples' used columns that get a mean, packed; empty if none does

    @classmethod
    def of(cls, known: Sequence[Bits], width: int) -> "Coverage":
        """Decide from each sample's columns with data, as `numpy.packbits` holds them."""
        sizes = _sizes(known, np.ones(width, bool))
        rows = sizes > 0
        rows[_poor(known, rows, width)] = False
        kept = [bits for bits, used in zip(known, rows, strict=True) if used]
        counts, smallest = _counts(kept, width), sizes[rows].min(initial=width)
        columns = counts == len(kept)
        if columns.sum() < ENOUGH_SHARED * smallest:
            columns = counts >= USUAL * len(kept)
        sparse = columns.sum() < ENOUGH_USUAL * smallest
        if sparse:
            columns = counts > 0
        filled = 1 - _sizes(kept, columns) / columns.sum()
        gaps = NO_GAPS
        if filled.any() and not sparse:
            gaps = np.array(
                [np.packbits(np.unpackbits(b, count=width)[columns] == 0) for b in kept]
            )
        return cls(sizes / width, rows, columns, counts > 0, filled, np.array(sparse), gaps)

    @classmethod
    def whole(cls, known: Sequence[Bits], width: int) -> "Coverage":
        """Use every column, and every sample that has any data."""
        columns = np.ones(width, bool)
        shares = _sizes(known, columns) / width
        filled = 1 - shares[shares > 0]
        return cls(shares, shares > 0, columns, columns, filled, np.array(False), NO_GAPS)

    def complete(self, rows: Callable[[], Iterable[Floats]]) -> Iterator[Floats]:
        """Yield the used rows' used columns. `rows()` yields all rows, with NaN in their gaps.

        Scattered gaps get their column's mean, over all rows. That suits no fold: see `reopened`.
        """

        def used() -> Iterator[Floats]:
            pairs = zip(rows(), self.rows, strict=True)
            return (row[self.columns] for row, wanted in pairs if wanted)

        means = np.zeros(self.columns.sum())
        if self.gaps.size:
            means += sum(np.nan_to_num(row.astype(float)) for row in used())
            means /= sum(~np.isnan(row) for row in used())
        return (np.where(np.isnan(row), means, row) for row in used())

    def reopened(self, features: Floats) -> Floats | None:
        """Copy what `complete` gave with NaN for the means, for each fold to fill; None if none."""
        if not self.gaps.size:
            return None
        copy = np.array(features)
        for row, bits in zip(copy, self.gaps, strict=True):
            row[np.unpackbits(bits, count=len(row)) > 0] = np.nan
        return copy


def _poor(known: Sequence[Bits], rows: Bools, width: int) -> NDArray[np.intp]:
    """Return the worst few maps, as long as leaving them out saves more than it costs."""
    count = rows.sum()
    common = _counts(known, width) > count / 2
    lacking = rows * (1 - _sizes(known, common) / max(common.sum(), 1)) * common.any()
    worst = np.argsort(-lacking, kind="stable")[: max(1, int(MOST_LEFT_OUT * count))]
    worst = worst[lacking[worst] > POOR]
    shared = np.packbits(np.ones(width, bool))
    for row in np.setdiff1d(np.flatnonzero(rows), worst):
        shared = shared & known[row]
    gains = []  # with all of the worst left out, then with ever fewer
    for left_out in range(len(worst), -1, -1):
        gains.append(int(np.bitwise_count(shared).sum()) * float(count - left_out) ** 2)
        if left_out:
            shared = shared & known[worst[left_out - 1]]
    return worst[: np.argmax(gains[::-1])]


def _counts(known: Sequence[Bits], width: int) -> NDArray[np.int32]:
    """How many samples cover each column."""
    counts = np.zeros(width, np.int32)
    for bits in known:
        counts += np.unpackbits(bits, count=width)
    return counts


def _sizes(known: Sequence[Bits], columns: Bools) -> NDArray[np.int64]:
    """How many of these columns each sample covers."""
    wanted = np.packbits(columns)
    return np.array([np.bitwise_count(bits & wanted).sum() for bits in known], np.int64)
