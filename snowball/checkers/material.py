"""The piece count, by population counts and not square by square."""

import numpy as np

from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.evaluators.base import Evaluator, Layout
from snowball.engine.game.position import VALUE, Position

KING = 1.5
INPUT_VALUES = [1.0] * 32 + [KING] * 32 + [-1.0] * 32 + [-KING] * 32


@inline
def balance(position: Position, king: np.float32) -> np.float32:
    own, foe, kings = position
    men = popcount(own & ~kings) - popcount(foe & ~kings)
    return np.float32(men) + king * np.float32(popcount(own & kings) - popcount(foe & kings))


@kernel(VALUE)
def _material_value(position: Position, memory: int) -> np.float32:
    return balance(position, np.float32(KING))


class PieceCount(Evaluator):
    kind = "material"
    value = _material_value

    def lay_out(self) -> Layout:
        return Layout.blank(0)
