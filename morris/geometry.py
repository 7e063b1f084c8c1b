"""The 18 points, their lines, and sets of points as bits."""

import numpy as np

from snowball.kit import inline, lowest_bit

POINTS = (
    *("a0", "g0", "b1", "f1", "c2", "e2", "e3", "f3", "g3"),
    *("c4", "d4", "e4", "b5", "d5", "f5", "a6", "d6", "g6"),
)
LINES = (
    *((0, 2, 4), (1, 3, 5), (1, 8, 17), (3, 7, 14), (5, 6, 11), (6, 7, 8)),
    *((9, 10, 11), (9, 12, 15), (10, 13, 16), (11, 14, 17), (12, 13, 14), (15, 16, 17)),
)
# The bottom and left side of each square hold two points, so they join neighbours but make no mill.
EDGES = (
    *((0, 1), (2, 3), (4, 5), (0, 15), (2, 12), (4, 9)),
    *(edge for a, b, c in LINES for edge in ((a, b), (b, c))),
)

ALL = (1 << len(POINTS)) - 1
MILLS = np.array([sum(1 << point for point in line) for line in LINES])
NEIGHBOURS = np.array([sum(1 << (a + b - p) for a, b in EDGES if p in (a, b)) for p in range(len(POINTS))])

_REFLECTION = (0, 15, 2, 12, 4, 9, 10, 13, 16, 5, 6, 11, 3, 7, 14, 1, 8, 17)
_INSIDE_OUT = (4, 5, 2, 3, 0, 1, 8, 7, 6, 15, 16, 17, 12, 13, 14, 9, 10, 11)
SYMMETRIES = (tuple(range(18)), _REFLECTION, _INSIDE_OUT, tuple(_INSIDE_OUT[p] for p in _REFLECTION))


def transformed(pieces: np.ndarray, symmetry: tuple[int, ...]) -> np.ndarray:
    return np.sum([((pieces >> point) & 1) << image for point, image in enumerate(symmetry)], axis=0)


@inline
def closing_points(pieces: int) -> int:
    """The points, taken or not, where one more piece would complete a line."""
    points = 0
    for index in range(len(LINES)):
        missing = MILLS[index] & ~pieces
        points |= 0 if missing & (missing - 1) else missing  # only if it is one point
    return points


@inline
def in_mills(pieces: int) -> int:
    found = 0
    for index in range(len(LINES)):
        found |= 0 if MILLS[index] & ~pieces else MILLS[index]
    return found


@inline
def neighbours(points: int) -> int:
    """Every point that is next to one of these."""
    found = 0
    while points:
        found |= NEIGHBOURS[lowest_bit(points)]
        points &= points - 1
    return found
