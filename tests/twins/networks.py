"""The evaluators in float64 NumPy with the true tanh, written from their documented weight orders."""

import itertools
from collections.abc import Sequence

import numpy as np

from tests.twins.checkers import CELLS, Pieces


class _Reader:
    """Hands out a weight vector from the front."""

    def __init__(self, weights: np.ndarray) -> None:
        self.rest = np.asarray(weights, np.float64)

    def take(self, *shape: int) -> np.ndarray:
        taken, self.rest = np.split(self.rest, [np.prod(shape, dtype=int)])
        return taken.reshape(shape)

    def layer(self, x: np.ndarray, units: int) -> np.ndarray:
        return x @ self.take(len(x), units) + self.take(units)


def material(worth: np.ndarray, inputs: np.ndarray) -> float:
    return float(inputs @ np.asarray(worth, np.float64))


def piece_square(worth: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> float:
    return material(worth, inputs) + material(weights, inputs)


def dense(worth: np.ndarray, inputs: np.ndarray, weights: np.ndarray, hidden: Sequence[int]) -> float:
    reader, x = _Reader(weights), inputs
    direct = piece_square(worth, inputs, reader.take(len(inputs)))
    for units in hidden:
        x = np.tanh(reader.layer(x, units))
    (output,) = reader.layer(x, 1)
    assert reader.rest.size == 0
    return direct + output


def nnue(
    worth: np.ndarray, inputs: np.ndarray, weights: np.ndarray, hidden: Sequence[int], phase: int, grid=True
) -> float:
    """With `grid`, the weights of the first layer and of each input are held and rounded about as in play."""
    reader, (width, head) = _Reader(weights), hidden

    def rounded(numbers):
        return np.rint(numbers * 4096) / 4096 if grid else numbers

    def held(numbers):
        return rounded(numbers.clip(-16, 16)) if grid else numbers

    first = (inputs @ held(reader.take(len(inputs), width)) + held(reader.take(width))).clip(0, 1)
    values = []
    while reader.rest.size:
        direct = inputs @ rounded(worth + reader.take(len(inputs)))
        values.append(direct + reader.layer(reader.layer(first, head).clip(0, 1), 1)[0])
    return values[phase]


def n_tuple(worth: np.ndarray, inputs: np.ndarray, weights: np.ndarray, patterns) -> float:
    return shared_n_tuple(worth, inputs, weights, [[pattern] for pattern in patterns])


def shared_n_tuple(
    worth: np.ndarray, inputs: np.ndarray, weights: np.ndarray, tables, phase=0, phases=1
) -> float:
    """Each of `tables` is a list of the placements that read it, and has a part for each phase."""
    reader, value = _Reader(weights), material(worth, inputs)
    for placements in tables:
        table = reader.take(phases, *(len(place) + 1 for place in reversed(placements[0])))[phase]
        for placement in placements:
            digits = [sum(1 + k for k, index in enumerate(place) if inputs[index]) for place in placement]
            value += table[tuple(reversed(digits))]
    assert reader.rest.size == 0
    return value


CHECKERS_WORTH = np.repeat([1, 1.5, -1, -1.5], 32)


def checkers_inputs(pieces: Pieces, side: str) -> np.ndarray:
    """Own men, own kings, the foe's men, the foe's kings, with squares from the mover's back row."""
    planes = np.zeros((4, 32))
    for square, piece in pieces.items():
        planes[2 * (piece.lower() != side) + piece.isupper(), square - 1 if side == "b" else 32 - square] = 1
    return planes.ravel()


def _window_mask() -> np.ndarray:
    return np.array(
        [
            [0 <= row - top < side and 0 <= column - left < side for row, column in CELLS.values()]
            for side in range(3, 9)
            for top, left in itertools.product(range(9 - side), repeat=2)
        ]
    )


_WINDOWS = _window_mask()


def spatial(inputs: np.ndarray, weights: np.ndarray) -> float:
    """Blondie24 on `checkers_inputs`, without the output's tanh."""
    reader, king = _Reader(weights), np.clip(float(weights[-1]), 1, 3)
    squares = np.array([1, king, -1, -king]) @ inputs.reshape(4, 32)
    links = np.zeros(_WINDOWS.shape)
    links[_WINDOWS] = reader.take(854)
    x = np.tanh(links @ squares + reader.take(91))
    for units in (40, 10):
        x = np.tanh(reader.layer(x, units))
    (output,) = reader.layer(x, 1)
    assert reader.rest.size == 1
    return output + squares.sum()
