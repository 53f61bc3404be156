"""Fill and scale features by what a training set shows, and keep no more columns than samples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from voxdecode.across.kernels import map_lengths
from voxdecode.arrays import Floats, Ints
from voxdecode.inputs.matrices import spans
from voxdecode.solvers.one_vs_all.basis import factorise

BLOCK_VALUES = 2**22
ONE_UNIT = 30  # columns whose SDs differ by less than this factor may be in one unit


@dataclass(frozen=True)
class Scaled:
    """``clip((values - shift) * scale, -limit, limit) / lengths``, with `means` for NaN."""

    values: Floats  # (sample, feature)
    means: Floats
    shift: Floats
    scale: Floats
    limit: float = np.inf
    lengths: Floats | None = None  # (sample,), if each is scaled to unit length
    known_rows: Floats | None = None

    def blocks(self) -> Iterator[Floats]:
        """Yield the scaled values, some columns at a time."""
        for columns, block in _blocks(self.values):
            block = np.where(np.isnan(block), self.means[columns], block) - self.shift[columns]
            block *= self.scale[columns]
            np.clip(block, -self.limit, self.limit, out=block)
            yield block if self.lengths is None else block / self.lengths[:, None]

    @cached_property
    def rows(self) -> Floats:
        """(sample, column) with the scaled values' inner products, and so their linear models."""
        if self.known_rows is not None:
            return self.known_rows
        if self.values.shape[1] <= len(self.values):
            return np.hstack(list(self.blocks()))
        return _rows_of(np.asarray(sum(block @ block.T for block in self.blocks())))

    def sums(self, coef: Floats) -> Floats:
        """Return (..., sample) ``coef`` times the scaled values."""
        return np.concatenate([coef @ block for block in self.blocks()], axis=-1)

    def unit_length(self) -> "Scaled":
        lengths = map_lengths(np.vecdot(self.rows, self.rows))
        return replace(self, lengths=lengths, known_rows=self.rows / lengths[:, None])


@dataclass(frozen=True)
class Matrix:
    """The features of all samples. A table may have NaN, and columns in any units."""

    values: Floats  # (sample, feature), perhaps a memory map
    is_table: bool = True
    gram: Floats | None = None  # of maps, if it is at hand
    has_gaps: bool = False  # whether maps hold NaN

    def take(self, columns: Ints) -> "Matrix":
        return Matrix(self.values[:, columns], self.is_table, has_gaps=self.has_gaps)

    def scalings(self, train: Ints, limit: float = np.inf) -> Iterator[Scaled]:
        """Yield the usual scaling, then each sample at unit length if all columns have one unit.

        A table's columns are standardised, and clipped at `limit`. Maps are left as they are.
        """
        if not self.is_table:
            maps = filled_from(self.values, train) if self.has_gaps else self._maps
            yield maps
            yield maps.unit_length()
            return
        means, spreads = np.hstack([_moments(block[train]) for _, block in _blocks(self.values)])
        varies = spreads > 1e-9 * abs(means)
        yield Scaled(self.values, means, means, varies / np.where(varies, spreads, 1), limit)
        if varies.sum() > 1 and spreads.max() < ONE_UNIT * spreads[varies].min():
            yield Scaled(self.values, means, 0 * means, 1.0 * varies).unit_length()

    @cached_property
    def _maps(self) -> Scaled:
        zeros = np.zeros(self.values.shape[1])
        rows = None if self.gram is None else _rows_of(self.gram)
        return Scaled(self.values, zeros, zeros, zeros + 1, known_rows=rows)


def filled_from(values: Floats, train: Ints) -> Scaled:
    """Leave (sample, feature) values as they are, but give NaN the training samples' mean."""
    means = np.hstack([_moments(block[train])[0] for _, block in _blocks(values)])
    return Scaled(values, means, np.zeros(len(means)), np.ones(len(means)))


def _rows_of(gram: Floats) -> Floats:
    """A rotation, which no linear model can notice: it tells nothing of the test samples."""
    return factorise(gram, np.ones(len(gram))).features


def _moments(block: Floats) -> Floats:
    """Return each column's mean, and its SD once that mean has filled its gaps."""
    known = ~np.isnan(block)
    means = np.sum(block, axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.array([means, np.sqrt(np.sum((block - means) ** 2, 0, where=known) / len(block))])


def _blocks(values: Floats) -> Iterator[tuple[slice, Floats]]:
    for some in spans(values.shape[1], max(256, BLOCK_VALUES // len(values))):
        columns = slice(some.start, some.stop)
        yield columns, np.asarray(values[:, columns], np.float64)
