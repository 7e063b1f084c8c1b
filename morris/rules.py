"""The whole game, by the standard rules.

A position is (own, foe, hands): a bit for each point, and the mover's pieces in hand in the low four
bits of `hands`, with the foe's in the next four. The opening programs count no pieces in hand, and set the
`PLACING` bit above those. A move's code is `(origin << 10) | (target << 5) | removed`, where 31 stands
for no point.
"""

from typing import Any

import numpy as np

from morris.geometry import Geometry, per_board, transformed
from snowball.kit import LOST, QUIET, WON, Position, add_move, inline, lowest_bit, popcount

NO_POINT = 31
PLACING = 1 << 8


@inline
def is_placing(position: Position) -> bool:
    return position.extra != 0


@inline
def in_hand(position: Position) -> int:
    """How many pieces the side to move has yet to place."""
    return position.extra & 15


@inline
def swap(position: Position) -> Position:
    """The same position, seen by the other side."""
    hands = position.extra
    return Position(position.foe, position.own, (hands & PLACING) | ((hands & 15) << 4) | ((hands >> 4) & 15))


def phase(position: Position) -> int:
    """0 while placing. Then 1 while both slide, 2 if the mover hops, and 3 if only the foe does."""
    if is_placing(position):
        return 0
    return 2 if popcount(position.own) == 3 else 3 if popcount(position.foe) == 3 else 1


@per_board
def rules_on(board: Geometry) -> dict[str, Any]:
    SIZE, ALL, NEIGHBOURS, SYMMETRIES = board.size, board.all, board.neighbours, board.symmetries
    LINES, MILLS = board.lines, board.mills
    PIECES, REMOVES_FROM_MILLS = board.pieces, board.removes_from_mills

    def closing_points(pieces: int) -> int:
        """The points, taken or not, where one more piece would complete a line."""
        points = 0
        for index in range(len(LINES)):
            missing = MILLS[index] & ~pieces
            points |= 0 if missing & (missing - 1) else missing  # only if it is one point
        return points

    def closing_after_lifting(own: int, origin: int, candidates: int) -> int:
        """Which candidates still close a mill once the piece has left. Mostly there are none to check."""
        return candidates & closing_points(own ^ (1 << origin)) if candidates else 0

    def in_mills(pieces: int) -> int:
        found = 0
        for index in range(len(LINES)):
            found |= 0 if MILLS[index] & ~pieces else MILLS[index]
        return found

    def removable(pieces: int) -> int:
        """Those that the other side's mill may take."""
        loose = pieces & ~in_mills(pieces)
        return pieces if REMOVES_FROM_MILLS and not loose else loose

    def next_to(points: int) -> int:
        """Every point that is next to one of these."""
        found = 0
        while points:
            found |= NEIGHBOURS[lowest_bit(points)]
            points &= points - 1
        return found

    def add_arrivals(moves: int, count: int, left: Position, origin: int, targets: int, closing: int) -> int:
        """`left` is the position with the moving piece lifted, seen by the foe."""
        foe, own, hands = left
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            code = (origin << 10) | (target << 5)
            prey = removable(foe) if (closing >> target) & 1 else 0
            if not prey:
                after = Position(foe, own | (1 << target), hands)
                count = add_move(moves, count, after, code | NO_POINT, origin == NO_POINT)
            while prey:
                removed = lowest_bit(prey)
                prey &= prey - 1
                after = Position(foe ^ (1 << removed), own | (1 << target), hands)
                count = add_move(moves, count, after, code | removed, True)
        return count

    def generate(position: Position, moves: int) -> int:
        own, foe, hands = position
        empty, closing = ALL & ~(own | foe), closing_points(own)
        if in_hand(position):
            return add_arrivals(moves, 0, swap(Position(own, foe, hands - 1)), NO_POINT, empty, closing)
        count, origins, hops = 0, own, popcount(own) == 3
        while origins:
            origin = lowest_bit(origins)
            origins &= origins - 1
            targets = empty if hops else empty & NEIGHBOURS[origin]
            mills = closing_after_lifting(own, origin, targets & closing)
            count = add_arrivals(moves, count, Position(foe, own ^ (1 << origin), 0), origin, targets, mills)
        return count

    def status(position: Position) -> int:
        own, foe, _ = position
        if is_placing(position):
            return QUIET
        if popcount(own) <= 2:
            return LOST
        if popcount(foe) <= 2:
            return WON
        return QUIET if popcount(own) == 3 or next_to(ALL & ~(own | foe)) & own else LOST

    def inputs(position: Position) -> tuple[int, int]:
        """Each side's points, then one input for each number of pieces that a side may hold."""
        own_hand, foe_hand = (1 << in_hand(position)) >> 1, (1 << in_hand(swap(position))) >> 1
        hands = own_hand | (foe_hand << PIECES)
        return position.own | (position.foe << SIZE) | (hands << 2 * SIZE), hands >> (64 - 2 * SIZE)

    def canonical(positions: np.ndarray) -> np.ndarray:
        """For each row, the least of its symmetric forms."""
        own, foe, hands = positions.T
        least = np.min([(transformed(own, s) << SIZE) | transformed(foe, s) for s in SYMMETRIES], axis=0)
        return np.column_stack([least >> SIZE, least & ALL, hands])

    return locals()
