"""A numba value of 16 float32 lanes, for loops that LLVM does not vectorise on its own.

LLVM maps it to whatever registers the CPU has. It takes ``+ - *``; the functions here work in
compiled code only, on C-ordered float32 matrices, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic  # callers do not pass the first argument

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)
_PLACE = (types.float32[:, ::1], types.intp, types.intp)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _on_values(signature: Any, emit: Callable[..., Any]) -> Any:
    """Type an intrinsic whose code is ``emit(builder, *arguments)``."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _on_element(signature: Any, emit: Callable[..., Any]) -> Any:
    """As `_on_values`, with one address in place of a leading matrix, row and column."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        matrix = context.make_array(_PLACE[0])(context, builder, arguments[0])
        address = cgutils.get_item_pointer(context, builder, _PLACE[0], matrix, arguments[1:3])
        return emit(builder, address, *arguments[3:])

    return signature, generate


def _wide(builder: Any, address: Any) -> Any:
    return builder.bitcast(address, _VECTOR.as_pointer())


def _repeat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES(None))


def _choose(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), yes, no)


def _reduce(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for gap in (8, 4, 2, 1):
        partners = _INDICES([lane ^ gap for lane in range(LANES)])
        vector = combine(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, ir.IntType(32)(0))


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return ``matrix[row, column:column + LANES]``."""
    return _on_element(_lanes(*_PLACE), lambda ll, at: ll.load(_wide(ll, at), align=4))


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Set ``matrix[row, column:column + LANES]``, and return what was stored."""

    def emit(builder: Any, address: Any, vector: Any) -> Any:
        builder.store(vector, _wide(builder, address), align=4)
        return vector

    return _on_element(_lanes(*_PLACE, _lanes), emit)


@intrinsic
def spread(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return ``matrix[row, column]`` in every lane."""
    return _on_element(_lanes(*_PLACE), lambda ll, at: _repeat(ll, ll.load(at)))


@intrinsic
def full(_: Any, number: Any) -> Any:
    """Return a number in every lane."""
    return _on_values(_lanes(types.float32), _repeat)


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
def argmax(_: Any, vector: Any, offsets: Any) -> Any:
    """Return the maximum over lanes, and the number of its first lane plus that lane's offset."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, offsets = arguments
        top = _reduce(builder, vector, lambda a, b: _choose(builder, a, b, a, b))
        hits = builder.fcmp_unordered("==", vector, _repeat(builder, top))
        bits = builder.zext(builder.bitcast(hits, ir.IntType(LANES)), ir.IntType(32))
        lane = builder.cttz(bits, ir.IntType(1)(1))
        offset = builder.fptosi(builder.extract_element(offsets, lane), lane.type)
        return context.make_tuple(builder, signature.return_type, [top, builder.add(lane, offset)])

    return types.Tuple([types.float32, types.uint32])(_lanes, _lanes), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Return the sum over lanes."""
    return _on_values(types.float32(_lanes), lambda ll, v: _reduce(ll, v, ll.fadd))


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
