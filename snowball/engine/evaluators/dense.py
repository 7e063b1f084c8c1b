"""A fully connected network on the game's inputs, added to a piece-square table."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

import numpy as np
from msgspec import Meta

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, Floats, floats, words
from snowball.engine.compiled.vectors import (
    LANES,
    Vector,
    add,
    load,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    tanh,
    total,
)
from snowball.engine.evaluators.base import (
    HEADER_FLOATS,
    Gradient,
    Layout,
    MaterialTerm,
    Shapes,
    affine,
    padded,
)
from snowball.engine.evaluators.layered import MAX_WIDTH, Layered, Window
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, VALUE, Position, call_inputs
from snowball.support.settings import between

MAX_LAYERS = 8
_Hidden = Annotated[
    tuple[Annotated[int, between(1, MAX_WIDTH)], ...],
    Meta(min_length=1, max_length=MAX_LAYERS),
    Meta(description=f"a list of 1 to {MAX_LAYERS} layer sizes from 1 to {MAX_WIDTH}, such as [32]"),
]
_Activations = Literal["tanh", "relu", "sigmoid"]
_Activation = Annotated[_Activations, Meta(description="tanh, relu or sigmoid")]
_TANH, _RELU, _SIGMOID = range(3)

# The header holds the address of `inputs`, where the activations start, their function, the number of hidden
# layers, and their padded widths.
_INPUTS, _ACTIVATIONS, _FUNCTION, _LAYERS, _WIDTHS = range(5)
# A layer is stored in blocks of 32 units: a row of biases, then a row for each input.
_BLOCK = 2 * LANES
_TABLE = HEADER_FLOATS
_FIRST_LAYER = _TABLE + MAX_INPUTS


@inline
def _activate(function: int, sums: Vector) -> Vector:
    if function == _TANH:
        return tanh(sums)
    if function == _RELU:
        return maximum(sums, splat(np.float32(0)))
    half = splat(np.float32(0.5))
    return multiply_add(tanh(multiply(sums, half)), half, half)


@inline
def _slope(function: int, active: np.float32) -> np.float32:
    """Of the function, where its value is `active`."""
    if function == _TANH:
        return np.float32(1) - active * active
    return np.float32(active > 0) if function == _RELU else active * (np.float32(1) - active)


@inline
def _sum_rows(
    data: Floats, rows: int, table: int, bits: int, left: Vector, right: Vector
) -> tuple[np.float32, Vector, Vector]:
    direct = np.float32(0)
    while bits:
        index = lowest_bit(bits)
        bits &= bits - 1
        direct += data[table + index]
        left = add(left, load(data, rows + index * _BLOCK))
        right = add(right, load(data, rows + index * _BLOCK + LANES))
    return direct, left, right


@kernel(VALUE)
def _dense_value(position: Position, memory: Address) -> np.float32:
    header, data = words(memory), floats(memory)
    low, high = call_inputs(header[_INPUTS], (position,))
    function, zero = header[_FUNCTION], splat(np.float32(0))
    at, current, width = _FIRST_LAYER, header[_ACTIVATIONS], header[_WIDTHS]
    direct = np.float32(0)
    for unit in range(0, width, _BLOCK):
        low_sum, a, b = _sum_rows(data, at + _BLOCK, _TABLE, low, load(data, at), load(data, at + LANES))
        high_sum, c, d = _sum_rows(data, at + 65 * _BLOCK, _TABLE + 64, high, zero, zero)
        direct = low_sum + high_sum
        store(data, current + unit, _activate(function, add(a, c)))
        store(data, current + unit + LANES, _activate(function, add(b, d)))
        at += (1 + MAX_INPUTS) * _BLOCK

    for layer in range(1, header[_LAYERS]):
        following = current + width
        for unit in range(0, header[_WIDTHS + layer], _BLOCK):
            # Even and odd inputs have their own sums, to keep four multiplications in flight.
            a, b, c, d = load(data, at), load(data, at + LANES), zero, zero
            at += _BLOCK
            for source in range(current, current + width, 2):
                even, odd = splat(data[source]), splat(data[source + 1])
                a = multiply_add(even, load(data, at), a)
                b = multiply_add(even, load(data, at + LANES), b)
                c = multiply_add(odd, load(data, at + 2 * LANES), c)
                d = multiply_add(odd, load(data, at + 3 * LANES), d)
                at += 2 * _BLOCK
            store(data, following + unit, _activate(function, add(a, c)))
            store(data, following + unit + LANES, _activate(function, add(b, d)))
        current, width = following, header[_WIDTHS + layer]

    output = zero
    for unit in range(0, width, LANES):
        output = multiply_add(load(data, current + unit), load(data, at + unit), output)
    return direct + data[at + width] + total(output)


@inline
def _add_block(slopes: Floats, at: int, data: Floats, deltas: int, factor: np.float32) -> None:
    for lane in (0, LANES):
        delta = load(data, deltas + lane)
        store(slopes, at + lane, multiply_add(splat(factor), delta, load(slopes, at + lane)))


@kernel(BACKWARD)
def _backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    """From the output back, each layer's activations give way to the slopes of its sums."""
    header, data, slopes = words(memory), floats(memory), floats(gradient)
    last, one = header[_LAYERS] - 1, np.float32(1)
    current, width = header[_ACTIVATIONS], header[_WIDTHS + last]
    for layer in range(last):
        current += header[_WIDTHS + layer]
    at = header[_ACTIVATIONS] - LANES - width
    slopes[at + width] += factor
    for unit in range(width):
        active = data[current + unit]
        slopes[at + unit] += factor * active
        data[current + unit] = factor * data[at + unit] * _slope(header[_FUNCTION], active)
    for layer in range(last, 0, -1):
        sources = header[_WIDTHS + layer - 1]
        at -= (1 + sources) * width
        for unit in range(0, width, _BLOCK):
            _add_block(slopes, at + unit * (1 + sources), data, current + unit, one)
        for source in range(sources):
            active, error = data[current - sources + source], splat(np.float32(0))
            for unit in range(0, width, _BLOCK):
                row = at + unit * (1 + sources) + (1 + source) * _BLOCK
                _add_block(slopes, row, data, current + unit, active)
                for lane in (0, LANES):
                    error = multiply_add(load(data, row + lane), load(data, current + unit + lane), error)
            data[current - sources + source] = total(error) * _slope(header[_FUNCTION], active)
        current, width = current - sources, sources
    for unit in range(0, width, _BLOCK):
        _add_block(slopes, _FIRST_LAYER + unit * (1 + MAX_INPUTS), data, current + unit, one)
    low, high = call_inputs(header[_INPUTS], (position,))
    for start, bits in ((0, low), (64, high)):
        while bits:
            index = start + lowest_bit(bits)
            bits &= bits - 1
            slopes[_TABLE + index] += factor
            for unit in range(0, width, _BLOCK):
                row = _FIRST_LAYER + unit * (1 + MAX_INPUTS) + (1 + index) * _BLOCK
                _add_block(slopes, row, data, current + unit, one)


class Dense(Layered):
    """Weights, in order: one for each input; for each hidden layer its matrix (a row for each input)
    and its biases; the output unit's weights and its bias."""

    kind = "dense"
    value = _dense_value
    gradient = Gradient(_dense_value, _backward)
    first_layer = "hidden0"

    def __init__(
        self,
        game: Game,
        hidden: _Hidden = (32,),
        activation: _Activation = "tanh",
        material: MaterialTerm = True,
        symmetric: bool = False,
        antisymmetric: bool = False,
        window: Window = 0,
    ) -> None:
        super().__init__(game, hidden, material, symmetric, antisymmetric, window)
        self.activation, self.second_layer = activation, "hidden1" if len(hidden) > 1 else "output"

    def shapes_for(self, inputs: int, hidden: Sequence[int]) -> Shapes:
        shapes: dict[str, Any] = {"table": (len(self.game.material),)}
        for number, (sources, units) in enumerate(itertools.pairwise([inputs, *hidden])):
            shapes |= affine(f"hidden{number}", sources, units)
        return shapes | affine("output", hidden[-1], 1)

    def description(self) -> dict[str, Any]:
        return super().description() | self.unusual({"activation": "tanh"})

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        """The output weights are zero, so a new network plays as `material` does."""
        parts = [np.zeros(len(self.game.material))]
        for layer, (inputs, units) in enumerate(itertools.pairwise([self.reads, *self.hidden])):
            # A quiet first layer learns better: what evolution adds is not drowned by the start.
            spread = inputs**-0.5 * (1 if layer else 0.3)
            parts += [random.normal(0, spread, inputs * units), np.zeros(units)]
        return np.concatenate([*parts, np.zeros(self.hidden[-1] + 1)]).astype(np.float32)

    def lay_out_copies(self) -> Layout:
        widths = [padded(width, _BLOCK) for width in self.widths]
        places, spare = [_TABLE + np.arange(len(self.game.material))], []
        at, layers = _FIRST_LAYER, itertools.pairwise([len(self.game.material), *self.widths])
        for (inputs, units), rows, width in zip(layers, [MAX_INPUTS, *widths], widths, strict=False):
            block, lane = np.divmod(np.arange(units), _BLOCK)
            biases = at + block * (1 + rows) * _BLOCK + lane
            places += [(biases + _BLOCK * np.arange(1, inputs + 1)[:, None]).ravel(), biases]
            block, lane = np.divmod(np.arange(units, width), _BLOCK)
            spare += list(at + block * (1 + rows) * _BLOCK + lane)
            at += (1 + rows) * width
        places += [at + np.arange(self.widths[-1]), np.array([at + widths[-1]])]
        activations = at + widths[-1] + LANES
        function = get_args(_Activations).index(self.activation)
        header = [self.game.inputs.address, activations, function, len(widths), *widths]
        layout = Layout.blank(activations + sum(widths), np.concatenate(places), header)
        layout.template[_TABLE:][: len(self.game.material)] = self.material * self.game.material
        # The units that pad a block must give 0, or learning would use them. A sigmoid needs a bias for that.
        layout.template[spare] = -100 * (function == _SIGMOID)
        return layout
