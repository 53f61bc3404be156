"""Many weighted products ``features.T @ diag(weights) @ features``, and their Cholesky factors.

Each is the weights times a matrix of the products of all pairs of features, so that together they
are one matrix product with no half wasted. Pair number p joins feature ``p % rank`` with feature
``p % (rank + 1)``. Both run in order, so that matrix can be made a panel at a time, in the cache.
"""

from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.algebra import factorise
from voxdecode.solvers.compiled.jit import LEAN, cached
from voxdecode.solvers.compiled.packed import NO, WIDTH, multiply
from voxdecode.solvers.compiled.simd import LANES, aligned, load, store


class Pairs(NamedTuple):
    cycles: Floats  # (2, sample, column): the features over and over, with each of the two periods
    cells: Ints  # (pair,): its place in `system`
    panel: Floats
    system: Floats  # LANES matrices, as `compiled.algebra` lays them out

    @classmethod
    def of(cls, features: Floats) -> "Pairs":
        n, rank = features.shape
        periods, order = np.array([[rank], [rank + 1]]), rank + rank % 2
        padded = np.pad(features, ((0, 0), (0, 1))).astype(np.float32)
        cycles = padded[:, np.arange(rank + WIDTH) % periods].swapaxes(0, 1)
        pairs = np.arange(-(-rank * (order // 2 + 1) // WIDTH) * WIDTH) % periods
        cells = pairs.max(axis=0) * (order + 1) + pairs.min(axis=0)
        system = aligned((order + 1) ** 2, LANES)
        return cls(np.ascontiguousarray(cycles), cells, aligned(1, n, WIDTH), system)


@cached(**LEAN)
def weigh(pairs: Pairs, weights: Floats, rows: Ints, products: Floats) -> None:
    """Set (panel, row, WIDTH) ``products`` for those rows of the (row, sample) weights."""
    (first, second), panel = (pairs.cycles[0], pairs.cycles[1]), pairs.panel[0]
    rank = first.shape[1] - WIDTH
    for number in range(len(products)):
        one, other = number * WIDTH % rank, number * WIDTH % (rank + 1)
        for i in range(len(panel)):
            for k in range(0, WIDTH, LANES):
                store(panel, i, k, load(first, i, one + k) * load(second, i, other + k))
        multiply(weights, rows, pairs.panel, products[number], NO, NO)


@cached(**LEAN)
def factorise_lanes(pairs: Pairs, products: Floats, first: int, ridges: Floats) -> None:
    """Factorise the products from row ``first`` on, each plus its ridge, into `system`."""
    system, rank = pairs.system, pairs.cycles.shape[2] - WIDTH
    order = rank + rank % 2
    for number in range(len(products)):
        for k in range(WIDTH):
            cell = pairs.cells[number * WIDTH + k]
            for lane in range(LANES):
                system[cell, lane] = products[number, first + lane, k]
    system[rank * (order + 1) :] = 0  # the pairs with no second feature, and an odd rank's last row
    for j in range(order):
        for lane in range(LANES):
            system[j * (order + 2), lane] += ridges[lane]
    factorise(system, order)
