"""The network in 16-bit integers, for the search.

An accumulator keeps the first layer's sums from one leaf to the next, and only the inputs that differ are
added or taken away. Integer sums are exact, so a value never depends on which positions came before.
"""

import numpy as np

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
from snowball.engine.compiled.memory import FLOAT_BYTES, WORD_BYTES, Address, floats, words
from snowball.engine.compiled.vectors import (
    LANES,
    add,
    clamp,
    largest,
    load,
    magnitude,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    total,
)
from snowball.engine.evaluators.base import LOAD
from snowball.engine.evaluators.incremental import changes_since
from snowball.engine.evaluators.nnue.layout import head_at, network_at, phase_of, row_at
from snowball.engine.game.position import VALUE, Position, call_inputs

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
