"""The float32 Gram matrix of centred samples, with the centring done as they are packed."""

import numpy as np
from numba.core.codegen import get_host_cpu_features

from voxdecode.arrays import Floats
from voxdecode.solvers.jit import cached
from voxdecode.solvers.simd import LANES, full, load, spread, store

DEPTH = 128  # voxels at a time, so that they stay in the cache
ROWS = 8 if "+avx512f" in get_host_cpu_features() else 4  # running sums that the registers hold
compiled = cached(fastmath=True)


@compiled
def sample_norms(voxels: Floats) -> Floats:
    """Return the lengths of the columns of (voxel, sample) values."""
    squares = np.zeros(voxels.shape[1])
    for voxel in voxels:
        for i in range(len(squares)):
            squares[i] += np.float64(voxel[i]) ** 2
    return np.sqrt(squares)


@compiled
def centred_gram(voxels: Floats, unit: float) -> Floats:
    """Return the Gram matrix of (voxel, sample) values, centred and divided by ``unit``.

    It is padded with zeros, which a vector at its end may overrun.
    """
    n = voxels.shape[1]
    width = n + -n % LANES
    gram = np.zeros((width + 1, width), np.float32)
    spare = np.empty(width * DEPTH + LANES, np.float32)
    skip = -np.int64(spare.ctypes.data) % 64 // 4  # so that no vector straddles two cache lines
    panels = spare[skip : skip + width * DEPTH].reshape(-1, LANES)
    centred = np.zeros((1, width), np.float32)
    for start in range(0, len(voxels), DEPTH):
        depth = min(DEPTH, len(voxels) - start)
        for k in range(depth):
            voxel, total = voxels[start + k], 0.0
            for i in range(n):
                total += voxel[i]
            for i in range(n):
                centred[0, i] = (voxel[i] - total / n) * (1 / unit)
            for panel in range(width // LANES):
                store(panels, panel * depth + k, 0, load(centred, 0, panel * LANES))
        _add_lower_half(panels, depth, gram)
    for first in range(0, n, LANES):
        for row in range(first):
            for column in range(first, first + LANES):
                gram[row, column] = gram[column, row]
    return gram


@compiled
def _add_lower_half(panels: Floats, depth: int, gram: Floats) -> None:
    """Add the panels' products to the tiles on and below the diagonal."""
    for row in range(0, gram.shape[1], ROWS):
        left, lane = row // LANES * depth, row % LANES
        for column in range(0, row + 1, LANES):
            right = column // LANES * depth
            a = b = c = d = e = f = g = h = full(0.0)
            for k in range(depth):
                vector = load(panels, right + k, 0)
                a = a + spread(panels, left + k, lane) * vector
                b = b + spread(panels, left + k, lane + 1) * vector
                c = c + spread(panels, left + k, lane + 2) * vector
                d = d + spread(panels, left + k, lane + 3) * vector
                e = e + spread(panels, left + k, lane + 4) * vector
                f = f + spread(panels, left + k, lane + 5) * vector
                g = g + spread(panels, left + k, lane + 6) * vector
                h = h + spread(panels, left + k, lane + 7) * vector
            sums = a, b, c, d, e, f, g, h
            for at in range(ROWS):  # the compiler drops the sums that go unused
                store(gram, row + at, column, load(gram, row + at, column) + sums[at])
