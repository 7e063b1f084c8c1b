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


def windows(side: int) -> list[list[int]]:
    """The squares in each window of `side` rows and columns."""
    return [
        [
            square
            for square, (row, column) in enumerate(map(row_and_column, range(32)))
            if top <= row < top + side and left <= column < left + side
        ]
        for top, left in itertools.product(range(9 - side), repeat=2)
    ]


# A square has an input in each of the four planes.
PLACES = {str(square + 1): range(square, 128, 32) for square in range(32)}
# The other side has the planes in another order, and the board turned round.
SWAPPED = [32 * (plane ^ 2) + 31 - square for plane in range(4) for square in range(32)]
PATTERNS: dict[str, Patterns] = {
    f"{side}x{side}": [[range(square, 128, 32) for square in window] for window in windows(side)]
    for side in (3, 2)
}
