"""Whiten each column against a few of its neighbours (Vecchia 1988).

`earlier` is (column, width): each column's neighbours that come before it, then -1. A stencil is a
column with some of them, and is coded as the column's number followed by a bit for each.
"""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.jit import cached


@cached()
def stencils_inside(starts: Ints, columns: Ints, earlier: Ints) -> Ints:
    """Code each member of each CSR row with those of its earlier neighbours that the row holds."""
    width = earlier.shape[1]
    holder, codes = np.full(len(earlier) + 1, -1), np.empty(len(columns), np.int64)
    for row in range(len(starts) - 1):
        for place in range(starts[row], starts[row + 1]):
            holder[columns[place]] = row
        for place in range(starts[row], starts[row + 1]):
            code = columns[place] << width
            for bit in range(width):
                code |= (holder[earlier[columns[place], bit]] == row) << bit
            codes[place] = code
    return codes


@cached(fastmath=True, error_model="numpy")
def whiten(patterns: Floats, noise: Floats, chance: float, earlier: Ints, codes: Ints) -> Floats:
    """Return (stencil, pattern): what the stencil's neighbours leave unexplained, of unit noise.

    `patterns` is (column, pattern), in units of each column's noise. The rows of `noise` have a
    length of at most 1, and their products are correlations. These shrink by the share of their
    mean square that `chance` would give. Sorted `codes` are the quickest.
    """
    width, last = earlier.shape[1], -1
    white = np.zeros((len(codes), patterns.shape[1]), np.float32)
    members, chosen = np.empty(width + 1, np.int64), np.empty(width + 1, np.int64)
    correlations, system = np.zeros((width + 1, width + 1)), np.empty((width + 1, width + 1))
    weights = np.empty(width + 1)
    for stencil, code in enumerate(codes):
        if code >> width != last:
            last = members[width] = code >> width
            for bit in range(width):
                members[bit] = earlier[last, bit]
            _correlate(noise, members, correlations)
        size = 0
        for bit in range(width + 1):
            if bit == width or code >> bit & 1:
                chosen[size] = bit
                size += 1
        squares = 1e-30
        for i in range(size):
            for j in range(i):
                squares += correlations[chosen[i], chosen[j]] ** 2
        kept = max(1 - chance * size * (size - 1) / 2 / squares, 0)
        for i in range(size):
            for j in range(i):
                system[i, j] = kept * correlations[chosen[i], chosen[j]]
            system[i, i] = 1
        _last_residual(system, size, weights)
        for i in range(size):
            weight, column = np.float32(weights[i]), np.uint64(members[chosen[i]])
            for pattern in range(patterns.shape[1]):
                white[stencil, pattern] += weight * patterns[column, pattern]
    return white


@cached(fastmath=True, inline="always")
def _correlate(noise: Floats, members: Ints, correlations: Floats) -> None:
    for i in range(len(members)):
        for j in range(i):
            if members[i] >= 0 and members[j] >= 0:
                one, other, total = np.uint64(members[i]), np.uint64(members[j]), np.float32(0)
                for sample in range(noise.shape[1]):
                    total += noise[one, sample] * noise[other, sample]
                correlations[i, j] = total


@cached(fastmath=True, inline="always", error_model="numpy")
def _last_residual(system: Floats, size: int, weights: Floats) -> None:
    """Set the last row of the inverse Cholesky factor of a lower triangle, which is spoilt."""
    for k in range(size - 1):
        for i in range(size - 1, k, -1):
            ratio = system[i, k] / system[k, k]
            for j in range(k + 1, i + 1):
                system[i, j] -= ratio * system[j, k]
            system[i, k] = ratio
    weights[size - 1] = system[size - 1, size - 1] ** -0.5
    for k in range(size - 2, -1, -1):
        weights[k] = 0
        for i in range(k + 1, size):
            weights[k] -= system[i, k] * weights[i]
