"""Vectors of 16 float32 lanes, which LLVM lowers to whatever the CPU has.

Every sum has a fixed order, so the vector width of the CPU does not change a result.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import models, register_model

from snowball.engine.compiled.kernel import instruction
from snowball.engine.compiled.memory import Floats

LANES = 16
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LANE = ir.IntType(32)
_FLOATS = numba.types.CPointer(numba.float32)

# tanh as x·P(x²)/Q(x²): a minimax fit up to the clamp, where tanh is 1 to float32's precision.
_TANH_CLAMP = 7.6
_TANH_NUMERATOR = (1.60077334e-08, 2.23926462e-05, 0.00359999776, 0.134679573, 1.0)
_TANH_DENOMINATOR = (8.82014393e-07, 0.000345891421, 0.0262710143, 0.468012873, 1.0)


class Vector(numba.types.Type):
    """Sixteen floats, held in registers."""

    def __init__(self) -> None:
        super().__init__(name="float32x16")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LLVM_VECTOR)


_VECTOR = Vector()


def _constant(number: float) -> Vector:
    return ir.Constant(_LLVM_VECTOR, [ir.FloatType()(number)] * LANES)


def _shuffled(builder: Any, vector: Vector, lanes: list[int]) -> Vector:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LANE, len(lanes)), lanes))


def _multiply_add(builder: Any, a: Vector, b: Vector, c: Vector) -> Vector:
    kind = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v16f32")
    return builder.call(function, [a, b, c])


def _location(builder: Any, pointer: Floats, index: int) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), _LLVM_VECTOR.as_pointer())


@instruction(_VECTOR(_FLOATS, numba.int64))
def load(builder: Any, pointer: Floats, index: int) -> Vector:
    """The 16 floats from `pointer[index]` on."""
    return builder.load(_location(builder, pointer, index), align=4, typ=_LLVM_VECTOR)


@instruction(numba.void(_FLOATS, numba.int64, _VECTOR))
def store(builder: Any, pointer: Floats, index: int, vector: Vector) -> None:
    builder.store(vector, _location(builder, pointer, index), align=4)


@instruction(_VECTOR(numba.float32))
def splat(builder: Any, number: np.float32) -> Vector:
    """One number in every lane."""
    return _shuffled(builder, builder.insert_element(_constant(0), number, _LANE(0)), [0] * LANES)


@instruction(_VECTOR(_VECTOR, _VECTOR))
def add(builder: Any, a: Vector, b: Vector) -> Vector:
    return builder.fadd(a, b)


# a × b + c, with one rounding where the CPU has FMA.
multiply_add = instruction(_VECTOR(_VECTOR, _VECTOR, _VECTOR))(_multiply_add)


@instruction(_VECTOR(_VECTOR))
def clip(builder: Any, x: Vector) -> Vector:
    """Each lane, held from 0 to 1."""
    for comparison, bound in ((">", _constant(0)), ("<", _constant(1))):
        x = builder.select(builder.fcmp_ordered(comparison, x, bound), x, bound)
    return x


@instruction(numba.float32(_VECTOR))
def total(builder: Any, vector: Vector) -> np.float32:
    """The sum of the lanes, by halves."""
    for half in (8, 4, 2, 1):
        low, high = list(range(half)), list(range(half, 2 * half))
        vector = builder.fadd(_shuffled(builder, vector, low), _shuffled(builder, vector, high))
    return builder.extract_element(vector, _LANE(0))


@instruction(_VECTOR(_VECTOR))
def tanh(builder: Any, x: Vector) -> Vector:
    """Within 1e-6 of the true tanh everywhere."""
    for comparison, bound in ((">", _constant(_TANH_CLAMP)), ("<", _constant(-_TANH_CLAMP))):
        x = builder.select(builder.fcmp_ordered(comparison, x, bound), bound, x)
    square = builder.fmul(x, x)

    def polynomial(coefficients: tuple[float, ...]) -> Vector:
        result = _constant(coefficients[0])
        for coefficient in coefficients[1:]:
            result = _multiply_add(builder, result, square, _constant(coefficient))
        return result

    return builder.fdiv(builder.fmul(x, polynomial(_TANH_NUMERATOR)), polynomial(_TANH_DENOMINATOR))
