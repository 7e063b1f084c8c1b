"""Things to count in a position, for the side to move. `swap` gives the other side's."""

from morris.geometry import (
    ALL,
    LINES,
    MILLS,
    NEIGHBOURS,
    POINT_RANGE,
    POINTS,
    SIZE,
    closing_points,
    removable,
)
from morris.geometry import neighbours as _next_to
from morris.rules import closing_after_lifting, in_hand, is_placing, swap
from snowball.kit import Position, inline, lowest_bit, popcount

__all__ = [
    "LINES",
    "POINTS",
    "blocked",
    "closed_mills",
    "foe_blocked",
    "foe_closed_mills",
    "foe_mobility",
    "foe_open_mills",
    "foe_threats",
    "in_hand",
    "is_placing",
    "lead",
    "mill_balance",
    "mobility",
    "move_count",
    "neighbours",
    "open_mills",
    "piece_at",
    "pieces",
    "swap",
    "threats",
]


@inline
def _empty(position: Position) -> int:
    return ALL & ~(position.own | position.foe)


@inline
def piece_at(position: Position, point: int) -> int:
    """1 for the mover's piece, -1 for the foe's, 0 for none."""
    if not 0 <= point < SIZE:
        raise IndexError(POINT_RANGE)
    return ((position.own >> point) & 1) - ((position.foe >> point) & 1)


@inline
def neighbours(points: int) -> int:
    """The set of points next to any of a set, in which point `p` is the bit `1 << p`."""
    if points & ~ALL:
        raise IndexError(POINT_RANGE)
    return _next_to(points)


@inline
def pieces(position: Position) -> int:
    """On the board and in hand."""
    return popcount(position.own) + in_hand(position)


@inline
def open_mills(position: Position) -> int:
    """Empty points where a piece would close a mill, whether or not one can get there."""
    return popcount(closing_points(position.own) & _empty(position))


@inline
def mill_balance(position: Position) -> int:
    """The Improved programs' T: the open mills, less the foe's at other points."""
    own, foe = closing_points(position.own), closing_points(position.foe)
    return popcount(own & _empty(position)) - popcount(foe & ~own & _empty(position))


@inline
def threats(position: Position) -> int:
    """Points where the next move can close a mill."""
    own, empty = position.own, _empty(position)
    if is_placing(position) or popcount(own) == 3:
        return popcount(closing_points(own) & empty)
    points = 0
    for index in range(len(LINES)):
        missing = MILLS[index] & ~own
        lacks_one = (missing & (missing - 1)) == 0
        if missing & empty and lacks_one and NEIGHBOURS[lowest_bit(missing)] & own & ~MILLS[index]:
            points |= missing
    return popcount(points)


@inline
def closed_mills(position: Position) -> int:
    count = 0
    for index in range(len(LINES)):
        count += (MILLS[index] & ~position.own) == 0
    return count


@inline
def mobility(position: Position) -> int:
    """Slides to an empty neighbour, in any phase."""
    count, rest = 0, position.own
    while rest:
        count += popcount(NEIGHBOURS[lowest_bit(rest)] & _empty(position))
        rest &= rest - 1
    return count


@inline
def blocked(position: Position) -> int:
    """Pieces with no empty neighbour."""
    return popcount(position.own & ~_next_to(_empty(position)))


@inline
def move_count(position: Position) -> int:
    """The positions that a slide or hop can lead to: a mill counts once for each possible removal."""
    own, foe, _ = position
    empty, closing, hops = _empty(position), closing_points(own), popcount(own) == 3
    count, mills, rest = 0, 0, own
    while rest:
        origin = lowest_bit(rest)
        rest &= rest - 1
        targets = empty if hops else empty & NEIGHBOURS[origin]
        count += popcount(targets)
        mills += popcount(closing_after_lifting(own, origin, targets & closing))
    return count + mills * max(popcount(removable(foe)) - 1, 0) if mills else count


@inline
def lead(position: Position) -> int:
    return pieces(position) - pieces(swap(position))


@inline
def foe_threats(position: Position) -> int:
    return threats(swap(position))


@inline
def foe_open_mills(position: Position) -> int:
    return open_mills(swap(position))


@inline
def foe_closed_mills(position: Position) -> int:
    return closed_mills(swap(position))


@inline
def foe_mobility(position: Position) -> int:
    return mobility(swap(position))


@inline
def foe_blocked(position: Position) -> int:
    return blocked(swap(position))


# What an evolved formula may read.
FOR_FORMULAS = (
    lead,
    pieces,
    is_placing,
    threats,
    foe_threats,
    open_mills,
    foe_open_mills,
    closed_mills,
    foe_closed_mills,
    mobility,
    foe_mobility,
    blocked,
    foe_blocked,
)
