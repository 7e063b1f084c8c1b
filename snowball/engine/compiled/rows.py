"""Rows of unsigned integers that wrap round, of any length, held in registers."""

from typing import Any, NamedTuple

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import models, register_model

from snowball.engine.compiled.integers import splat_lanes
from snowball.engine.compiled.kernel import instruction
from snowball.engine.compiled.memory import Address

REGISTER_BITS = 256
_WORD = numba.int64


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


def _load(builder: Any, kind: Row, address: Address) -> list[Any]:
    return [
        builder.load(pointer, align=1, typ=kind.register) for pointer in _pointers(builder, kind, address)
    ]


def row_instructions(bits: int, lanes: int) -> RowInstructions:
    """`lanes` must fill whole registers."""
    kind = Row(bits, lanes)

    @instruction(kind(_WORD))
    def load(builder: Any, address: Address) -> Row:
        return cgutils.pack_array(builder, _load(builder, kind, address))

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
        changes = [builder.sub(builder.xor(part, mask), mask) for part in _load(builder, kind, address)]
        return cgutils.pack_array(
            builder, list(map(builder.add, cgutils.unpack_tuple(builder, row), changes))
        )

    @instruction(numba.boolean(kind, _WORD))
    def any_above(builder: Any, row: Row, limits: Address) -> bool:
        flags = ir.IntType(kind.register.count)
        above = ir.Constant(ir.VectorType(ir.IntType(1), flags.width), None)
        for part, limit in zip(cgutils.unpack_tuple(builder, row), _load(builder, kind, limits), strict=True):
            above = builder.or_(above, builder.icmp_unsigned(">", part, limit))
        return builder.icmp_unsigned("!=", builder.bitcast(above, flags), flags(0))

    return RowInstructions(load, store, add_or_subtract, any_above)
