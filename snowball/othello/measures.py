"""What a formula may read of a position, and the standard weighted heuristic.

Each measure is the lead of the side to move, but for `empties`.
"""

from snowball.kit import Position, inline, popcount, shift_right
from snowball.othello.rules import legal_squares, signed

_CORNERS = signed(0x8100000000000081)
_NOT_FILE_A, _NOT_FILE_H = ~0x0101010101010101, 0x7F7F7F7F7F7F7F7F


@inline
def _lead(position: Position, squares: int) -> int:
    return popcount(position.own & squares) - popcount(position.foe & squares)


@inline
def _around(squares: int) -> int:
    wide = squares | (squares & _NOT_FILE_H) << 1 | shift_right(squares & _NOT_FILE_A, 1)
    return wide | wide << 8 | shift_right(wide, 8)


def discs(position: Position) -> int:
    return _lead(position, -1)


def mobility(position: Position) -> int:
    own, foe, _ = position
    return popcount(legal_squares(own, foe)) - popcount(legal_squares(foe, own))


def corners(position: Position) -> int:
    return _lead(position, _CORNERS)


def by_empty_corners(position: Position) -> int:
    return _lead(position, _around(_CORNERS & ~(position.own | position.foe)))


def frontier(position: Position) -> int:
    """Discs next to an empty square."""
    return _lead(position, _around(~(position.own | position.foe)))


def empties(position: Position) -> int:
    return 64 - popcount(position.own | position.foe)


MEASURES = (discs, mobility, corners, by_empty_corners, frontier, empties)


# In hundredths, so that equal boards tie exactly. The other three quarters of the board mirror this one.
_QUARTER = ((100, -25, 10, 5), (-25, -25, 1, 1), (10, 1, 5, 2), (5, 1, 2, 1))
_BY_SQUARE = [_QUARTER[min(row, 7 - row)][min(file, 7 - file)] for row in range(8) for file in range(8)]
_WORTHS = tuple(
    (worth, signed(sum(1 << square for square in range(64) if _BY_SQUARE[square] == worth)))
    for worth in sorted(set(_BY_SQUARE))
)


def swh(position: Position) -> float:
    """Yoshioka's standard weighted heuristic, the usual first opponent in the literature."""
    total = 0
    for worth, squares in _WORTHS:
        total += worth * _lead(position, squares)
    return total / 100
