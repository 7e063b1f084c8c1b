"""Vectors of 16 float32 lanes, which LLVM lowers to whatever the CPU has.

Every sum has a fixed order, so the vector width of the CPU does not change a result.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import models, register_model

from snowball.engine.compiled.kernel import call_llvm, instruction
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
    """Numba's name for lanes that are held in registers, with their type in LLVM."""

    def __init__(self, name: str, llvm: Any) -> None:
        self.llvm = llvm
        super().__init__(name=name)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


VECTOR = Vector("float32x16", _LLVM_VECTOR)


def _constant(number: float) -> Vector:
    return ir.Constant(_LLVM_VECTOR, [ir.FloatType()(number)] * LANES)


def shuffled(builder: Any, vector: Vector, lanes: list[int]) -> Vector:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LANE, len(lanes)), lanes))


def _multiply_add(builder: Any, a: Vector, b: Vector, c: Vector) -> Vector:
    return call_llvm(builder, "fmuladd.v16f32", _LLVM_VECTOR, a, b, c)


def _maximum(builder: Any, a: Vector, b: Vector) -> Vector:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _by_halves(builder: Any, vector: Vector, combine: Callable[[Vector, Vector], Vector]) -> np.float32:
    """Combine one half of the lanes with the other, until one lane is left."""
    for half in (8, 4, 2, 1):
        low, high = (shuffled(builder, vector, list(range(start, start + half))) for start in (0, half))
        vector = combine(low, high)
    return builder.extract_element(vector, _LANE(0))


def _location(builder: Any, pointer: Floats, index: int) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), _LLVM_VECTOR.as_pointer())


def _load(builder: Any, pointer: Floats, index: int) -> Vector:
    """The 16 floats from `pointer[index]` on."""
    return builder.load(_location(builder, pointer, index), align=4, typ=_LLVM_VECTOR)


@instruction(numba.void(_FLOATS, numba.int64, VECTOR))
def store(builder: Any, pointer: Floats, index: int, vector: Vector) -> None:
    builder.store(vector, _location(builder, pointer, index), align=4)


def _splat(builder: Any, number: np.float32) -> Vector:
    return shuffled(builder, builder.insert_element(_constant(0), number, _LANE(0)), [0] * LANES)


load = instruction(VECTOR(_FLOATS, numba.int64))(_load)
splat = instruction(VECTOR(numba.float32))(_splat)  # one number in every lane
add = instruction(VECTOR(VECTOR, VECTOR))(lambda builder, a, b: builder.fadd(a, b))
multiply = instruction(VECTOR(VECTOR, VECTOR))(lambda builder, a, b: builder.fmul(a, b))
maximum = instruction(VECTOR(VECTOR, VECTOR))(_maximum)
# a × b + c, with one rounding where the CPU has FMA.
multiply_add = instruction(VECTOR(VECTOR, VECTOR, VECTOR))(_multiply_add)


@instruction(VECTOR(numba.float32, numba.float32))
def splat_halves(builder: Any, low: np.float32, high: np.float32) -> Vector:
    """One number in the first eight lanes, and the other in the rest."""
    lanes = ir.Constant(ir.VectorType(_LANE, LANES), [*range(8), *range(LANES, LANES + 8)])
    return builder.shuffle_vector(_splat(builder, low), _splat(builder, high), lanes)


@instruction(VECTOR(VECTOR))
def add_halves(builder: Any, vector: Vector) -> Vector:
    """The sum of the two halves, in both."""
    low, high = (shuffled(builder, vector, list(range(start, start + 8))) for start in (0, 8))
    return shuffled(builder, builder.fadd(low, high), [*range(8), *range(8)])


@instruction(VECTOR(VECTOR, numba.float32, numba.float32))
def clamp(builder: Any, x: Vector, low: np.float32, high: np.float32) -> Vector:
    for comparison, number in ((">", low), ("<", high)):
        bound = _splat(builder, number)
        x = builder.select(builder.fcmp_ordered(comparison, x, bound), x, bound)
    return x


@instruction(VECTOR(VECTOR))
def magnitude(builder: Any, x: Vector) -> Vector:
    return builder.select(builder.fcmp_ordered("<", x, _constant(0)), builder.fneg(x), x)


@instruction(numba.float32(VECTOR))
def largest(builder: Any, vector: Vector) -> np.float32:
    return _by_halves(builder, vector, lambda low, high: _maximum(builder, low, high))


@instruction(VECTOR(_FLOATS, numba.int64, VECTOR))
def dot_rows(builder: Any, pointer: Floats, index: Any, vector: Vector) -> Vector:
    """Lane i is the dot product of the vector with row i, of the 16 rows from `pointer[index]` on."""
    starts = (builder.add(index, index.type(LANES * row)) for row in range(LANES))
    rows = [builder.fmul(_load(builder, pointer, start), vector) for start in starts]
    # Two vectors of partial sums fold into one, so that no lane is wasted.
    for half in (8, 4, 2, 1):
        low = [lane for lane in range(2 * LANES) if not lane & half]
        lanes = [
            ir.Constant(ir.VectorType(_LANE, LANES), each) for each in (low, [lane + half for lane in low])
        ]
        pairs = zip(rows[::2], rows[1::2], strict=True)
        rows = [builder.fadd(*(builder.shuffle_vector(a, b, each) for each in lanes)) for a, b in pairs]
    return rows[0]


@instruction(VECTOR(VECTOR, VECTOR))
def where_unclipped(builder: Any, activations: Vector, slopes: Vector) -> Vector:
    """The slopes where an activation lies strictly between 0 and 1, and elsewhere 0."""
    above = builder.fcmp_ordered(">", activations, _constant(0))
    below = builder.fcmp_ordered("<", activations, _constant(1))
    return builder.select(builder.and_(above, below), slopes, _constant(0))


@instruction(numba.float32(VECTOR))
def total(builder: Any, vector: Vector) -> np.float32:
    return _by_halves(builder, vector, builder.fadd)


@instruction(VECTOR(VECTOR))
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
