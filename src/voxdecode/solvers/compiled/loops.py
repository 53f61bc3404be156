"""Small float64 products for compiled code. numba's own would import scipy for its BLAS."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.jit import cached

compiled = cached(fastmath={"reassoc", "contract"}, error_model="numpy")


@compiled
def combine(factors: Floats, rows: Floats) -> Floats:
    """Return ``factors @ rows``."""
    out, whole = np.zeros(rows.shape[1]), len(rows) // 4 * 4
    for k in range(0, whole, 4):
        a, b, c, d = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
        for i in range(len(out)):
            out[i] += a * rows[k, i] + b * rows[k + 1, i] + c * rows[k + 2, i] + d * rows[k + 3, i]
    for k in range(whole, len(rows)):
        add(out, factors[k], rows[k])
    return out


@compiled
def dots(rows: Floats, vector: Floats) -> Floats:
    """Return ``rows @ vector``."""
    out = np.empty(len(rows))
    for k in range(len(rows)):
        out[k] = dot(rows[k], vector)
    return out


@compiled
def dot(a: Floats, b: Floats) -> float:
    """Return ``a @ b``."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def add(out: Floats, factor: float, vector: Floats) -> None:
    """Add ``factor * vector`` to ``out``."""
    for i in range(len(out)):
        out[i] += factor * vector[i]
