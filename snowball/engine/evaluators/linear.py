"""Evaluators that add up one number for each input that is on."""

import numpy as np

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, floats, words
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Gradient, Layout, weight_count
from snowball.engine.game.interface import Game
from snowball.engine.game.position import BACKWARD, MAX_INPUTS, VALUE, Position, call_inputs


@kernel(VALUE)
def _table_value(position: Position, memory: Address) -> np.float32:
    table = floats(memory)
    low, high = call_inputs(words(memory)[0], (position,))
    low_sum = high_sum = np.float32(0)
    while low:
        low_sum += table[HEADER_FLOATS + lowest_bit(low)]
        low &= low - 1
    while high:
        high_sum += table[HEADER_FLOATS + 64 + lowest_bit(high)]
        high &= high - 1
    return low_sum + high_sum


@kernel(BACKWARD)
def _backward(position: Position, memory: Address, gradient: Address, factor: np.float32) -> None:
    low, high = call_inputs(words(memory)[0], (position,))
    for start, bits in ((HEADER_FLOATS, low), (HEADER_FLOATS + 64, high)):
        while bits:
            floats(gradient)[start + lowest_bit(bits)] += factor
            bits &= bits - 1


class Material(Evaluator):
    """The game's fixed worth of each piece."""

    kind = "material"
    value = _table_value

    def lay_out(self) -> Layout:
        places = HEADER_FLOATS + np.arange(self.size)
        layout = Layout.blank(HEADER_FLOATS + MAX_INPUTS, places, [self.game.inputs.address])
        layout.template[HEADER_FLOATS:][: len(self.game.material)] = self.game.material
        return layout


class PieceSquare(Material):
    """Material, plus a weight for each kind of piece on each square."""

    kind = "piece-square"
    gradient = Gradient(_table_value, _backward)

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.shapes = {"table": (len(game.material),)}
        self.size = weight_count(self.shapes)


class Random(Material):
    """Plays a uniformly random legal move, at any depth."""

    kind = "random"
    fixed_depth = 0

    def lay_out(self) -> Layout:
        return Layout.blank(HEADER_FLOATS + MAX_INPUTS, header=[self.game.inputs.address])


class Playouts(Random):
    """Knows nothing either, but its player is a Monte-Carlo tree search."""

    kind = "mcts"
    plays_out = True
