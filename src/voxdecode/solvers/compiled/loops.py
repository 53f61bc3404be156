"""Small products for compiled code. numba's own would import scipy for its BLAS."""

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.jit import LEAN, cached

compiled = cached(fastmath={"reassoc", "contract"}, **LEAN)


@compiled
def add_rows(out: Floats, scale: float, factors: Floats, rows: Floats) -> None:
    """Add ``scale * factors @ rows`` to ``out``, for as many rows as there are factors."""
    whole = len(factors) // 4 * 4
    for k in range(0, whole, 4):
        a, b = scale * factors[k], scale * factors[k + 1]
        c, d = scale * factors[k + 2], scale * factors[k + 3]
        for i in range(len(out)):
            out[i] += a * rows[k, i] + b * rows[k + 1, i] + c * rows[k + 2, i] + d * rows[k + 3, i]
    for k in range(whole, len(factors)):
        add(out, scale * factors[k], rows[k])


@compiled
def dots(out: Floats, rows: Floats, vector: Floats) -> None:
    """Set ``out`` to ``rows @ vector``, for as many rows as it has places."""
    whole = len(out) // 4 * 4
    for k in range(0, whole, 4):
        a = b = c = d = 0.0
        for i in range(len(vector)):
            a += rows[k, i] * vector[i]
            b += rows[k + 1, i] * vector[i]
            c += rows[k + 2, i] * vector[i]
            d += rows[k + 3, i] * vector[i]
        out[k], out[k + 1], out[k + 2], out[k + 3] = a, b, c, d
    for k in range(whole, len(out)):
        out[k] = dot(rows[k], vector)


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


@compiled
def put(out: Floats, factor: float, vector: Floats) -> None:
    """Set ``out`` to ``factor * vector``."""
    for i in range(len(out)):
        out[i] = factor * vector[i]
