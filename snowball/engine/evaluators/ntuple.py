"""An n-tuple network: a table for each small pattern of places, with a weight for each way to fill it."""

import math
from typing import Any

import numpy as np

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.integers import add_int_row, any_above, load_ints, store_ints
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import CACHE_LINE, FLOAT_BYTES, INT_BYTES, Address, floats, ints, words
from snowball.engine.compiled.vectors import LANES
from snowball.engine.evaluators.base import Evaluator, Gradient, Layout, padded
from snowball.engine.evaluators.incremental import Accumulated, changes_since
from snowball.engine.evaluators.layers import weight_count
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, VALUE, Position, call_inputs
from snowball.errors import SettingError, unknown
from snowball.support.limits import MAX_WEIGHTS

_BLOCK = 3 * LANES
_LANES_BYTES = LANES * INT_BYTES


class _Tuples(Accumulated):
    """The start of the memory. A row has an int for each pattern, padded to whole blocks."""

    inputs: Address
    count: int  # of patterns, padded to fours
    row_bytes: int
    last: int  # the greatest index
    # These are in bytes from the start.
    rows: int  # for each input, what it adds to each index as it goes off, and as it comes on
    indices: int  # two sets: where each pattern's weight lies
    material: int  # for each input, its worth in `material_unit`s as it goes off, and as it comes on
    material_unit: np.float32
    balance: int  # in those units, for the latest set of indices
    other_balance: int


_TUPLES, _tuples_at = _Tuples.dtype(), _Tuples.view()


@kernel(VALUE)
def _ntuple_value(position: Position, memory: Address) -> np.float32:
    tuples, data = _tuples_at(memory, 0), floats(memory)
    low, high = call_inputs(tuples.inputs, (position,))

    # 1. Only the inputs that differ change the indices.
    latest = tuples.latest
    low_changes, high_changes = changes_since(tuples, low, high)
    if tuples.latest != latest:
        tuples.balance, tuples.other_balance = tuples.other_balance, tuples.balance
    stride, balance, is_past = tuples.row_bytes, 0, False
    indices = memory + tuples.indices + tuples.latest * stride
    for block in range(0, stride, _BLOCK * INT_BYTES):
        at, rows, balance = indices + block, memory + tuples.rows + block, tuples.balance
        a, b, c = load_ints(at), load_ints(at + _LANES_BYTES), load_ints(at + 2 * _LANES_BYTES)
        for first, bits, changed in ((0, low, low_changes), (64, high, high_changes)):
            while changed:
                index = lowest_bit(changed)
                changed &= changed - 1
                change = 2 * (first + index) + (bits >> index & 1)
                row, balance = rows + change * stride, balance + words(memory + tuples.material)[change]
                a, b = add_int_row(a, row), add_int_row(b, row + _LANES_BYTES)
                c = add_int_row(c, row + 2 * _LANES_BYTES)
        store_ints(at, a)
        store_ints(at + _LANES_BYTES, b)
        store_ints(at + 2 * _LANES_BYTES, c)
        is_past |= any_above(a, b, c, tuples.last)
    tuples.balance = balance
    if is_past:  # two inputs of one place are on
        return np.float32(np.nan)

    # 2. Four sums keep four additions in flight.
    places, first_sum = ints(indices), np.float32(balance) * tuples.material_unit
    second_sum = third_sum = fourth_sum = np.float32(0)
    for pattern in range(0, tuples.count, 4):
        first_sum += data[places[pattern]]
        second_sum += data[places[pattern + 1]]
        third_sum += data[places[pattern + 2]]
        fourth_sum += data[places[pattern + 3]]
    return (first_sum + second_sum) + (third_sum + fourth_sum)


@kernel(BACKWARD)
def _backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    tuples = _tuples_at(memory, 0)
    places = ints(memory + tuples.indices + tuples.latest * tuples.row_bytes)
    for pattern in range(tuples.count):
        floats(gradient)[min(places[pattern], tuples.last)] += factor


class NTuple(Evaluator):
    """Material, plus one weight from each pattern's table. The tables come in the game's order. In each, the
    first place is the least digit of the index, and is 0 when empty, or else 1 + its input's number."""

    kind = "n-tuple"
    value = _ntuple_value
    gradient = Gradient(_ntuple_value, _backward)
    costly = True

    def __init__(self, game: Game, patterns: str = "") -> None:
        super().__init__(game)
        self.patterns = patterns or next(iter(game.patterns))
        if self.patterns not in game.patterns:
            raise unknown(f"set of {game.name} patterns", patterns, game.patterns)
        shapes = {
            f"pattern{number}": tuple(len(place) + 1 for place in reversed(pattern))
            for number, pattern in enumerate(game.patterns[self.patterns])
        }
        self._sizes = [math.prod(shape) for shape in shapes.values()]
        self.shapes, self.size = shapes, weight_count(shapes)
        if self.size > MAX_WEIGHTS:
            raise SettingError(f"these patterns need {self.size:,} weights; the limit is {MAX_WEIGHTS:,}")

    def description(self) -> dict[str, Any]:
        return {"kind": self.kind, "patterns": self.patterns}

    def failure(self, position: Position, weights: np.ndarray) -> str:
        return "met two inputs that are on together in one place of a pattern"

    def lay_out(self) -> Layout:
        self.game._check_patterns(self.patterns)
        count, material = len(self._sizes), self.game.material
        lanes = padded(count, _BLOCK)
        rows = np.zeros((MAX_INPUTS, lanes), np.int32)
        for lane, pattern in enumerate(self.game.patterns[self.patterns]):
            digit = 1
            for place in pattern:
                rows[np.array(place), lane] += digit * np.arange(1, len(place) + 1)
                digit *= len(place) + 1
        # As integers, material's sums are exact whatever came before.
        unit = 2.0 ** (np.frexp(np.abs(material).max())[1] - 40)
        worths = np.pad(np.rint(material / unit).astype(np.int64), (0, MAX_INPUTS - len(material)))
        off_and_on = {"material": np.stack([-worths, worths], 1), "rows": np.stack([-rows, rows], 1)}

        sizes = {name: part.nbytes for name, part in off_and_on.items()} | {"indices": 2 * rows[0].nbytes}
        fields, at = {}, padded(_TUPLES.itemsize, CACHE_LINE)
        for name, size in sizes.items():
            fields[name], at = at, at + size
        # The lanes that no pattern uses point at a zero before the tables.
        zero = at // FLOAT_BYTES
        tables = zero + LANES
        starts = np.full(lanes, zero, np.int32)
        starts[:count] = tables + np.cumsum([0, *self._sizes[:-1]])
        layout = Layout.blank(tables + self.size, tables + np.arange(self.size))
        for name, part in (*off_and_on.items(), ("indices", np.tile(starts, 2))):
            layout.template.view(np.uint8)[fields[name] :][: part.nbytes] = part.ravel().view(np.uint8)
        fields |= {"inputs": self.game.inputs.address, "count": padded(count, 4), "row_bytes": rows[0].nbytes}
        layout.set_header(_TUPLES, fields | {"last": tables + self.size - 1, "material_unit": unit})
        return layout
