"""An n-tuple network: a table for each small pattern of places, with a weight for each way to fill it."""

import math
from typing import Any

import numpy as np

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, Floats, floats, words
from snowball.engine.compiled.vectors import LANES, Vector, add, load, store
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Gradient, Layout
from snowball.engine.evaluators.layers import weight_count
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, VALUE, Position, call_inputs
from snowball.errors import SettingError, unknown
from snowball.support.limits import MAX_WEIGHTS

# After the header come rows with a lane for each pattern, and a last one for material: the sums, where each
# table starts, and what each input adds to each index. Float32 holds such whole numbers exactly.
_INPUTS, _PATTERNS, _STRIDE, _LAST = range(4)
_SUMS = HEADER_FLOATS


@inline
def _add_inputs(data: Floats, at: int, stride: int, bits: int, sums: Vector) -> Vector:
    while bits:
        sums = add(sums, load(data, at + lowest_bit(bits) * stride))
        bits &= bits - 1
    return sums


@kernel(VALUE)
def _ntuple_value(position: Position, memory: Address) -> np.float32:
    header, data = words(memory), floats(memory)
    low, high = call_inputs(header[_INPUTS], (position,))
    stride, count = header[_STRIDE], header[_PATTERNS]
    for lane in range(_SUMS, _SUMS + stride, LANES):
        sums = _add_inputs(data, lane + 2 * stride, stride, low, load(data, lane + stride))
        store(data, lane, _add_inputs(data, lane + 66 * stride, stride, high, sums))
    value, last = data[_SUMS + count], header[_LAST]
    for pattern in range(count):
        index = np.int32(data[_SUMS + pattern])
        if index > last:  # two inputs of one place are on
            return np.float32(np.nan)
        value += data[index]
    return value


@kernel(BACKWARD)
def _backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    for pattern in range(words(memory)[_PATTERNS]):
        floats(gradient)[min(int(floats(memory)[_SUMS + pattern]), words(memory)[_LAST])] += factor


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
        count = len(self._sizes)
        rows = np.zeros((2 + MAX_INPUTS, (count // LANES + 1) * LANES), np.float32)
        tables = _SUMS + rows.size
        rows[1, :count] = tables + np.cumsum([0, *self._sizes[:-1]])
        rows[2:][: len(self.game.material), count] = self.game.material
        for lane, pattern in enumerate(self.game.patterns[self.patterns]):
            digit = 1
            for place in pattern:
                rows[2 + np.array(place), lane] = digit * np.arange(1, len(place) + 1)
                digit *= len(place) + 1
        header = [self.game.inputs.address, count, rows.shape[1], tables + self.size - 1]
        layout = Layout.blank(tables + self.size, tables + np.arange(self.size), header)
        layout.template[_SUMS:tables] = rows.ravel()
        return layout
