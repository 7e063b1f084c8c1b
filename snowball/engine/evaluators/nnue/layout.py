"""Where an `nnue`'s numbers lie in its memory: as floats for learning, and as integers for play."""

import numpy as np

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import Address
from snowball.engine.compiled.vectors import LANES
from snowball.engine.evaluators.incremental import Accumulated
from snowball.engine.game.position import Position, call_phase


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
