"""What the networks read of checkers: phases, windows of the board, and the measures of a graph."""

import itertools

import numpy as np

from snowball.checkers import measures
from snowball.checkers.material import KING, balance
from snowball.checkers.measures import BACK_ROW, CENTRE, EDGES, kings, men, swap
from snowball.checkers.rules import row_and_column
from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.features import Patterns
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


# The measures, which a graph may read in place of the squares. Most are the mover's count less the foe's.

_LARGEST_ARMIES = 24
_RIM = EDGES | BACK_ROW | BACK_ROW << 28
# Rows and steps run to larger counts, so one mutation size suits them only when scaled down.
_SMALL = 0.25


@inline
def _men_on(position: Position, squares: int) -> int:
    return popcount(men(position) & squares) - popcount(men(swap(position)) & squares)


@inline
def _kings_on(position: Position, squares: int) -> int:
    return popcount(kings(position) & squares) - popcount(kings(swap(position)) & squares)


def material(position: Position) -> np.float32:
    return balance(position, np.float32(KING))


def king_lead(position: Position) -> int:
    return popcount(position.own & position.extra) - popcount(position.foe & position.extra)


def back_row(position: Position) -> int:
    return _men_on(position, BACK_ROW)


def centre(position: Position) -> int:
    return _men_on(position, CENTRE)


def central_kings(position: Position) -> int:
    return _kings_on(position, CENTRE)


def edges(position: Position) -> int:
    return _men_on(position, EDGES)


def rim_kings(position: Position) -> int:
    return _kings_on(position, _RIM)


def advancement(position: Position) -> float:
    return _SMALL * (measures.advancement(position) - measures.advancement(swap(position)))


def mobility(position: Position) -> float:
    return _SMALL * (measures.mobility(position) - measures.mobility(swap(position)))


def threatened(position: Position) -> bool:
    return measures.can_jump(swap(position))


def crowding(position: Position) -> float:
    return popcount(position.own | position.foe) / _LARGEST_ARMIES


MEASURES = (
    material,
    king_lead,
    back_row,
    centre,
    central_kings,
    edges,
    rim_kings,
    advancement,
    mobility,
    threatened,
    crowding,
)
