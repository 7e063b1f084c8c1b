"""The network in floats and from scratch, for learning, where the weights change between calls."""

import numpy as np

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, floats
from snowball.engine.compiled.vectors import (
    LANES,
    add,
    clamp,
    dot_rows,
    load,
    multiply,
    multiply_add,
    splat,
    store,
    total,
    where_unclipped,
)
from snowball.engine.evaluators.nnue.layout import head_at, network_at, phase_of, row_at
from snowball.engine.game.position import BACKWARD, VALUE, Position, call_inputs

_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel(VALUE)
def forward(position: Position, memory: Address) -> np.float32:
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
