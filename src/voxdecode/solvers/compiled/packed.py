"""float32 products with a matrix that is packed into panels, each a few vectors wide.

BLAS packs the matrix on every call, which costs as much as multiplying 20 rows by it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.jit import FEATURES, LEAN, cached
from voxdecode.solvers.compiled.simd import address, aligned, intrinsic, repeat

# A tile's running sums fill twelve registers, enough to keep the multipliers busy.
ROWS, WIDTH = 6, 32 if "+avx512f" in FEATURES else 16
NO = np.bool_(False)  # for kernels, where a literal would compile `multiply` a second time


class Packed:
    """A matrix for the right-hand side of many products."""

    def __init__(self, matrix: Floats):
        self.depth, width = matrix.shape
        padded = np.pad(matrix.astype(np.float32), ((0, 0), (0, -width % WIDTH)))
        self.panels = aligned(padded.shape[1] // WIDTH, self.depth, WIDTH)
        self.panels[:] = padded.reshape(self.depth, len(self.panels), WIDTH).swapaxes(0, 1)

    def after(self, left: Floats, rows: Ints) -> Floats:
        """Return ``left[rows] @ matrix``, padded with columns of zeros to whole panels."""
        if left.shape[1] != self.depth:
            raise ValueError(f"Rows of length {left.shape[1]} cannot multiply {self.depth} rows.")
        out = np.empty((len(rows), len(self.panels) * WIDTH), np.float32)
        multiply(left, rows, self.panels, out, False, False)
        return out


@cached(**LEAN)
def multiply(left: Floats, rows: Ints, panels: Floats, out: Floats, add: bool, lower: bool) -> None:
    """Set ``out`` to the product of ``left[rows]`` and the panels, or ``add`` it.

    With ``lower``, only the tiles on and below the diagonal are done.
    """
    for number in range(len(panels)):
        column = number * WIDTH
        for first in range(column if lower else 0, len(rows), ROWS):
            _tile(left, rows, panels[number], out, first, column, add)


@intrinsic
def _tile(
    _: Any, left: Any, rows: Any, panel: Any, out: Any, first: Any, column: Any, add: Any
) -> Any:
    """Do ROWS rows of one panel's product. A short last tile repeats its last row."""
    vector = ir.VectorType(ir.FloatType(), WIDTH)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, rows, panel, out = zip(signature.args[:4], arguments, strict=False)
        first, column, add = arguments[4:]

        def vector_at(*element: Any) -> Any:
            return builder.bitcast(address(context, builder, *element), vector.as_pointer())

        count, depth = (context.make_array(a)(context, builder, b).shape for a, b in (rows, panel))
        last = builder.sub(builder.extract_value(count, 0), first.type(1))
        places = [builder.add(first, first.type(k)) for k in range(ROWS)]
        places = [builder.select(builder.icmp_signed("<", k, last), k, last) for k in places]
        picked = [builder.load(address(context, builder, *rows, k)) for k in places]
        results = [vector_at(*out, k, column) for k in places]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in places]
        with builder.if_then(add):
            for total, result in zip(sums, results, strict=True):
                builder.store(builder.load(result, align=4), total)
        with cgutils.for_range(builder, builder.extract_value(depth, 0)) as loop:
            right = builder.load(vector_at(*panel, loop.index, first.type(0)), align=4)
            for total, row in zip(sums, picked, strict=True):
                factor = builder.load(address(context, builder, *left, row, loop.index))
                term = builder.fmul(repeat(builder, factor, WIDTH), right, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for total, result in zip(sums, results, strict=True):
            builder.store(builder.load(total), result, align=4)

    if {left.dtype, panel.dtype, out.dtype} != {types.float32}:
        raise TypeError("Packed products are float32.")
    return types.void(left, rows, panel, out, types.intp, types.intp, types.boolean), generate
