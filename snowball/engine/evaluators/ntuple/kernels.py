"""The kernels of an n-tuple network. Each size of network has its own, with its lookups written out."""

import functools
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.integers import REGISTER_BITS, row_instructions
from snowball.engine.compiled.kernel import Kernel, inline, instruction, kernel
from snowball.engine.compiled.memory import Address, Record, floats, words
from snowball.engine.evaluators.base import LOAD, Accumulated, changes_since, padded
from snowball.engine.evaluators.ntuple.patterns import AHEAD, BEHIND, addition_at
from snowball.engine.game.position import BACKWARD, VALUE, Position, call_inputs, call_phase

LIMITS_ROW = BEHIND + 1
_SUMS = 4  # additions in flight


class Header(Record):
    """The start of the memory."""

    inputs: Address
    phase: Address
    phases: int
    tables: int  # where the first phase's start, in bytes from here
    phase_bytes: int
    additions: Address  # that make the folded tables
    addition_count: int
    worths: Address  # each input's material in `material_unit`s, as it goes off, and as it comes on
    material_unit: np.float32
    least_lead: int  # in those units


class Reader(Accumulated):
    """What one list of lookups keeps from leaf to leaf. A row has a lane for each lookup."""

    rows: Address  # what each input adds to each index, and then a row of the greatest indices
    indices: int  # two rows, in bytes from the memory's start
    balance: int  # of material, for the latest of them
    other_balance: int


HEADER, _header_at = Header.dtype(), Header.view()
READER, _reader_at = Reader.dtype(), Reader.view()


class Plan(NamedTuple):
    """All that a kernel knows of its network."""

    starts: tuple[int, ...]  # of each lookup's table
    signs: tuple[int, ...]
    bits: int  # of an index: the fewer, the less to add for each input that changes
    reader: int  # where its `Reader` lies, in bytes
    has_material: bool
    reads_lead: bool
    is_phased: bool

    @property
    def lanes(self) -> int:
        return padded(len(self.starts), REGISTER_BITS // self.bits)


@inline
def _tables_for(memory: Address, position: Position, is_phased: bool) -> int:
    header = _header_at(memory, 0)
    phase = min(max(call_phase(header.phase, (position,)), 0), header.phases - 1) if is_phased else 0
    return header.tables + phase * header.phase_bytes


def _entries(builder: Any, starts: tuple[int, ...], bits: int, tables: Address, indices: Address) -> Any:
    """A pointer to each lookup's weight."""
    word, index_type = ir.IntType(64), ir.IntType(bits)
    weights = builder.inttoptr(tables, ir.FloatType().as_pointer())
    lanes = builder.inttoptr(indices, index_type.as_pointer())
    for lane, start in enumerate(starts):
        # An atomic read comes from memory, where LLVM would pick each lane out of its register, slowly.
        index = builder.load_atomic(builder.gep(lanes, [word(lane)]), "unordered", bits // 8, typ=index_type)
        yield builder.gep(weights, [builder.add(builder.zext(index, word), word(start))])


@functools.cache
def value_kernel(plan: Plan) -> Kernel:
    starts, signs, bits, reader_offset, has_material, reads_lead, is_phased = plan
    load_row, store_row, add_row, any_above = row_instructions(bits, plan.lanes)
    row_bytes = plan.lanes * bits // 8
    keeps_balance = has_material or reads_lead

    @instruction(numba.float32(numba.float32, numba.int64, numba.int64))
    def add_weights(builder: Any, first: np.float32, tables: Address, indices: Address) -> np.float32:
        sums = [first, *[ir.FloatType()(-0.0)] * (_SUMS - 1)]
        for lane, entry in enumerate(_entries(builder, starts, bits, tables, indices)):
            add = builder.fadd if signs[lane] > 0 else builder.fsub
            sums[lane % _SUMS] = add(sums[lane % _SUMS], builder.load(entry, typ=ir.FloatType()))
        return builder.fadd(builder.fadd(*sums[:2]), builder.fadd(*sums[2:]))

    def ntuple_value(position: Position, memory: Address) -> np.float32:
        header, reader = _header_at(memory, 0), _reader_at(memory + reader_offset, 0)
        tables = memory + _tables_for(memory, position, is_phased)
        low, high = call_inputs(header.inputs, (position,))

        # 1. Only the inputs that differ change the indices.
        latest = reader.latest
        low_changes, high_changes = changes_since(reader, low, high)
        if keeps_balance and reader.latest != latest:
            reader.balance, reader.other_balance = reader.other_balance, reader.balance
        at, balance = memory + reader.indices + reader.latest * row_bytes, reader.balance
        indices = load_row(at)
        for first, inputs, changed in ((0, low, low_changes), (64, high, high_changes)):
            while changed:
                bit = lowest_bit(changed)
                changed &= changed - 1
                is_on = inputs >> bit & 1
                indices = add_row(indices, reader.rows + (first + bit) * row_bytes, is_on)
                if keeps_balance:
                    balance += words(header.worths)[2 * (first + bit) + is_on]
        if reads_lead:
            for lead, sign in ((AHEAD, 1), (BEHIND, -1)):
                is_on = int(sign * balance >= header.least_lead)
                if is_on != (sign * reader.balance >= header.least_lead):
                    indices = add_row(indices, reader.rows + lead * row_bytes, is_on)
        store_row(at, indices)
        reader.balance = balance
        if any_above(indices, reader.rows + LIMITS_ROW * row_bytes):  # two inputs of one place are on
            return np.float32(np.nan)

        # 2. Each index picks a weight.
        return add_weights(np.float32(balance if has_material else 0) * header.material_unit, tables, at)

    return Kernel(ntuple_value, VALUE)


@functools.cache
def backward_kernel(plan: Plan) -> Kernel:
    starts, signs, bits, reader_offset, _, _, is_phased = plan
    load_row, _, _, any_above = row_instructions(bits, plan.lanes)
    row_bytes = plan.lanes * bits // 8

    @instruction(numba.void(numba.float32, numba.int64, numba.int64))
    def add_to_each(builder: Any, factor: np.float32, tables: Address, indices: Address) -> None:
        for sign, entry in zip(signs, _entries(builder, starts, bits, tables, indices), strict=True):
            add = builder.fadd if sign > 0 else builder.fsub
            builder.store(add(builder.load(entry, typ=ir.FloatType()), factor), entry)

    def ntuple_backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
        reader = _reader_at(memory + reader_offset, 0)
        at = memory + reader.indices + reader.latest * row_bytes
        if not any_above(load_row(at), reader.rows + LIMITS_ROW * row_bytes):
            add_to_each(factor, gradient + _tables_for(memory, position, is_phased), at)

    return Kernel(ntuple_backward, BACKWARD)


@kernel(LOAD)
def fold_tables(memory: Address) -> None:
    header = _header_at(memory, 0)
    for phase in range(header.phases):
        entries = floats(memory + header.tables + phase * header.phase_bytes)
        for index in range(header.addition_count):
            addition = addition_at(header.additions, index)
            entries[addition.target] += addition.sign * entries[addition.source]
