"""The measures that a graph may read in place of the squares. Most are the mover's count less the foe's."""

from snowball.checkers import measures
from snowball.checkers.material import KING, balance
from snowball.checkers.measures import BACK_ROW, CENTRE, EDGES, kings, men, swap
from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import Position

_LARGEST_ARMIES = 24
# Rows and steps run to larger counts, so one mutation size suits them only when scaled down.
_SMALL = 0.25


@inline
def _lead_on(position: Position, squares: int) -> int:
    foe = swap(position)
    return popcount((men(position) | kings(position)) & squares) - popcount((men(foe) | kings(foe)) & squares)


def material(position: Position) -> float:
    return float(balance(position, KING))  # type: ignore[arg-type]


def king_lead(position: Position) -> int:
    return popcount(position.own & position.extra) - popcount(position.foe & position.extra)


def back_row(position: Position) -> int:
    return popcount(men(position) & BACK_ROW) - popcount(men(swap(position)) & BACK_ROW)


def centre(position: Position) -> int:
    return _lead_on(position, CENTRE)


def edges(position: Position) -> int:
    return _lead_on(position, EDGES)


def advancement(position: Position) -> float:
    return _SMALL * (measures.advancement(position) - measures.advancement(swap(position)))


def mobility(position: Position) -> float:
    return _SMALL * (measures.mobility(position) - measures.mobility(swap(position)))


def threatened(position: Position) -> bool:
    return measures.can_jump(swap(position))


def crowding(position: Position) -> float:
    return popcount(position.own | position.foe) / _LARGEST_ARMIES


MEASURES = (material, king_lead, back_row, centre, edges, advancement, mobility, threatened, crowding)
