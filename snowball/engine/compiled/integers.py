"""Vectors and rows of integers, which LLVM lowers to whatever the CPU has. Their sums are exact."""

from typing import Any, NamedTuple

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import models, register_model

from snowball.engine.compiled.kernel import instruction, llvm_type
from snowball.engine.compiled.memory import Address
from snowball.engine.compiled.vectors import LANES, VECTOR, Vector, shuffled

SHORTS = 128
SHORT_BYTES = 2
_WORD, _INT = numba.int64, ir.IntType(32)


class Integers(numba.types.Type):
    """So many lanes of so many bits, held in registers."""

    def __init__(self, bits: int, lanes: int) -> None:
        self.llvm = ir.VectorType(ir.IntType(bits), lanes)
        super().__init__(name=f"int{bits}x{lanes}")


@register_model(Integers)
class _IntegersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Integers) -> None:
        super().__init__(manager, kind, kind.llvm)


_SHORTS, _INTS = Integers(16, SHORTS), Integers(32, LANES)


def _load(builder: Any, kind: Any, address: Address) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=2, typ=kind)


def _store(builder: Any, address: Address, vector: Any) -> None:
    builder.store(vector, builder.inttoptr(address, vector.type.as_pointer()), align=2)


def splat_lanes(builder: Any, kind: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), builder.trunc(number, kind.element), _INT(0))
    return shuffled(builder, first, [0] * kind.count)


def _add_row(builder: Any, sums: Any, row: Address, sign: int) -> Any:
    """sums + sign × the row at this address."""
    return builder.add(
        sums, builder.mul(_load(builder, sums.type, row), splat_lanes(builder, sums.type, sign))
    )


load_shorts = instruction(_SHORTS(_WORD))(lambda builder, address: _load(builder, _SHORTS.llvm, address))
store_shorts = instruction(numba.void(_WORD, _SHORTS))(_store)
add_short_row = instruction(_SHORTS(_SHORTS, _WORD, _WORD))(_add_row)


@instruction(_SHORTS(_SHORTS, _WORD))
def clip_shorts(builder: Any, shorts: Any, ceiling: int) -> Integers:
    """Each lane, held from 0 to the ceiling."""
    for comparison, bound in (
        (">", ir.Constant(shorts.type, None)),
        ("<", splat_lanes(builder, shorts.type, ceiling)),
    ):
        shorts = builder.select(builder.icmp_signed(comparison, shorts, bound), shorts, bound)
    return shorts


@instruction(_INTS())
def no_ints(builder: Any) -> Integers:
    return ir.Constant(_INTS.llvm, None)


@instruction(_INTS(_INTS, _WORD, _WORD))
def add_pair_products(builder: Any, sums: Any, pair: Address, weights: Address) -> Integers:
    """Lane i gains pair[0] × weights[2i] + pair[1] × weights[2i + 1], all of them shorts. On x86 that is
    one `pmaddwd` a register."""
    shorts, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    pairs = builder.bitcast(splat_lanes(builder, sums.type, _load(builder, _INT, pair)), shorts)
    products = builder.mul(builder.sext(pairs, wide), builder.sext(_load(builder, shorts, weights), wide))
    even, odd = (shuffled(builder, products, list(range(start, 2 * LANES, 2))) for start in (0, 1))
    return builder.add(sums, builder.add(even, odd))


@instruction(VECTOR(_INTS))
def as_floats(builder: Any, ints: Any) -> Vector:
    return builder.sitofp(ints, llvm_type(VECTOR))


def _rounded(builder: Any, vector: Vector) -> Any:
    rint = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector.type, [vector.type]), "llvm.rint.v16f32"
    )
    return builder.fptosi(builder.call(rint, [vector]), _INTS.llvm)


@instruction(numba.void(_WORD, VECTOR))
def store_rounded(builder: Any, address: Address, vector: Vector) -> None:
    """As 16 shorts."""
    _store(builder, address, builder.trunc(_rounded(builder, vector), ir.VectorType(ir.IntType(16), LANES)))


@instruction(numba.void(_WORD, VECTOR, VECTOR))
def store_rounded_pairs(builder: Any, address: Address, even: Vector, odd: Vector) -> None:
    """As 32 shorts, taken from each in turn."""
    low = builder.and_(_rounded(builder, even), splat_lanes(builder, _INTS.llvm, _INT(0xFFFF)))
    high = builder.shl(_rounded(builder, odd), splat_lanes(builder, _INTS.llvm, _INT(16)))
    _store(builder, address, builder.or_(low, high))


REGISTER_BITS = 256


class Row(numba.types.Type):
    """An array of vectors, as LLVM would split one vector of an odd length into scalars."""

    def __init__(self, bits: int, lanes: int) -> None:
        self.register = ir.VectorType(ir.IntType(bits), REGISTER_BITS // bits)
        self.llvm = ir.ArrayType(self.register, lanes // self.register.count)
        super().__init__(name=f"row{bits}x{lanes}")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Row) -> None:
        super().__init__(manager, kind, kind.llvm)


class RowInstructions(NamedTuple):
    load: Any  # (address)
    store: Any  # (address, row)
    add_or_subtract: Any  # (row, address, 1 to add or 0 to subtract)
    any_above: Any  # (row, address of each lane's limit)


def _pointers(builder: Any, kind: Row, address: Address) -> list[Any]:
    first = builder.inttoptr(address, kind.register.as_pointer())
    return [builder.gep(first, [ir.IntType(64)(number)]) for number in range(kind.llvm.count)]


def _load_row(builder: Any, kind: Row, address: Address) -> list[Any]:
    return [
        builder.load(pointer, align=1, typ=kind.register) for pointer in _pointers(builder, kind, address)
    ]


def row_instructions(bits: int, lanes: int) -> RowInstructions:
    """`lanes` must fill whole registers."""
    kind = Row(bits, lanes)

    @instruction(kind(_WORD))
    def load(builder: Any, address: Address) -> Row:
        return cgutils.pack_array(builder, _load_row(builder, kind, address))

    @instruction(numba.void(_WORD, kind))
    def store(builder: Any, address: Address, row: Row) -> None:
        for pointer, part in zip(
            _pointers(builder, kind, address), cgutils.unpack_tuple(builder, row), strict=True
        ):
            builder.store(part, pointer, align=1)

    @instruction(kind(kind, _WORD, _WORD))
    def add_or_subtract(builder: Any, row: Row, address: Address, adds: int) -> Row:
        # With every bit set in the mask, (x ^ mask) - mask is -x.
        mask = splat_lanes(builder, kind.register, builder.sub(adds, ir.IntType(64)(1)))
        changes = [builder.sub(builder.xor(part, mask), mask) for part in _load_row(builder, kind, address)]
        return cgutils.pack_array(
            builder, list(map(builder.add, cgutils.unpack_tuple(builder, row), changes))
        )

    @instruction(numba.boolean(kind, _WORD))
    def any_above(builder: Any, row: Row, limits: Address) -> bool:
        flags = ir.IntType(kind.register.count)
        above = ir.Constant(ir.VectorType(ir.IntType(1), flags.width), None)
        for part, limit in zip(
            cgutils.unpack_tuple(builder, row), _load_row(builder, kind, limits), strict=True
        ):
            above = builder.or_(above, builder.icmp_unsigned(">", part, limit))
        return builder.icmp_unsigned("!=", builder.bitcast(above, flags), flags(0))

    return RowInstructions(load, store, add_or_subtract, any_above)
