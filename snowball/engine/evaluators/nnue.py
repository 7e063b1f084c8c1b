"""An efficiently updated network: a wide, sparse first layer, and a small head for each phase of the game.

An accumulator keeps the first layer's sums from one position to the next, and only the inputs that differ
are added or taken away. Its weights are rounded to a grid on which float32 sums are exact, so that a value
never depends on which positions came before.
"""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from snowball.engine.compiled.bits import lowest_bit, popcount
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, Floats, Words, floats, words
from snowball.engine.compiled.vectors import LANES, add, clip, load, multiply_add, splat, store, total
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Gradient, Layout
from snowball.engine.evaluators.layers import affine, weight_count
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, VALUE, Position, call_inputs, call_phase
from snowball.support.settings import between

MAX_WIDTH, MAX_HEAD = 1024, 64
_Hidden = Annotated[
    tuple[Annotated[int, between(1, MAX_WIDTH)], Annotated[int, between(1, MAX_HEAD)]],
    Meta(description=f"two sizes, of at most {MAX_WIDTH} and {MAX_HEAD}, such as [128, 16]"),
]
GRID, LARGEST = 4096, 16

# The header's words. `_ACTIVE` starts the two words of inputs behind each of the two accumulators.
_INPUTS, _PHASE, _WIDTH, _HEAD, _PHASES, _IS_READY, _LATEST, _ACTIVE = range(8)
# Then come rows of `width + LANES` floats, whose last lanes are each phase's piece-square term: the two
# accumulators, the clipped sums, the biases, and a row for each input. The heads follow.
_CLIPPED_ROW, _BIAS_ROW, _INPUT_ROWS = 2, 3, 4
_HEAD_SUMS = HEADER_FLOATS
_ROWS = _HEAD_SUMS + MAX_HEAD
_NEAR = 6


@inline
def _row(header: Words, row: int) -> int:
    return _ROWS + row * (header[_WIDTH] + LANES)


@inline
def _head_floats(width: int, head: int) -> int:
    """Blocks of 16 units, each with its biases, a row for each source and its output weights; then a bias."""
    return (width + 2) * head + LANES


@inline
def _head_of(header: Words, phase: int) -> int:
    return _row(header, _INPUT_ROWS + MAX_INPUTS) + phase * _head_floats(header[_WIDTH], header[_HEAD])


@inline
def _phase_of(header: Words, position: Position) -> int:
    return min(max(call_phase(header[_PHASE], (position,)), 0), header[_PHASES] - 1)


@inline
def _add_row(header: Words, target: Floats, at: int, source: Floats, row: int, factor: np.float32) -> None:
    factors = splat(factor)
    for lane in range(0, header[_WIDTH] + LANES, LANES):
        store(target, at + lane, multiply_add(factors, load(source, row + lane), load(target, at + lane)))


@inline
def _update_accumulator(header: Words, data: Floats, sums: int, first_input: int, old: int, new: int) -> None:
    changed = old ^ new
    while changed:
        index = lowest_bit(changed)
        changed &= changed - 1
        sign = np.float32(2 * (new >> index & 1) - 1)
        _add_row(header, data, sums, data, _row(header, _INPUT_ROWS + first_input + index), sign)


@inline
def _start_from_biases(header: Words, data: Floats, slot: int) -> None:
    for lane in range(0, header[_WIDTH] + LANES, LANES):
        store(data, _row(header, slot) + lane, load(data, _row(header, _BIAS_ROW) + lane))
    header[_ACTIVE + 2 * slot] = header[_ACTIVE + 2 * slot + 1] = 0


@inline
def _evaluate(header: Words, data: Floats, slot: int, position: Position, low: int, high: int) -> np.float32:
    sums, active_at, width = _row(header, slot), _ACTIVE + 2 * slot, header[_WIDTH]
    _update_accumulator(header, data, sums, 0, header[active_at], low)
    _update_accumulator(header, data, sums, 64, header[active_at + 1], high)
    header[active_at], header[active_at + 1] = low, high
    clipped, phase = _row(header, _CLIPPED_ROW), _phase_of(header, position)
    for lane in range(0, width, LANES):
        store(data, clipped + lane, clip(load(data, sums + lane)))
    at, output = _head_of(header, phase), splat(np.float32(0))
    for unit in range(0, header[_HEAD], LANES):
        a, b = load(data, at), splat(np.float32(0))
        c = d = b
        at += LANES
        for source in range(clipped, clipped + width, 4):
            a = multiply_add(splat(data[source]), load(data, at), a)
            b = multiply_add(splat(data[source + 1]), load(data, at + LANES), b)
            c = multiply_add(splat(data[source + 2]), load(data, at + 2 * LANES), c)
            d = multiply_add(splat(data[source + 3]), load(data, at + 3 * LANES), d)
            at += 4 * LANES
        units = clip(add(add(a, b), add(c, d)))
        store(data, _HEAD_SUMS + unit, units)
        output = multiply_add(units, load(data, at), output)
        at += LANES
    return data[sums + width + phase] + data[at] + total(output)


@kernel(VALUE)
def _nnue_value(position: Position, memory: Address) -> np.float32:
    header, data = words(memory), floats(memory)
    if not header[_IS_READY]:
        for at in range(_row(header, _BIAS_ROW), _head_of(header, 0)):
            bounded = min(max(data[at], np.float32(-LARGEST)), np.float32(LARGEST))
            data[at] = np.rint(bounded * np.float32(GRID)) * np.float32(1 / GRID)
        for slot in range(2):
            _start_from_biases(header, data, slot)
        header[_IS_READY] = 1
    low, high = call_inputs(header[_INPUTS], (position,))
    # Leaves come from both sides' points of view, which is why there are two accumulators.
    slot = header[_LATEST]
    if popcount(low ^ header[_ACTIVE + 2 * slot]) + popcount(high ^ header[_ACTIVE + 2 * slot + 1]) > _NEAR:
        slot = header[_LATEST] = 1 - slot
    return _evaluate(header, data, slot, position, low, high)


@kernel(VALUE)
def _forward(position: Position, memory: Address) -> np.float32:
    """From scratch and unrounded, as the weights change between calls."""
    header, data = words(memory), floats(memory)
    low, high = call_inputs(header[_INPUTS], (position,))
    _start_from_biases(header, data, 0)
    return _evaluate(header, data, 0, position, low, high)


@kernel(BACKWARD)
def _backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    header, data, slopes = words(memory), floats(memory), floats(gradient)
    width, phase = header[_WIDTH], _phase_of(header, position)
    # The second accumulator is free here, and holds the slope of each first-layer sum.
    clipped, errors, at = _row(header, _CLIPPED_ROW), _row(header, 1), _head_of(header, phase)
    for lane in range(0, width + LANES, LANES):
        store(data, errors + lane, splat(np.float32(0)))
    data[errors + width + phase] = factor
    for unit in range(_HEAD_SUMS, _HEAD_SUMS + header[_HEAD], LANES):
        outputs = at + (1 + width) * LANES
        for lane in range(LANES):
            active = data[unit + lane]
            slopes[outputs + lane] += factor * active
            data[unit + lane] = factor * data[outputs + lane] if 0 < active < 1 else np.float32(0)
        deltas = load(data, unit)
        store(slopes, at, add(load(slopes, at), deltas))
        for source in range(width):
            row, active = at + (1 + source) * LANES, data[clipped + source]
            store(slopes, row, multiply_add(splat(active), deltas, load(slopes, row)))
            error = total(multiply_add(load(data, row), deltas, splat(np.float32(0))))
            data[errors + source] += error * np.float32((active > 0) & (active < 1))
        at = outputs + LANES
    slopes[at] += factor
    _add_row(header, slopes, _row(header, _BIAS_ROW), data, errors, np.float32(1))
    for word in range(2):
        bits = header[_ACTIVE + word]
        while bits:
            row = _row(header, _INPUT_ROWS + 64 * word + lowest_bit(bits))
            bits &= bits - 1
            _add_row(header, slopes, row, data, errors, np.float32(1))


class Nnue(Evaluator):
    """Weights, in order: the first layer's matrix (a row for each input) and its biases; then for each phase,
    a weight for each input, the head's matrix and biases, and the output unit's weights and bias."""

    kind = "nnue"
    value = _nnue_value
    gradient = Gradient(_forward, _backward)
    costly = True

    def __init__(self, game: Game, hidden: _Hidden = (128, 16)) -> None:
        super().__init__(game)
        self.width, self.head = hidden
        inputs = len(game.material)
        shapes: dict[str, Any] = affine("accumulator", inputs, self.width)
        for phase in range(game.phases):
            shapes[f"phase{phase}.table"] = (inputs,)
            shapes |= affine(f"phase{phase}.hidden", self.width, self.head)
            shapes |= affine(f"phase{phase}.output", self.head, 1)
        self.shapes, self.size = shapes, weight_count(shapes)

    def description(self) -> dict[str, Any]:
        return {"kind": self.kind, "hidden": [self.width, self.head]}

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        """The output weights are zero, so a new network plays as `material` does."""
        inputs = len(self.game.material)
        parts = [random.normal(0, 0.08, inputs * self.width), np.full(self.width, 0.2)]
        # The phases start alike, so that values agree where they meet.
        matrix = random.normal(0, self.width**-0.5, self.width * self.head)
        head = [np.zeros(inputs), matrix, np.full(self.head, 0.4), np.zeros(self.head + 1)]
        parts += head * self.game.phases
        return np.concatenate(parts).astype(np.float32)

    def lay_out(self) -> Layout:
        width, head = (-(-size // LANES) * LANES for size in (self.width, self.head))
        header = [self.game.inputs.address, self.game.phase.address, width, head, self.game.phases]
        rows = np.array([_row(header, _INPUT_ROWS + index) for index in range(len(self.game.material))])
        places = [
            (rows[:, None] + np.arange(self.width)).ravel(),
            _row(header, _BIAS_ROW) + np.arange(self.width),
        ]
        block, lane = np.divmod(np.arange(self.head), LANES)
        for phase in range(self.game.phases):
            biases = _head_of(header, phase) + block * (width + 2) * LANES + lane
            matrix = biases + LANES * np.arange(1, self.width + 1)[:, None]
            last = np.array([_head_of(header, phase + 1) - LANES])
            places += [rows + width + phase, matrix.ravel(), biases, biases + (1 + width) * LANES, last]
        layout = Layout.blank(_head_of(header, self.game.phases), np.concatenate(places), header)
        layout.template[rows[:, None] + width + np.arange(self.game.phases)] = self.game.material[:, None]
        return layout
