"""Things to read in a position, for the side to move. `swap` gives the other side's.

A set of squares is an integer in which square `s` is bit `s`. Squares run from 0 to 31, four to a row,
from the mover's own back row: for Black, square `s` is `s + 1` in the usual notation.
"""

from snowball.checkers.rules import BOARD, pack, status, turned
from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import FORCING, Position

__all__ = [
    "BACK_ROW",
    "CENTRE",
    "EDGES",
    "advancement",
    "can_jump",
    "foe_kings",
    "foe_men",
    "kings",
    "men",
    "mobility",
    "piece_at",
    "swap",
]

BACK_ROW = 0x0000000F
# The middle two squares of each of the middle four rows.
CENTRE = 0x00666600
# The squares in the two side columns.
EDGES = 0x18181818

_status = inline(status)


@inline
def swap(position: Position) -> Position:
    """The position as the other side sees it, with the board turned round."""
    return Position(turned(position.foe), turned(position.own), turned(position.extra))


@inline
def men(position: Position) -> int:
    """The set of the mover's men."""
    return pack(position.own & ~position.extra)


@inline
def kings(position: Position) -> int:
    return pack(position.own & position.extra)


@inline
def foe_men(position: Position) -> int:
    """The set of the foe's men, in the mover's numbering."""
    return pack(position.foe & ~position.extra)


@inline
def foe_kings(position: Position) -> int:
    return pack(position.foe & position.extra)


@inline
def piece_at(position: Position, square: int) -> int:
    """1 for the mover's man and 2 for a king, -1 and -2 for the foe's, 0 for none."""
    if not 0 <= square < 32:
        raise IndexError("squares run from 0 to 31")
    bit = square + square // 8
    side = ((position.own >> bit) & 1) - ((position.foe >> bit) & 1)
    return side * (1 + ((position.extra >> bit) & 1))


@inline
def advancement(position: Position) -> int:
    """The rows that the mover's men have come, added up."""
    own = men(position)
    return popcount(own & 0xF0F0F0F0) + 2 * popcount(own & 0xFF00FF00) + 4 * popcount(own & 0xFFFF0000)


@inline
def mobility(position: Position) -> int:
    """Steps to an empty square, even where a jump is forced."""
    own, crowned = position.own, position.own & position.extra
    empty = BOARD & ~(own | position.foe)
    forward = popcount(own & (empty >> 4)) + popcount(own & (empty >> 5))
    return forward + popcount(crowned & (empty << 4)) + popcount(crowned & (empty << 5))


@inline
def can_jump(position: Position) -> bool:
    """The search plays out the mover's jumps first, so `can_jump(swap(position))` tells more: a threat."""
    return _status(position) == FORCING
