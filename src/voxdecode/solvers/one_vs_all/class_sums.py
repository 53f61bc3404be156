"""The product of one-hot classes and a matrix, without its zeros."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.jit import LEAN, cached

STRETCH = 256  # columns that stay in the cache for all labellings


def class_sums(classes: Ints, count: int, matrix: Floats) -> Floats:
    """Return (labelling, class, column) for (labelling, row) classes and a (row, column) matrix."""
    order = classes.argsort(axis=1, kind="stable")
    sums = np.zeros((len(classes), count, matrix.shape[1]), matrix.dtype)
    _add(np.take_along_axis(classes, order, 1), order, np.ascontiguousarray(matrix), sums)
    return sums


@cached(**LEAN)
def _add(classes: Ints, order: Ints, matrix: Floats, sums: Floats) -> None:
    for first in range(0, matrix.shape[1], STRETCH):
        for labelling, rows in enumerate(order):
            at, own = 0, classes[labelling]
            while at < len(rows):
                total, a = (
                    sums[labelling, own[at], first : first + STRETCH],
                    matrix[rows[at], first:],
                )
                if at + 3 < len(rows) and own[at + 3] == own[at]:  # a quarter of the stores
                    b, c = matrix[rows[at + 1], first:], matrix[rows[at + 2], first:]
                    d, at = matrix[rows[at + 3], first:], at + 4
                    for k in range(len(total)):
                        total[k] += a[k] + b[k] + c[k] + d[k]
                else:
                    at += 1
                    for k in range(len(total)):
                        total[k] += a[k]
