"""The SVM's float32 Gram matrices, of all of a region's voxels or of some.

The intercept absorbs any shift of the data, so centring changes no fit: it saves precision. The
centre is the mean of the samples of usual length, which a spike cannot drag away from them.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.packed import WIDTH, multiply
from voxdecode.solvers.compiled.simd import LANES, aligned, load, store
from voxdecode.solvers.compiled.single import lean

DEPTH = 128  # voxels at a time, so that they stay in the cache
USUAL = 4  # times the length that a quarter of the samples stay below
MIN_SHARE = 1 / 16  # of a sample's squares: a difference that leaves less has lost its precision

# glibc hands freed memory back to the system unless it has seen a larger block freed. Show it one,
# or each Gram matrix is paged in afresh, which can take a quarter of a sweep's time.
np.empty(30_000_000, np.uint8)


class Kernel(NamedTuple):
    """Samples in a unit that keeps their products near 1."""

    gram: Floats  # (sample, sample), centred; the padding lets a vector at its end overrun
    lengths: Floats  # (sample,), before centring


class Voxels:
    """(sample, voxel) values, laid out for the kernels of many subsets."""

    def __init__(self, values: Floats):
        self.values = np.ascontiguousarray(values.T, np.result_type(values, np.float32))
        self.numbers = np.arange(len(self.values))
        self.lengths = self._lengths(self.numbers)
        quarter = len(values) // 4
        usual = self.lengths <= USUAL * np.partition(self.lengths, quarter)[quarter]
        self.shares = usual / usual.sum()  # of the centre

    @cached_property
    def whole(self) -> Kernel:
        """The kernel of all the voxels."""
        return self._kernel(self.numbers, self.lengths)

    def subset(self, picked: Ints) -> Kernel:
        """Return the kernel of distinct voxels: for most of them, the whole less the rest."""
        if len(picked) == len(self.values):
            return self.whole
        lengths = self._lengths(picked)
        if 2 * len(picked) > len(self.values):
            unit = _unit(self.lengths)
            gram = self._gram(np.delete(self.numbers, picked), unit)
            np.subtract(self.whole.gram, gram, out=gram)
            if (gram.diagonal() >= MIN_SHARE * self.whole.gram.diagonal()).all():
                return Kernel(gram, lengths / unit)
        return self._kernel(picked, lengths)

    def _kernel(self, picked: Ints, lengths: Floats) -> Kernel:
        return Kernel(self._gram(picked, _unit(lengths)), lengths / _unit(lengths))

    def _lengths(self, picked: Ints) -> Floats:
        squares = np.zeros(self.values.shape[1])
        _add_squares(self.values, picked, squares)
        return np.sqrt(squares)

    def _gram(self, picked: Ints, unit: float) -> Floats:
        n, depth = self.values.shape[1], min(DEPTH, len(picked))
        width = n + -n % WIDTH
        gram, samples = aligned(n + 1, width), np.arange(n)
        centred = np.zeros((depth, width + LANES), np.float32)
        for start in range(0, len(picked), DEPTH):
            some = picked[start : start + DEPTH]
            panels = aligned(width // WIDTH, len(some), WIDTH)
            _pack(self.values, some, self.shares, unit, centred, panels)
            multiply(centred.T, samples, panels, gram, True, True)
        _mirror(gram, n)
        return gram


def _unit(lengths: Floats) -> float:
    return lengths.mean() or 1.0


@lean
def _add_squares(voxels: Floats, picked: Ints, squares: Floats) -> None:
    for voxel in picked:
        for i in range(len(squares)):
            squares[i] += np.float64(voxels[voxel, i]) ** 2


@lean
def _pack(
    voxels: Floats, picked: Ints, shares: Floats, unit: float, centred: Floats, panels: Floats
) -> None:
    """Fill the rows of ``centred``, and the panels, with the picked voxels."""
    n = voxels.shape[1]
    for k in range(len(picked)):
        voxel, centre = voxels[picked[k]], 0.0
        for i in range(n):
            centre += shares[i] * voxel[i]
        for i in range(n):
            centred[k, i] = (voxel[i] - centre) * (1 / unit)
        for first in range(0, n, LANES):
            store(panels[first // WIDTH], k, first % WIDTH, load(centred, k, first))


@lean
def _mirror(gram: Floats, n: int) -> None:
    """Copy the tiles below the diagonal to their places above it."""
    for first in range(0, n, LANES):
        for row in range(first - first % WIDTH):
            for column in range(first, min(first + LANES, n)):
                gram[row, np.uint64(column)] = gram[np.uint64(column), row]
