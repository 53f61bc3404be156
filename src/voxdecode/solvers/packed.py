"""Products of a few float32 rows with one matrix that is used many times.

BLAS rearranges the matrix on every call, which costs as much as multiplying 20 rows by it. Here
it is rearranged once, into panels that are one vector wide.
"""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.jit import cached
from voxdecode.solvers.simd import LANES, full, load, spread, store

ROWS = 6  # as many running sums as the registers of an AVX2 core hold


class Packed:
    """A matrix for the right-hand side of ``rows @ matrix``."""

    __array_ufunc__ = None  # makes numpy hand ``@`` over to `__rmatmul__`

    def __init__(self, matrix: Floats):
        self.depth, self.width = matrix.shape
        padded = np.pad(matrix.astype(np.float32), ((0, 0), (0, -self.width % LANES)))
        panels = padded.reshape(self.depth, padded.shape[1] // LANES, LANES).swapaxes(0, 1)
        self.panels = np.ascontiguousarray(panels)

    def __rmatmul__(self, rows: Floats) -> Floats:
        if rows.shape[1] != self.depth:
            raise ValueError(f"Rows of length {rows.shape[1]} cannot multiply {self.depth} rows.")
        return _multiply(rows, self.panels, self.width)


@cached(fastmath=True)
def _multiply(rows: Floats, panels: Floats, width: int) -> Floats:
    last = len(rows) - 1
    out = np.empty((len(rows), len(panels) * LANES), np.float32)
    for number in range(len(panels)):
        panel, column = panels[number], number * LANES
        for first in range(0, len(rows), ROWS):
            # A short last group repeats its last row.
            a, b, c = first, min(first + 1, last), min(first + 2, last)
            d, e, f = min(first + 3, last), min(first + 4, last), min(first + 5, last)
            sum_a = sum_b = sum_c = sum_d = sum_e = sum_f = full(0.0)
            for k in range(len(panel)):
                vector = load(panel, k, 0)
                sum_a = sum_a + spread(rows, a, k) * vector
                sum_b = sum_b + spread(rows, b, k) * vector
                sum_c = sum_c + spread(rows, c, k) * vector
                sum_d = sum_d + spread(rows, d, k) * vector
                sum_e = sum_e + spread(rows, e, k) * vector
                sum_f = sum_f + spread(rows, f, k) * vector
            for row, total in (
                (a, sum_a),
                (b, sum_b),
                (c, sum_c),
                (d, sum_d),
                (e, sum_e),
                (f, sum_f),
            ):
                store(out, row, column, total)
    return out[:, :width].copy()
