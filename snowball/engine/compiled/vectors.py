"""Vectors of 16 float32 lanes, which LLVM lowers to whatever the CPU has.

Every sum has a fixed order, so the vector width of the CPU does not change a result.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LANE = ir.IntType(32)
_FLOATS = numba.types.CPointer(numba.float32)

# tanh as x·P(x²)/Q(x²): a minimax fit up to the clamp, where tanh is 1 to float32's precision.
_TANH_CLAMP = 7.6
_TANH_NUMERATOR = (1.60077334e-08, 2.23926462e-05, 0.00359999776, 0.134679573, 1.0)
_TANH_DENOMINATOR = (8.82014393e-07, 0.000345891421, 0.0262710143, 0.468012873, 1.0)


class _VectorType(numba.types.Type):
    def __init__(self) -> None:
        super().__init__(name="float32x16")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LLVM_VECTOR)


_VECTOR = _VectorType()


def _constant(number: float) -> Any:
    return ir.Constant(_LLVM_VECTOR, [ir.FloatType()(number)] * LANES)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LANE, len(lanes)), lanes))


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v16f32"), [a, b, c]
    )


def _location(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), _LLVM_VECTOR.as_pointer())


@intrinsic
def load(typing: Any, pointer: Any, index: Any) -> Any:
    """The 16 floats from `pointer[index]` on."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_location(builder, *values), align=4, typ=_LLVM_VECTOR)

    return _VECTOR(_FLOATS, numba.int64), generate


@intrinsic
def store(typing: Any, pointer: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _location(builder, values[0], values[1]), align=4)
        return context.get_dummy_value()

    return numba.void(_FLOATS, numba.int64, _VECTOR), generate


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _shuffled(builder, builder.insert_element(_constant(0), values[0], _LANE(0)), [0] * LANES)

    return _VECTOR(numba.float32), generate


@intrinsic
def add(typing: Any, a: Any, b: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, _, values: builder.fadd(*values)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c, with one rounding where the CPU has FMA."""
    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), lambda context, builder, _, values: _multiply_add(
        builder, *values
    )


@intrinsic
def clip(typing: Any, vector: Any) -> Any:
    """Each lane, held from 0 to 1."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        x = values[0]
        for comparison, bound in ((">", _constant(0)), ("<", _constant(1))):
            x = builder.select(builder.fcmp_ordered(comparison, x, bound), x, bound)
        return x

    return _VECTOR(_VECTOR), generate


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, by halves."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        rest = values[0]
        for half in (8, 4, 2, 1):
            low, high = list(range(half)), list(range(half, 2 * half))
            rest = builder.fadd(_shuffled(builder, rest, low), _shuffled(builder, rest, high))
        return builder.extract_element(rest, _LANE(0))

    return numba.float32(_VECTOR), generate


@intrinsic
def tanh(typing: Any, vector: Any) -> Any:
    """Within 1e-6 of the true tanh everywhere."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        x = values[0]
        for comparison, bound in ((">", _constant(_TANH_CLAMP)), ("<", _constant(-_TANH_CLAMP))):
            x = builder.select(builder.fcmp_ordered(comparison, x, bound), bound, x)
        square = builder.fmul(x, x)

        def polynomial(coefficients: tuple[float, ...]) -> Any:
            result = _constant(coefficients[0])
            for coefficient in coefficients[1:]:
                result = _multiply_add(builder, result, square, _constant(coefficient))
            return result

        return builder.fdiv(builder.fmul(x, polynomial(_TANH_NUMERATOR)), polynomial(_TANH_DENOMINATOR))

    return _VECTOR(_VECTOR), generate
