"""Yoshioka's standard weighted heuristic, the usual first opponent in the literature."""

from snowball.kit import Position, popcount
from snowball.othello.rules import signed

# In hundredths, so that equal boards tie exactly. The other three quarters of the board mirror this one.
_QUARTER = ((100, -25, 10, 5), (-25, -25, 1, 1), (10, 1, 5, 2), (5, 1, 2, 1))
_BY_SQUARE = [_QUARTER[min(row, 7 - row)][min(file, 7 - file)] for row in range(8) for file in range(8)]
_WORTHS = tuple(
    (worth, signed(sum(1 << square for square in range(64) if _BY_SQUARE[square] == worth)))
    for worth in sorted(set(_BY_SQUARE))
)


def swh(position: Position) -> float:
    total = 0
    for worth, squares in _WORTHS:
        total += worth * (popcount(position.own & squares) - popcount(position.foe & squares))
    return total / 100
