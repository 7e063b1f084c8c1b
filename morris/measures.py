"""Things to count in a position, for the side to move. `swap` gives the other side's.

The names here are those of the default board. `binding.py` gives an estimate another board's in their place.
"""

import functools
from collections.abc import Callable
from typing import Any, Self

from numba.extending import overload, typeof_impl

from morris import rules
from morris.boards import DEFAULT
from morris.geometry import Geometry, per_board
from morris.rules import in_hand, is_placing
from snowball.errors import PositionError
from snowball.kit import Position, lowest_bit, popcount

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


@per_board
def measures_on(board: Geometry) -> dict[str, Any]:
    SIZE, ALL, POINTS, POINT_RANGE = board.size, board.all, board.points, board.point_range
    LINES, MILLS, NEIGHBOURS = board.lines, board.mills, board.neighbours
    own_rules, swap, is_placing = rules.rules_on(board), rules.swap, rules.is_placing
    closing_points, closing_after_lifting = own_rules.closing_points, own_rules.closing_after_lifting
    removable, next_to = own_rules.removable, own_rules.next_to

    def empty_points(position: Position) -> int:
        return ALL & ~(position.own | position.foe)

    def piece_at(position: Position, point: int) -> int:
        """1 for the mover's piece, -1 for the foe's, 0 for none."""
        if not 0 <= point < SIZE:
            raise IndexError(POINT_RANGE)
        return ((position.own >> point) & 1) - ((position.foe >> point) & 1)

    def neighbours(points: int) -> int:
        """The set of points next to any of a set, in which point `p` is the bit `1 << p`."""
        if points & ~ALL:
            raise IndexError(POINT_RANGE)
        return next_to(points)

    def pieces(position: Position) -> int:
        """On the board and in hand."""
        return popcount(position.own) + in_hand(position)

    def open_mills(position: Position) -> int:
        """Empty points where a piece would close a mill, whether or not one can get there."""
        return popcount(closing_points(position.own) & empty_points(position))

    def mill_balance(position: Position) -> int:
        """The Improved programs' T: the open mills, less the foe's at other points."""
        own, foe = closing_points(position.own), closing_points(position.foe)
        return popcount(own & empty_points(position)) - popcount(foe & ~own & empty_points(position))

    def threats(position: Position) -> int:
        """Points where the next move can close a mill."""
        own, empty = position.own, empty_points(position)
        if is_placing(position) or popcount(own) == 3:
            return popcount(closing_points(own) & empty)
        points = 0
        for index in range(len(LINES)):
            missing = MILLS[index] & ~own
            lacks_one = (missing & (missing - 1)) == 0
            if missing & empty and lacks_one and NEIGHBOURS[lowest_bit(missing)] & own & ~MILLS[index]:
                points |= missing
        return popcount(points)

    def closed_mills(position: Position) -> int:
        count = 0
        for index in range(len(LINES)):
            count += (MILLS[index] & ~position.own) == 0
        return count

    def mobility(position: Position) -> int:
        """Slides to an empty neighbour, in any phase."""
        count, rest = 0, position.own
        while rest:
            count += popcount(NEIGHBOURS[lowest_bit(rest)] & empty_points(position))
            rest &= rest - 1
        return count

    def blocked(position: Position) -> int:
        """Pieces with no empty neighbour."""
        return popcount(position.own & ~next_to(empty_points(position)))

    def move_count(position: Position) -> int:
        """The positions that a slide or hop can lead to: a mill counts once for each possible removal."""
        own, foe, _ = position
        empty, closing, hops = empty_points(position), closing_points(own), popcount(own) == 3
        count, mills, rest = 0, 0, own
        while rest:
            origin = lowest_bit(rest)
            rest &= rest - 1
            targets = empty if hops else empty & NEIGHBOURS[origin]
            count += popcount(targets)
            mills += popcount(closing_after_lifting(own, origin, targets & closing))
        return count + mills * max(popcount(removable(foe)) - 1, 0) if mills else count

    def lead(position: Position) -> int:
        return pieces(position) - pieces(swap(position))

    def foe_threats(position: Position) -> int:
        return threats(swap(position))

    def foe_open_mills(position: Position) -> int:
        return open_mills(swap(position))

    def foe_closed_mills(position: Position) -> int:
        return closed_mills(swap(position))

    def foe_mobility(position: Position) -> int:
        return mobility(swap(position))

    def foe_blocked(position: Position) -> int:
        return blocked(swap(position))

    return locals()


class PositionOn(Position):
    """A position that knows its board, so that a measure which is called from Python counts on that one."""

    geometry: Geometry

    def measure(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        found = getattr(measures_on(self.geometry), name)(self, *arguments, **keywords)
        return position_on(self.geometry, found) if isinstance(found, Position) else found


def position_on(board: Geometry, position: Position) -> Position:
    if board == DEFAULT:
        return position
    located = PositionOn(*position)
    located.geometry = board
    return located


def _public(name: str) -> Callable[..., Any]:
    """A kernel calls the default board's measure. Python calls that of the position's own board."""
    default, size = getattr(measures_on(DEFAULT), name), DEFAULT.size

    @functools.wraps(default)
    def measure(position: Any, *arguments: Any, **keywords: Any) -> Any:
        if hasattr(position, "geometry"):
            return position.measure(name, *arguments, **keywords)
        if (position.own | position.foe) >> size:
            raise PositionError(f"this position is not of {size} points: take it from its own game's board")
        return default(position, *arguments, **keywords)

    measure.__module__, measure.__qualname__ = __name__, name
    overload(measure, {"forceinline": True, "_nrt": False}, strict=False)(lambda *_, **__: default)
    return measure


class _Constant(tuple[Any, ...]):
    """A tuple that has a name, as a function has, and keeps it on its way to a cluster's workers."""

    __name__: str

    @classmethod
    def named(cls, name: str) -> Self:
        constant = cls(getattr(measures_on(DEFAULT), name))
        constant.__name__ = name
        return constant

    def __reduce__(self) -> str:
        return self.__name__


typeof_impl.register(_Constant, lambda constant, context: typeof_impl(tuple(constant), context))

POINTS, LINES = _Constant.named("POINTS"), _Constant.named("LINES")
neighbours = measures_on(DEFAULT).neighbours
swap, piece_at = _public("swap"), _public("piece_at")
pieces, lead = _public("pieces"), _public("lead")
mill_balance, move_count = _public("mill_balance"), _public("move_count")
threats, foe_threats = _public("threats"), _public("foe_threats")
open_mills, foe_open_mills = _public("open_mills"), _public("foe_open_mills")
closed_mills, foe_closed_mills = _public("closed_mills"), _public("foe_closed_mills")
mobility, foe_mobility = _public("mobility"), _public("foe_mobility")
blocked, foe_blocked = _public("blocked"), _public("foe_blocked")
