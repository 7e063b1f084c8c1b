"""Chellapilla and Fogel's spatial network (Blondie24): 32-91-40-10-1."""

import numpy as np

from snowball.checkers.features import windows
from snowball.checkers.material import balance
from snowball.checkers.rules import pack
from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, floats
from snowball.engine.compiled.vectors import (
    add,
    add_halves,
    load,
    magnitude,
    multiply_add,
    splat,
    splat_halves,
    store,
    tanh,
    total,
)
from snowball.engine.evaluators.base import (
    LOAD,
    Evaluator,
    Layout,
    Shapes,
    SteppedWeight,
    affine,
    weight_count,
)
from snowball.engine.game.position import BOUNDS, VALUE, Position

KING_LOW, KING_START, KING_HIGH = 1.0, 2.0, 3.0

# Where each part starts in the kernel's memory. A layer is its biases, then a row for each input.
_FIRST = 0
# The second layer's rows come in pairs: 32 weights of each, then the last 8 of each.
_SECOND = _FIRST + 33 * 96
_THIRD = _SECOND + 48 + 46 * 80
_OUTPUT = _THIRD + 41 * 16
_OUTPUT_BIAS = _OUTPUT + 16
_KING = _OUTPUT_BIAS + 1
_PIECE_INPUTS = _KING + 1
_REACH = _PIECE_INPUTS + 4  # the most that the output's sum can be
_HIDDEN = _OUTPUT + 32
_END = _HIDDEN + 96


@kernel(LOAD)
def _load(memory: Address) -> None:
    data = floats(memory)
    king = min(max(data[_KING], np.float32(KING_LOW)), np.float32(KING_HIGH))
    data[_PIECE_INPUTS], data[_PIECE_INPUTS + 1] = np.float32(1), king
    data[_PIECE_INPUTS + 2], data[_PIECE_INPUTS + 3] = np.float32(-1), -king
    # A little over, as the kernels' tanh may round past 1.
    data[_REACH] = np.float32(1.001) * total(magnitude(load(data, _OUTPUT)))


@kernel(BOUNDS)
def _bounds(position: Position, memory: Address) -> tuple[np.float32, np.float32]:
    data = floats(memory)
    pieces = balance(position, data[_PIECE_INPUTS + 1])
    return -data[_REACH] + data[_OUTPUT_BIAS] + pieces, data[_REACH] + data[_OUTPUT_BIAS] + pieces


@kernel(VALUE)
def _spatial_value(position: Position, memory: Address) -> np.float32:
    data = floats(memory)
    foe, kings = pack(position.foe), pack(position.extra)

    a, b, c = load(data, _FIRST), load(data, _FIRST + 16), load(data, _FIRST + 32)
    d, e, f = load(data, _FIRST + 48), load(data, _FIRST + 64), load(data, _FIRST + 80)
    occupied = pack(position.own) | foe
    while occupied:
        square = lowest_bit(occupied)
        occupied &= occupied - 1
        x = splat(data[_PIECE_INPUTS + 2 * (foe >> square & 1) + (kings >> square & 1)])
        row = _FIRST + 96 * (square + 1)
        a = multiply_add(x, load(data, row), a)
        b = multiply_add(x, load(data, row + 16), b)
        c = multiply_add(x, load(data, row + 32), c)
        d = multiply_add(x, load(data, row + 48), d)
        e = multiply_add(x, load(data, row + 64), e)
        f = multiply_add(x, load(data, row + 80), f)
    store(data, _HIDDEN, tanh(a))
    store(data, _HIDDEN + 16, tanh(b))
    store(data, _HIDDEN + 32, tanh(c))
    store(data, _HIDDEN + 48, tanh(d))
    store(data, _HIDDEN + 64, tanh(e))
    store(data, _HIDDEN + 80, tanh(f))

    # Even and odd units have their own sums, to keep enough multiplications in flight.
    d = e = zero = splat(np.float32(0))
    a, b, c = load(data, _SECOND), load(data, _SECOND + 16), load(data, _SECOND + 32)
    for pair in range(46):
        even, odd, row = data[_HIDDEN + 2 * pair], data[_HIDDEN + 2 * pair + 1], _SECOND + 48 + 80 * pair
        a = multiply_add(splat(even), load(data, row), a)
        b = multiply_add(splat(even), load(data, row + 16), b)
        d = multiply_add(splat(odd), load(data, row + 32), d)
        e = multiply_add(splat(odd), load(data, row + 48), e)
        c = multiply_add(splat_halves(even, odd), load(data, row + 64), c)
    store(data, _HIDDEN, tanh(add(a, d)))
    store(data, _HIDDEN + 16, tanh(add(b, e)))
    store(data, _HIDDEN + 32, tanh(add_halves(c)))

    a, b, c, d = load(data, _THIRD), zero, zero, zero
    for unit in range(0, 40, 4):
        row = _THIRD + 16 * (unit + 1)
        a = multiply_add(splat(data[_HIDDEN + unit]), load(data, row), a)
        b = multiply_add(splat(data[_HIDDEN + unit + 1]), load(data, row + 16), b)
        c = multiply_add(splat(data[_HIDDEN + unit + 2]), load(data, row + 32), c)
        d = multiply_add(splat(data[_HIDDEN + unit + 3]), load(data, row + 48), d)
    output = multiply_add(tanh(add(add(a, b), add(c, d))), load(data, _OUTPUT), zero)
    # The papers' last tanh is left out: it changes no move, and in float32 it would tie large leads.
    return total(output) + data[_OUTPUT_BIAS] + balance(position, data[_PIECE_INPUTS + 1])


_WINDOWS = np.array([np.isin(range(32), window) for side in range(3, 9) for window in windows(side)])
_SHAPES: Shapes = {
    "windows.links": _WINDOWS,
    "windows.biases": (91,),
    **affine("hidden0", 91, 40),
    **affine("hidden1", 40, 10),
    **affine("output", 10, 1),
    "king": (),
}


class Spatial(Evaluator):
    """Weights, in order: the 854 window links (by window, then square) and 91 biases; 91 × 40 (a row for
    each input) and 40 biases; 40 × 10 and 10 biases; 10 output weights and a bias; the king's value."""

    kind = "spatial"
    value, load, bounds = _spatial_value, _load, _bounds
    shapes = _SHAPES
    size = weight_count(_SHAPES)
    costly = True
    stepped = (SteppedWeight(size - 1, 0.1, KING_LOW, KING_HIGH),)

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        return np.append(random.uniform(-0.2, 0.2, self.size - 1), KING_START).astype(np.float32)

    def lay_out(self) -> Layout:
        window, square = np.nonzero(_WINDOWS)
        places = [_FIRST + 96 * (square + 1) + window, _FIRST + np.arange(91)]
        (pair, odd), unit = np.divmod(np.arange(91)[:, None], 2), np.arange(40)
        in_pair = np.where(unit < 32, 32 * odd + unit, 32 + 8 * odd + unit)
        places += [(_SECOND + 48 + 80 * pair + in_pair).ravel(), _SECOND + unit]
        places += [(_THIRD + np.arange(10) + 16 * np.arange(1, 41)[:, None]).ravel(), _THIRD + np.arange(10)]
        places += [_OUTPUT + np.arange(10), np.array([_OUTPUT_BIAS, _KING])]
        return Layout.blank(_END, np.concatenate(places))
