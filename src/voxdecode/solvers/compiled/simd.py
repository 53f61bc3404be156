"""A numba value of 16 float32 lanes, for loops that LLVM does not vectorise on its own.

LLVM maps it to whatever registers the CPU has. It takes ``+ - *``; the intrinsics here work in
compiled code only, on C-ordered matrices of 32-bit values, and check no bounds.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from voxdecode.arrays import Floats

intrinsic: Any = extending.intrinsic  # callers do not pass the first argument

LANES = 16
MOST_UNROLLED = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_BITS = ir.VectorType(ir.IntType(32), LANES)
_PLACE = (types.intp, types.intp)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned(*shape: int) -> Floats:
    """Return float32 zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + size].reshape(shape)


def address(context: Any, builder: Any, kind: Any, array: Any, *indices: Any) -> Any:
    """Emit the pointer to one element of an array."""
    fields = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, fields, indices)


def repeat(builder: Any, number: Any, count: int = LANES) -> Any:
    """Emit a vector that holds one number in every lane."""
    first = builder.insert_element(
        ir.VectorType(number.type, count)(None), number, _BITS.element(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(_BITS.element, count)(None))


def _on_values(signature: Any, emit: Callable[..., Any]) -> Any:
    """Type an intrinsic whose code is ``emit(builder, *arguments)``."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _on_element(signature: Any, emit: Callable[..., Any]) -> Any:
    """As `_on_values`, with one address in place of a leading matrix, row and column."""
    kind = signature.args[0]
    if (kind.ndim, kind.layout, kind.dtype.bitwidth) != (2, "C", 32):
        raise TypeError(f"Lanes come from C-ordered matrices of 32-bit values, not from {kind}.")

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return emit(builder, address(context, builder, kind, *arguments[:3]), *arguments[3:])

    return signature, generate


def _wide(builder: Any, at: Any) -> Any:
    return builder.bitcast(at, _VECTOR.as_pointer())


def _choose(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), yes, no)


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return ``matrix[row, column:column + LANES]``."""
    return _on_element(_lanes(matrix, *_PLACE), lambda ll, at: ll.load(_wide(ll, at), align=4))


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Set ``matrix[row, column:column + LANES]``, and return what was stored."""

    def emit(builder: Any, at: Any, vector: Any) -> Any:
        builder.store(vector, _wide(builder, at), align=4)
        return vector

    return _on_element(_lanes(matrix, *_PLACE, _lanes), emit)


@intrinsic
def spread(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return ``matrix[row, column]`` in every lane."""
    return _on_element(_lanes(matrix, *_PLACE), lambda ll, at: repeat(ll, ll.load(at)))


@intrinsic
def full(_: Any, number: Any) -> Any:
    """Return a number in every lane."""
    return _on_values(_lanes(types.float32), repeat)


@intrinsic
def if_above(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """Return ``yes if a > b else no``, lane by lane."""
    return _on_values(_lanes(*[_lanes] * 4), _choose)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _on_values(_lanes(_lanes, _lanes), lambda ll, a, b: _choose(ll, a, b, a, b))


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _on_values(_lanes(_lanes, _lanes), lambda ll, a, b: _choose(ll, b, a, a, b))


@intrinsic
def if_set(_: Any, vector: Any, bit: Any, yes: Any, no: Any) -> Any:
    """Return ``yes if vector & bit else no``, lane by lane."""

    def emit(builder: Any, vector: Any, bit: Any, yes: Any, no: Any) -> Any:
        found = builder.and_(builder.bitcast(vector, _BITS), repeat(builder, bit))
        return builder.select(builder.icmp_unsigned("!=", found, _BITS(None)), yes, no)

    return _on_values(_lanes(_lanes, types.uint32, _lanes, _lanes), emit)


@intrinsic
def with_bits(_: Any, vector: Any, mask: Any, source: Any) -> Any:
    """Return the vector with the bits of ``mask`` taken from ``source``."""

    def emit(builder: Any, vector: Any, mask: Any, source: Any) -> Any:
        vector, source = builder.bitcast(vector, _BITS), builder.bitcast(source, _BITS)
        flips = builder.and_(builder.xor(vector, source), repeat(builder, mask))
        return builder.bitcast(builder.xor(vector, flips), _VECTOR)

    return _on_values(_lanes(_lanes, types.uint32, _lanes), emit)


@intrinsic
def row_maxima(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return the maxima of LANES rows, from ``row`` on, of a matrix that is LANES wide."""
    halves = [_BITS(list(range(first, 2 * LANES, 2))) for first in (0, 1)]

    def emit(builder: Any, at: Any) -> Any:
        places = [builder.gep(_wide(builder, at), [_BITS.element(k)]) for k in range(LANES)]
        rows = [builder.load(place, align=4) for place in places]
        while len(rows) > 1:  # two rows become one, each in half the lanes
            pairs = zip(rows[::2], rows[1::2], strict=True)
            split = [[builder.shuffle_vector(*pair, half) for half in halves] for pair in pairs]
            rows = [_choose(builder, even, odd, even, odd) for even, odd in split]
        return rows[0]

    return _on_element(_lanes(matrix, *_PLACE), emit)


@intrinsic
def unrolled(typing: Any, function: Any, vectors: Any, arguments: Any) -> Any:
    """Call an inlined ``function(vectors, *arguments)``, through a copy for each small count.

    The compiler unrolls a loop whose length it knows.
    """
    inner = function.get_call_type(typing, (types.intp, *arguments), {})

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        call, rest = context.get_function(function, inner), cgutils.unpack_tuple(builder, given[2])
        other, done = builder.append_basic_block(), builder.append_basic_block()
        switch, cases = builder.switch(given[1], other), [(given[1], other)]
        for count in map(given[1].type, range(1, MOST_UNROLLED + 1)):
            cases.append((count, builder.append_basic_block()))
            switch.add_case(*cases[-1])
        for count, block in cases:
            builder.position_at_end(block)
            call(builder, [count, *rest])
            builder.branch(done)
        builder.position_at_end(done)

    return types.void(function, types.intp, arguments), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _on_values(
            _lanes(_lanes, _lanes),
            lambda ll, a, b: getattr(ll, instruction)(a, b, flags=["contract"]),
        )

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
