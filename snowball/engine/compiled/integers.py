"""Vectors and rows of integers, which LLVM lowers to whatever the CPU has. Their sums are exact."""

from typing import Any, NamedTuple

import numba
from llvmlite import ir
from numba.core import cgutils

from snowball.engine.compiled.kernel import call_llvm, instruction
from snowball.engine.compiled.memory import Address
from snowball.engine.compiled.vectors import LANES, VECTOR, Vector, shuffled

SHORTS = 128
SHORT_BYTES = 2
REGISTER_BITS = 256
_WORD, _INT = numba.int64, ir.IntType(32)
_SHORTS = Vector(f"int16x{SHORTS}", ir.VectorType(ir.IntType(16), SHORTS))
_INTS = Vector(f"int32x{LANES}", ir.VectorType(_INT, LANES))


def _load(builder: Any, kind: Any, address: Address) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=2, typ=kind)


def _store(builder: Any, address: Address, vector: Any) -> None:
    builder.store(vector, builder.inttoptr(address, vector.type.as_pointer()), align=2)


def splat_lanes(builder: Any, kind: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), builder.trunc(number, kind.element), _INT(0))
    return shuffled(builder, first, [0] * kind.count)


def _add_row(builder: Any, sums: Any, row: Address, sign: int) -> Any:
    """sums + sign × the row at this address."""
    change = builder.mul(_load(builder, sums.type, row), splat_lanes(builder, sums.type, sign))
    return builder.add(sums, change)


load_shorts = instruction(_SHORTS(_WORD))(lambda builder, address: _load(builder, _SHORTS.llvm, address))
store_shorts = instruction(numba.void(_WORD, _SHORTS))(_store)
add_short_row = instruction(_SHORTS(_SHORTS, _WORD, _WORD))(_add_row)


@instruction(_SHORTS(_SHORTS, _WORD))
def clip_shorts(builder: Any, shorts: Any, ceiling: int) -> Vector:
    """Each lane, held from 0 to the ceiling."""
    low, high = ir.Constant(shorts.type, None), splat_lanes(builder, shorts.type, ceiling)
    for comparison, bound in ((">", low), ("<", high)):
        shorts = builder.select(builder.icmp_signed(comparison, shorts, bound), shorts, bound)
    return shorts


@instruction(_INTS())
def no_ints(builder: Any) -> Vector:
    return ir.Constant(_INTS.llvm, None)


@instruction(_INTS(_INTS, _WORD, _WORD))
def add_pair_products(builder: Any, sums: Any, pair: Address, weights: Address) -> Vector:
    """Lane i gains pair[0] × weights[2i] + pair[1] × weights[2i + 1], all of them shorts. On x86 that is
    one `pmaddwd` a register."""
    shorts, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    pairs = builder.bitcast(splat_lanes(builder, sums.type, _load(builder, _INT, pair)), shorts)
    products = builder.mul(builder.sext(pairs, wide), builder.sext(_load(builder, shorts, weights), wide))
    even, odd = (shuffled(builder, products, list(range(start, 2 * LANES, 2))) for start in (0, 1))
    return builder.add(sums, builder.add(even, odd))


@instruction(VECTOR(_INTS))
def as_floats(builder: Any, ints: Any) -> Vector:
    return builder.sitofp(ints, VECTOR.llvm)


def _rounded(builder: Any, vector: Vector) -> Any:
    return builder.fptosi(call_llvm(builder, "rint.v16f32", vector.type, vector), _INTS.llvm)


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


class RowInstructions(NamedTuple):
    load: Any  # (address)
    store: Any  # (address, row)
    add_or_subtract: Any  # (row, address, 1 to add or 0 to subtract)
    any_above: Any  # (row, address of each lane's limit)


def row_instructions(bits: int, lanes: int) -> RowInstructions:
    """`lanes` must fill whole registers."""
    register = ir.VectorType(ir.IntType(bits), REGISTER_BITS // bits)
    # An array of vectors, as LLVM would split one vector of an odd length into scalars.
    kind = Vector(f"row{bits}x{lanes}", ir.ArrayType(register, count := lanes // register.count))

    def pointers(builder: Any, address: Address) -> list[Any]:
        first = builder.inttoptr(address, register.as_pointer())
        return [builder.gep(first, [ir.IntType(64)(number)]) for number in range(count)]

    def parts_at(builder: Any, address: Address) -> list[Any]:
        return [builder.load(pointer, align=1, typ=register) for pointer in pointers(builder, address)]

    @instruction(kind(_WORD))
    def load(builder: Any, address: Address) -> Vector:
        return cgutils.pack_array(builder, parts_at(builder, address))

    @instruction(numba.void(_WORD, kind))
    def store(builder: Any, address: Address, row: Vector) -> None:
        for pointer, part in zip(pointers(builder, address), cgutils.unpack_tuple(builder, row), strict=True):
            builder.store(part, pointer, align=1)

    @instruction(kind(kind, _WORD, _WORD))
    def add_or_subtract(builder: Any, row: Vector, address: Address, adds: int) -> Vector:
        # With every bit set in the mask, (x ^ mask) - mask is -x.
        mask = splat_lanes(builder, register, builder.sub(adds, ir.IntType(64)(1)))
        changes = [builder.sub(builder.xor(part, mask), mask) for part in parts_at(builder, address)]
        sums = list(map(builder.add, cgutils.unpack_tuple(builder, row), changes))
        return cgutils.pack_array(builder, sums)

    @instruction(numba.boolean(kind, _WORD))
    def any_above(builder: Any, row: Vector, limits: Address) -> bool:
        flags = ir.IntType(register.count)
        above = ir.Constant(ir.VectorType(ir.IntType(1), flags.width), None)
        for part, limit in zip(cgutils.unpack_tuple(builder, row), parts_at(builder, limits), strict=True):
            above = builder.or_(above, builder.icmp_unsigned(">", part, limit))
        return builder.icmp_unsigned("!=", builder.bitcast(above, flags), flags(0))

    return RowInstructions(load, store, add_or_subtract, any_above)
