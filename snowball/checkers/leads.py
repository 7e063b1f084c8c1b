"""The measures that a graph may read in place of the squares. Most are the mover's count less the foe's."""

import numpy as np

from snowball.checkers import measures
from snowball.checkers.material import KING, balance
from snowball.checkers.measures import BACK_ROW, CENTRE, EDGES, kings, men, swap
from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import Position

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
