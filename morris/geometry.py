"""The board's constants, and sets of points as bits.

They are written here for the default board. `binding.py` gives any function another board's in their place.
"""

from morris.boards.files import DEFAULT
from snowball.kit import inline, lowest_bit

SIZE = DEFAULT.size
POINTS = DEFAULT.points
POINT_RANGE = DEFAULT.point_range
ALL = DEFAULT.all
LINES = DEFAULT.lines
MILLS = DEFAULT.mills
NEIGHBOURS = DEFAULT.neighbours
SYMMETRIES = DEFAULT.symmetries
IMAGES = DEFAULT.images
PIECES = DEFAULT.pieces
REMOVES_FROM_MILLS = DEFAULT.removes_from_mills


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
def removable(pieces: int) -> int:
    """Those that the other side's mill may take."""
    loose = pieces & ~in_mills(pieces)
    return pieces if REMOVES_FROM_MILLS and not loose else loose


@inline
def neighbours(points: int) -> int:
    """Every point that is next to one of these."""
    found = 0
    while points:
        found |= NEIGHBOURS[lowest_bit(points)]
        points &= points - 1
    return found
