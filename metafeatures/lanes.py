"""Numbers that a kernel handles as one, with the vector instructions of whichever processor it runs on.

The compiler finds such instructions by itself in a long, plain loop. These serve the other loops. Lanes hold four
float64 numbers, or eight of 32 bits. Those of floats have ``+``, ``-`` and ``*``.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES, NARROW_LANES = 4, 8

_FEATURES = vars(config)["CPU_FEATURES"]
CAN_TAKE = "+avx2" in (get_host_cpu_features() if _FEATURES is None else _FEATURES).split(",")

_INDEX = ir.IntType(32)
# These let a product and a sum become one instruction.
_FUSED = ("contract", "nsz")


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lanes({dtype})")
        self.dtype, self.count = dtype, LANES if dtype.bitwidth == 64 else NARROW_LANES


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager[lanes.dtype].get_value_type(), lanes.count))


_instruction: Callable[[Callable[..., Any]], Any] = intrinsic


@_instruction
def filled(typing: Any, value: Any) -> Any:
    """`value` in every lane."""
    lanes = _Lanes(value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(context.get_value_type(lanes), None)
        for lane in range(lanes.count):
            vector = builder.insert_element(vector, arguments[0], _INDEX(lane))
        return vector

    return lanes(value), emit


@_instruction
def load(typing: Any, values: Any, start: Any) -> Any:
    """The entries of a contiguous vector from `start` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, values, arguments, signature.return_type.count), align=4)

    return (_Lanes(values.dtype)(values, types.intp), emit) if _is_vector(values) else None


@_instruction
def store(typing: Any, values: Any, start: Any, lanes: Any) -> Any:
    """Overwrite the entries of a contiguous vector from `start` on. One of float32 rounds wider lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, vector = _address(context, builder, values, arguments, lanes.count), arguments[2]
        if values.dtype != lanes.dtype:
            vector = builder.fptrunc(vector, ir.VectorType(ir.FloatType(), lanes.count))
        builder.store(vector, address, align=4)

    return (types.void(values, types.intp, lanes), emit) if _is_vector(values) else None


@_instruction
def add_product(typing: Any, sums: Any, first: Any, second: Any) -> Any:
    """``sums + first * second``"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=_FUSED), flags=_FUSED)

    return sums(sums, sums, sums), emit


@_instruction
def gap(typing: Any, first: Any, second: Any) -> Any:
    """``abs(first - second)``"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        absolute = ir.FunctionType(arguments[0].type, [arguments[0].type])
        name = f"llvm.fabs.v{first.count}f{first.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, absolute, name), [builder.fsub(*arguments)])

    return first(first, first), emit


@_instruction
def maximum(typing: Any, first: Any, second: Any) -> Any:
    """The larger float of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _larger(builder, *arguments)

    return first(first, first), emit


@_instruction
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes' floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _folded(builder, arguments[0], ir.IRBuilder.fadd)

    return lanes.dtype(lanes), emit


@_instruction
def largest(typing: Any, lanes: Any) -> Any:
    """The largest of the lanes' floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _folded(builder, arguments[0], _larger)

    return lanes.dtype(lanes), emit


@_instruction
def take(typing: Any, lanes: Any, places: Any) -> Any:
    """``lanes[places]`` of eight integers, on a processor that `CAN_TAKE`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        permute = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
        return builder.call(cgutils.get_or_insert_function(builder.module, permute, "llvm.x86.avx2.permd"), arguments)

    return lanes(lanes, places), emit


@_instruction
def odd_bits(typing: Any, lanes: Any) -> Any:
    """An integer whose bit k tells whether lane k is odd."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_odd = builder.trunc(arguments[0], ir.VectorType(ir.IntType(1), lanes.count))
        return builder.zext(builder.bitcast(is_odd, ir.IntType(lanes.count)), ir.IntType(64))

    return types.int64(lanes), emit


def _define(operation: Callable[[Any, Any], Any], instruction: Callable[..., Any]) -> None:
    def result_type(first: Any, second: Any) -> Any:
        return first if isinstance(first, _Lanes) and first == second else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return instruction(builder, *arguments)

    type_callable(operation)(lambda typing: result_type)
    lower_builtin(operation, _Lanes, _Lanes)(emit)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _folded(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    """Combine a vector's two halves until one number is left."""
    while (half := vector.type.count // 2) > 1:
        halves = (ir.VectorType(_INDEX, half)(list(range(first, first + half))) for first in (0, half))
        vector = combine(builder, *(builder.shuffle_vector(vector, vector, places) for places in halves))
    return combine(builder, *(builder.extract_element(vector, _INDEX(lane)) for lane in (0, 1)))


def _is_vector(values: Any) -> bool:
    return isinstance(values, types.Array) and values.dtype.bitwidth >= 32 and (values.ndim, values.layout) == (1, "C")


def _address(context: Any, builder: Any, array_type: Any, arguments: Any, count: int) -> Any:
    array, start = context.make_array(array_type)(context, builder, arguments[0]), arguments[1]
    if context.enable_boundscheck:
        for index in start, builder.add(start, start.type(count - 1)):
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(array.shape, 0))
    vector = ir.VectorType(context.get_value_type(array_type.dtype), count)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())
