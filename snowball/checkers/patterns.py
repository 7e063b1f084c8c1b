"""How the networks divide checkers up: small windows of the board, and phases of the game."""

import itertools

from snowball.checkers.rules import row_and_column
from snowball.engine.compiled.bits import popcount
from snowball.engine.game.interface import Patterns
from snowball.engine.game.position import Position

PHASES = 4


def phase(position: Position) -> int:
    """Six pieces to a phase, the ending first."""
    return (popcount(position.own | position.foe) - 1) // 6


def _windows(side: int) -> Patterns:
    places = {square: row_and_column(square) for square in range(32)}
    return [
        [
            range(s, 128, 32)
            for s, (row, column) in places.items()
            if 0 <= row - top < side > column - left >= 0
        ]
        for top, left in itertools.product(range(9 - side), repeat=2)
    ]


PATTERNS = {"3x3": _windows(3), "2x2": _windows(2)}
