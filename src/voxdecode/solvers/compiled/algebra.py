"""Products and Cholesky solves of LANES matrices at once.

A matrix is a (cell, lane) array, in which row i starts at cell ``i * stride``. Rows and columns
come in pairs, so that four sums stay in registers; zeros that fill up a pair change no result.
"""

from typing import Any

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.jit import LEAN, cached
from voxdecode.solvers.compiled.simd import LANES, full, load, store

ROWS = 4  # that are solved together
STRETCH = 32  # columns of a product that stay in the cache
kernel, inlined = cached(**LEAN), cached(forceinline=True, **LEAN)


@inlined
def get(matrix: Floats, cell: int) -> Any:
    # By column, since the compiler does not know that a row is LANES long, and would multiply.
    return load(matrix, 0, cell * LANES)


@inlined
def put(matrix: Floats, cell: int, vector: Any) -> Any:
    return store(matrix, 0, cell * LANES, vector)


@inlined
def add(matrix: Floats, cell: int, vector: Any) -> None:
    put(matrix, cell, get(matrix, cell) + vector)


@kernel
def clear(matrix: Floats, cells: int) -> None:
    for cell in range(cells):
        put(matrix, cell, full(0))


@inlined
def dots(a: Floats, i: int, b: Floats, j: int, stride: int, count: int) -> Any:
    """Multiply two rows of `a`, from cell i on, with two of `b`: (00, 01, 10, 11)."""
    s00 = s01 = s10 = s11 = full(0)
    for k in range(count):
        a0, a1 = get(a, i + k), get(a, i + stride + k)
        b0, b1 = get(b, j + k), get(b, j + stride + k)
        s00, s01, s10, s11 = s00 + a0 * b0, s01 + a0 * b1, s10 + a1 * b0, s11 + a1 * b1
    return s00, s01, s10, s11


@kernel
def add_products(
    out: Floats, order: int, x: Floats, width: int, first: int, stop: int, sign: float
) -> None:
    """Add ``sign * x[:, first:stop] @ x[:, first:stop].T`` to the lower triangle of `out`."""
    stride, factor = order + 1, full(sign)
    for start in range(first, stop, STRETCH):
        count = min(STRETCH, stop - start)
        for i in range(0, order, 2):
            for j in range(0, i + 1, 2):
                s00, s01, s10, s11 = dots(x, i * width + start, x, j * width + start, width, count)
                add(out, i * stride + j, factor * s00)
                add(out, i * stride + j + 1, factor * s01)
                add(out, (i + 1) * stride + j, factor * s10)
                add(out, (i + 1) * stride + j + 1, factor * s11)


@kernel
def factorise(system: Floats, order: int) -> None:
    """Replace a lower triangle by its Cholesky factor, with the diagonal inverted."""
    stride = order + 1
    for top in range(0, order, ROWS):
        bottom = min(top + ROWS, order)
        for j in range(0, bottom, 2):
            if j >= top:
                _diagonal_pair(system, j, stride)
            for i in range(max(top, j + 2), bottom, 2):
                _forward_pair(system, i * stride, system, j, stride)


@kernel
def whiten(factor: Floats, order: int, rows: Floats, count: int) -> None:
    """Apply the factor's inverse to some rows. Their products are then those under the matrix's."""
    stride = order + 1
    for top in range(0, count, ROWS):
        for j in range(0, order, 2):
            for i in range(top, min(top + ROWS, count), 2):
                _forward_pair(rows, i * stride, factor, j, stride)


@kernel
def solve(factor: Floats, order: int, rows: Floats) -> None:
    """Replace ROWS rows by their products with the inverse of the factorised matrix."""
    stride = order + 1
    whiten(factor, order, rows, np.int64(ROWS))
    for j in range(order - 2, -1, -2):
        upper, lower = j * stride, (j + 1) * stride
        for i in range(0, ROWS, 2):
            a, b = i * stride, (i + 1) * stride
            a0, a1 = _backward_pair(rows, a + j, factor, upper + j, lower + j)
            b0, b1 = _backward_pair(rows, b + j, factor, upper + j, lower + j)
            for k in range(j):
                f0, f1 = get(factor, upper + k), get(factor, lower + k)
                put(rows, a + k, get(rows, a + k) - a0 * f0 - a1 * f1)
                put(rows, b + k, get(rows, b + k) - b0 * f0 - b1 * f1)


@inlined
def _forward_pair(rows: Floats, at: int, factor: Floats, j: int, stride: int) -> None:
    """Substitute for columns j and j + 1 of the two rows from cell `at`."""
    s00, s01, s10, s11 = dots(rows, at, factor, j * stride, stride, j)
    corner, a, b = j * stride + j, at + j, at + stride + j
    first, link = get(factor, corner), get(factor, corner + stride)
    second = get(factor, corner + stride + 1)
    a0, b0 = put(rows, a, (get(rows, a) - s00) * first), put(rows, b, (get(rows, b) - s10) * first)
    put(rows, a + 1, (get(rows, a + 1) - s01 - a0 * link) * second)
    put(rows, b + 1, (get(rows, b + 1) - s11 - b0 * link) * second)


@inlined
def _backward_pair(rows: Floats, at: int, factor: Floats, upper: int, lower: int) -> Any:
    second = put(rows, at + 1, get(rows, at + 1) * get(factor, lower + 1))
    return put(rows, at, (get(rows, at) - second * get(factor, lower)) * get(factor, upper)), second


@inlined
def _diagonal_pair(system: Floats, j: int, stride: int) -> None:
    s00, _, s10, s11 = dots(system, j * stride, system, j * stride, stride, j)
    upper, lower = j * stride + j, (j + 1) * stride + j
    first = _inverse_root(system, upper, get(system, upper) - s00)
    link = put(system, lower, (get(system, lower) - s10) * first)
    _inverse_root(system, lower + 1, get(system, lower + 1) - s11 - link * link)


@inlined
def _inverse_root(matrix: Floats, cell: int, vector: Any) -> Any:
    put(matrix, cell, vector)
    for lane in range(LANES):
        matrix[cell, lane] = np.float32(1) / np.sqrt(matrix[cell, lane])
    return get(matrix, cell)
