"""Four float64 numbers that a kernel handles as one, with the vector instructions of whichever processor it runs on.

The compiler finds such instructions by itself in a long loop. These serve loops that are too short for that.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 4

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)
_PAIR = ir.VectorType(_INDEX, 2)
# These let a product and a sum become one instruction.
_FUSED = ("contract", "nsz")


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)


_lanes = _Lanes("lanes")
_instruction: Callable[[Callable[..., Any]], Any] = intrinsic


@_instruction
def filled(typing: Any, value: Any) -> Any:
    """`value` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], _INDEX(lane))
        return vector

    return _lanes(types.float64), emit


@_instruction
def load(typing: Any, values: Any, start: Any) -> Any:
    """``values[start : start + LANES]`` of a contiguous vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, values, *arguments), align=8)

    return (_lanes(values, types.intp), emit) if _is_vector(values, types.float64) else None


@_instruction
def store(typing: Any, values: Any, start: Any, lanes: Any) -> Any:
    """``values[start : start + LANES] = lanes`` of a contiguous vector. One of float32 rounds them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, values, *arguments[:2])
        builder.store(builder.fptrunc(arguments[2], _vector_of(context, values)), address, align=4)

    return (types.void(values, types.intp, _lanes), emit) if _is_vector(values, types.float64, types.float32) else None


@_instruction
def add_product(typing: Any, sums: Any, first: Any, second: Any) -> Any:
    """``sums + first * second``"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=_FUSED), flags=_FUSED)

    return _lanes(_lanes, _lanes, _lanes), emit


@_instruction
def gap(typing: Any, first: Any, second: Any) -> Any:
    """``abs(first - second)``"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        absolute = ir.FunctionType(_VECTOR, [_VECTOR])
        function = cgutils.get_or_insert_function(builder.module, absolute, f"llvm.fabs.v{LANES}f64")
        return builder.call(function, [builder.fsub(*arguments)])

    return _lanes(_lanes, _lanes), emit


@_instruction
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (vector,) = arguments
        low, high = (builder.shuffle_vector(vector, vector, _PAIR(half)) for half in ([0, 1], [2, 3]))
        pair = builder.fadd(low, high)
        return builder.fadd(builder.extract_element(pair, _INDEX(0)), builder.extract_element(pair, _INDEX(1)))

    return types.float64(_lanes), emit


def _is_vector(values: Any, *dtypes: Any) -> bool:
    return isinstance(values, types.Array) and values.dtype in dtypes and (values.ndim, values.layout) == (1, "C")


def _vector_of(context: Any, array_type: Any) -> Any:
    return ir.VectorType(context.get_value_type(array_type.dtype), LANES)


def _address(context: Any, builder: Any, array_type: Any, values: Any, start: Any) -> Any:
    array = context.make_array(array_type)(context, builder, values)
    if context.enable_boundscheck:
        for index in start, builder.add(start, start.type(LANES - 1)):
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(array.shape, 0))
    return builder.bitcast(builder.gep(array.data, [start]), _vector_of(context, array_type).as_pointer())
