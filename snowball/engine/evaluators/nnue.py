"""The `nnue` evaluator, which plays in 16-bit integers and learns in floats.

An accumulator keeps the first layer's sums from one leaf to the next, and only the inputs that differ are
added or taken away. Integer sums are exact, so a value never depends on which positions came before.

In order: the network's memory, the kernels that play, the kernels that learn, and the `Nnue` class.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.integers import (
    SHORT_BYTES,
    SHORTS,
    add_pair_products,
    add_short_row,
    as_floats,
    clip_shorts,
    load_shorts,
    no_ints,
    store_rounded,
    store_rounded_pairs,
    store_shorts,
)
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import CACHE_LINE, FLOAT_BYTES, WORD_BYTES, Address, floats, words
from snowball.engine.compiled.vectors import (
    LANES,
    add,
    clamp,
    dot_rows,
    largest,
    load,
    magnitude,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    total,
    where_unclipped,
)
from snowball.engine.evaluators.base import (
    LOAD,
    Accumulated,
    Gradient,
    Layout,
    MaterialTerm,
    Shapes,
    affine,
    changes_since,
    padded,
)
from snowball.engine.evaluators.layered import MAX_WIDTH, Layered, Window
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, VALUE, Position, call_inputs, call_phase
from snowball.support.settings import between


class Network(Accumulated):
    """The start of the memory. Places are counted from there, in floats unless they say otherwise."""

    inputs: Address
    phase: Address
    phases: int
    input_count: int
    width: int  # padded, as is the next
    head: int
    # Rows of `width + LANES` floats, whose last lanes are each phase's piece-square term: the biases, then
    # a row for each input.
    rows: int
    # For each phase, blocks of 16 units: their biases, a row for each source, and their output weights.
    # Then the output's bias.
    heads: int
    activations: int  # a row for the first layer's, then the head's
    errors: int  # a row
    # These are in bytes. An integer row is `width` shorts, then the piece-square terms as floats.
    short_rows: int
    short_heads: int  # as `heads`, with only the sources' rows, in pairs
    accumulators: int  # two integer rows
    clipped: int
    one: int  # what 1 is in the accumulator's units
    unit: np.float32  # what one of the head's integer sums is worth


NETWORK, network_at = Network.dtype(), Network.view()


@inline
def row_at(network: Network, row: int) -> int:
    """Row 0 is the biases."""
    return network.rows + row * (network.width + LANES)


@inline
def head_at(network: Network, phase: int) -> int:
    return network.heads + phase * ((network.width + 2) * network.head + LANES)


@inline
def phase_of(network: Network, position: Position) -> int:
    return min(max(call_phase(network.phase, (position,)), 0), network.phases - 1)


# Piece-square terms are whole steps, and few enough of them that float sums of all 128 are exact.
_FINEST_STEP, _MOST_STEPS = np.float32(2**-12), np.float32(2**16)
# Rounding may add a half for each term of a sum, so these leave room below 2¹⁵ and 2³¹.
_SHORT_ROOM, _INT_ROOM = 32_600, 2**30
_PAIR_BYTES, _PAIRS_ROW_BYTES = 2 * SHORT_BYTES, 2 * LANES * SHORT_BYTES
_ZERO, _ONE = np.float32(0), np.float32(1)
_LARGEST = np.float32(16)  # that a first-layer weight can be in play


@inline
def short_row_bytes(width: int) -> int:
    return width * SHORT_BYTES + LANES * FLOAT_BYTES


@kernel(LOAD)
def quantise(memory: Address) -> None:
    """Round the float weights to integers, on the finest scales at which no sum can overflow."""
    network, data, zero = network_at(memory, 0), floats(memory), splat(_ZERO)
    width, rows, stride = network.width, 1 + network.input_count, short_row_bytes(network.width)

    # The accumulator's scale must keep any sum of rows a short.
    widest = _ONE
    for lane in range(0, width, LANES):
        rise, fall = zero, zero
        for row in range(rows):
            weights = load(data, row_at(network, row) + lane)
            rise = add(rise, clamp(weights, _ZERO, _LARGEST))
            fall = add(fall, clamp(weights, -_LARGEST, _ZERO))
        widest = max(widest, largest(rise), largest(magnitude(fall)))
    network.one = int(np.float32(_SHORT_ROOM) / widest)
    for row in range(rows):
        source, target = row_at(network, row), memory + network.short_rows + row * stride
        for lane in range(0, width, LANES):
            weights = clamp(load(data, source + lane), -_LARGEST, _LARGEST)
            store_rounded(target + lane * SHORT_BYTES, multiply(weights, splat(np.float32(network.one))))

    # The piece-square terms include the game's material, which may be on any scale.
    step = _FINEST_STEP
    for row in range(rows):
        while largest(magnitude(load(data, row_at(network, row) + width))) > _MOST_STEPS * step:
            step += step
    for row in range(rows):
        terms = floats(memory + network.short_rows + row * stride + width * SHORT_BYTES)
        for phase in range(network.phases):
            terms[phase] = np.rint(data[row_at(network, row) + width + phase] / step) * step

    # The head's scale must keep each weight a short, and each unit's sum an int.
    blocks, block_floats, scale = network.head // LANES, (width + 2) * LANES, np.float32(1 << 20)
    for number in range(network.phases * blocks):
        first = head_at(network, number // blocks) + number % blocks * block_floats + LANES
        sizes, top = zero, zero
        for at in range(first, first + width * LANES, LANES):
            size = magnitude(load(data, at))
            sizes, top = add(sizes, size), maximum(top, size)
        scale = min(
            scale,
            np.float32(_SHORT_ROOM) / largest(top),
            np.float32(_INT_ROOM / network.one) / largest(sizes),
        )
    network.unit, target = _ONE / (scale * np.float32(network.one)), memory + network.short_heads
    for number in range(network.phases * blocks):
        first = head_at(network, number // blocks) + number % blocks * block_floats + LANES
        for at in range(first, first + width * LANES, 2 * LANES):
            even, odd = multiply(load(data, at), splat(scale)), multiply(load(data, at + LANES), splat(scale))
            store_rounded_pairs(target, even, odd)
            target += _PAIRS_ROW_BYTES

    # Both accumulators start as the biases, with no input on.
    biases, accumulators = words(memory + network.short_rows), words(memory + network.accumulators)
    count = stride // WORD_BYTES
    for at in range(count):
        accumulators[at] = accumulators[count + at] = biases[at]


@kernel(VALUE)
def nnue_value(position: Position, memory: Address) -> np.float32:
    """The value in play, from the rounded weights."""
    network, data = network_at(memory, 0), floats(memory)
    low, high = call_inputs(network.inputs, (position,))
    phase, width, stride = phase_of(network, position), network.width, short_row_bytes(network.width)

    # 1. Add the rows of the inputs that came on, and take away those that went off.
    low_changes, high_changes = changes_since(network, low, high)
    accumulator = memory + network.accumulators + network.latest * stride
    rows, clipped = memory + network.short_rows + stride, memory + network.clipped
    terms_at = width * SHORT_BYTES
    terms = load(floats(accumulator + terms_at), 0)
    for block in range(0, terms_at, SHORTS * SHORT_BYTES):
        sums, terms = load_shorts(accumulator + block), load(floats(accumulator + terms_at), 0)
        for first_row, bits, changed in ((rows, low, low_changes), (rows + 64 * stride, high, high_changes)):
            while changed:
                index = lowest_bit(changed)
                changed &= changed - 1
                row, sign = first_row + index * stride, 2 * (bits >> index & 1) - 1
                sums = add_short_row(sums, row + block, sign)
                terms = multiply_add(splat(np.float32(sign)), load(floats(row + terms_at), 0), terms)
        store_shorts(accumulator + block, sums)
        store_shorts(clipped + block, clip_shorts(sums, network.one))
    store(floats(accumulator + terms_at), 0, terms)

    # 2. The phase's head takes the clipped sums two at a time.
    at, output = head_at(network, phase), splat(_ZERO)
    weights = memory + network.short_heads + phase * width * network.head * SHORT_BYTES
    for _ in range(0, network.head, LANES):
        products = no_ints()
        for block in range(clipped, clipped + terms_at, 16 * _PAIR_BYTES):
            for pair in range(16):
                products = add_pair_products(
                    products, block + pair * _PAIR_BYTES, weights + pair * _PAIRS_ROW_BYTES
                )
            weights += 16 * _PAIRS_ROW_BYTES
        units = clamp(multiply_add(as_floats(products), splat(network.unit), load(data, at)), _ZERO, _ONE)
        at += (width + 2) * LANES
        output = multiply_add(units, load(data, at - LANES), output)
    return floats(accumulator + terms_at)[phase] + data[at] + total(output)


@kernel(VALUE)
def forward(position: Position, memory: Address) -> np.float32:
    """The value in learning, from the float weights. It leaves its activations for `backward`."""
    network, data = network_at(memory, 0), floats(memory)
    # Kept for `backward`. Learning has a memory of its own, where no accumulator is in use.
    network.low, network.high = call_inputs(network.inputs, (position,))
    width, phase, first = network.width, phase_of(network, position), network.activations
    term = _ZERO
    for lane in range(0, width, 4 * LANES):
        at = row_at(network, 0) + lane
        a, b = load(data, at), load(data, at + LANES)
        c, d = load(data, at + 2 * LANES), load(data, at + 3 * LANES)
        term = _ZERO
        for first_row, bits in ((1, network.low), (65, network.high)):
            while bits:
                row = row_at(network, first_row + lowest_bit(bits))
                bits &= bits - 1
                at, term = row + lane, term + data[row + width + phase]
                a, b = add(a, load(data, at)), add(b, load(data, at + LANES))
                c, d = add(c, load(data, at + 2 * LANES)), add(d, load(data, at + 3 * LANES))
        for number, sums in enumerate((a, b, c, d)):
            store(data, first + lane + number * LANES, clamp(sums, _ZERO, _ONE))

    at, output = head_at(network, phase), splat(_ZERO)
    for unit in range(0, network.head, LANES):
        # Four sums keep four multiplications in flight.
        a, b = load(data, at), splat(_ZERO)
        c = d = b
        at += LANES
        for source in range(first, first + width, 4):
            a = multiply_add(splat(data[source]), load(data, at), a)
            b = multiply_add(splat(data[source + 1]), load(data, at + LANES), b)
            c = multiply_add(splat(data[source + 2]), load(data, at + 2 * LANES), c)
            d = multiply_add(splat(data[source + 3]), load(data, at + 3 * LANES), d)
            at += 4 * LANES
        units = clamp(add(add(a, b), add(c, d)), _ZERO, _ONE)
        store(data, first + width + unit, units)
        output = multiply_add(units, load(data, at), output)
        at += LANES
    return term + data[at] + total(output)


@kernel(BACKWARD)
def backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    network, data, slopes = network_at(memory, 0), floats(memory), floats(gradient)
    width, phase = network.width, phase_of(network, position)
    first, errors = network.activations, network.errors
    for lane in range(0, width, LANES):
        store(data, errors + lane, splat(_ZERO))

    at = head_at(network, phase)
    for unit in range(0, network.head, LANES):
        outputs, units = at + (1 + width) * LANES, load(data, first + width + unit)
        store(slopes, outputs, add(load(slopes, outputs), multiply(splat(factor), units)))
        deltas = where_unclipped(units, multiply(splat(factor), load(data, outputs)))
        store(slopes, at, add(load(slopes, at), deltas))
        for source in range(width):
            row = at + (1 + source) * LANES
            store(slopes, row, multiply_add(splat(data[first + source]), deltas, load(slopes, row)))
        for lane in range(0, width, LANES):
            passed = where_unclipped(
                load(data, first + lane), dot_rows(data, at + (1 + lane) * LANES, deltas)
            )
            store(data, errors + lane, add(load(data, errors + lane), passed))
        at = outputs + LANES
    slopes[at] += factor

    # Row 0 is the biases, which are always on.
    for first_row, bits in ((0, 1), (1, network.low), (65, network.high)):
        while bits:
            row = row_at(network, first_row + lowest_bit(bits))
            bits &= bits - 1
            slopes[row + width + phase] += factor if first_row else _ZERO
            for block in range(0, width, 4 * LANES):
                for lane in range(block, block + 4 * LANES, LANES):
                    store(slopes, row + lane, add(load(slopes, row + lane), load(data, errors + lane)))


MAX_HEAD = 64
_Hidden = Annotated[
    tuple[Annotated[int, between(1, MAX_WIDTH)], Annotated[int, between(1, MAX_HEAD)]],
    Meta(description=f"two sizes, of at most {MAX_WIDTH} and {MAX_HEAD}, such as [128, 16]"),
]


class Nnue(Layered):
    """Weights, in order: the first layer's matrix (a row for each input) and its biases; then for each phase,
    a weight for each input, the head's matrix and biases, and the output unit's weights and bias."""

    kind = "nnue"
    value, load = nnue_value, quantise
    gradient = Gradient(forward, backward)
    first_layer, second_layer = "accumulator", "hidden"

    def __init__(
        self,
        game: Game,
        hidden: _Hidden = (128, 16),
        material: MaterialTerm = True,
        symmetric: bool = False,
        antisymmetric: bool = False,
        window: Window = 0,
    ) -> None:
        super().__init__(game, hidden, material, symmetric, antisymmetric, window)

    def shapes_for(self, inputs: int, hidden: Sequence[int]) -> Shapes:
        width, head = hidden
        shapes: dict[str, Any] = affine("accumulator", inputs, width)
        for phase in range(self.game.phases):
            shapes[f"phase{phase}.table"] = (len(self.game.material),)
            shapes |= affine(f"phase{phase}.hidden", width, head)
            shapes |= affine(f"phase{phase}.output", head, 1)
        return shapes

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        """The output weights are zero, so a new network plays as `material` does."""
        width, head = self.hidden
        parts = [random.normal(0, 0.08, self.reads * width), np.full(width, 0.2)]
        # The phases start alike, so that values agree where they meet.
        matrix = random.normal(0, width**-0.5, width * head)
        # A unit's copies add up their biases, which would hold the head's units off or on for good.
        biases = 0.4 - 0.2 * (self.copies**0.5 - 1) * matrix.reshape(width, head).sum(axis=0)
        phase = [np.zeros(len(self.game.material)), matrix, biases, np.zeros(head + 1)]
        return np.concatenate(parts + phase * self.game.phases).astype(np.float32)

    def _header(self) -> tuple[Any, int]:
        """The `Network`'s fields, and the floats that it takes in all."""
        game, width, head = self.game, padded(self.widths[0], SHORTS), padded(self.widths[1], LANES)
        network: Any = SimpleNamespace(
            inputs=game.inputs.address, phase=game.phase.address, phases=game.phases
        )
        network.input_count, network.width, network.head = len(game.material), width, head
        network.rows = padded(NETWORK.itemsize, CACHE_LINE) // FLOAT_BYTES
        network.heads = row_at(network, 1 + MAX_INPUTS)
        network.activations = head_at(network, game.phases)
        network.errors = network.activations + width + head
        network.short_rows = (network.errors + width) * FLOAT_BYTES
        network.short_heads = network.short_rows + (1 + MAX_INPUTS) * short_row_bytes(width)
        network.accumulators = network.short_heads + game.phases * width * head * SHORT_BYTES
        network.clipped = network.accumulators + 2 * short_row_bytes(width)
        return network, (network.clipped + width * SHORT_BYTES) // FLOAT_BYTES

    def lay_out_copies(self) -> Layout:
        network, size = self._header()
        width, phases, (units, head) = network.width, self.game.phases, self.widths
        rows = row_at(network, 1) + (width + LANES) * np.arange(network.input_count)
        places = [(rows[:, None] + np.arange(units)).ravel(), row_at(network, 0) + np.arange(units)]
        block, lane = np.divmod(np.arange(head), LANES)
        for phase in range(phases):
            biases = head_at(network, phase) + block * (width + 2) * LANES + lane
            matrix = biases + LANES * np.arange(1, units + 1)[:, None]
            last = np.array([head_at(network, phase + 1) - LANES])
            places += [rows + width + phase, matrix.ravel(), biases, biases + (1 + width) * LANES, last]
        layout = Layout.blank(size, np.concatenate(places))
        layout.set_header(NETWORK, vars(network))
        layout.template[rows[:, None] + width + np.arange(phases)] = (
            self.material * self.game.material[:, None]
        )
        return layout
