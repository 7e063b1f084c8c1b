"""Where each position's entry lies, and what an entry means.

A table holds the positions with given numbers of pieces on the board and in hand. Of a position's four
symmetric forms, the least is stored. Its row is its set of own pieces, and its column is the rank of the
foe's set among the points left. A cell that is no least form stays 0.

An entry is 0 for a draw, 1 + d for a win and -1 - d for a loss, where d plies of best play lead to the next
capture or to the end.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from morris.geometry import ALL, POINTS, SYMMETRIES, transformed
from morris.rules import PIECES
from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import ints, signed_bytes, words
from snowball.kit import Position, lowest_bit, popcount

MAX_DISTANCE = 126
_POINTS, _COUNTS = len(POINTS), PIECES + 1
_SETS = np.arange(ALL + 1)
_SIZES = np.add.reduce([(_SETS >> point) & 1 for point in range(_POINTS)])
_CHOOSE = np.array([[math.comb(n, k) for k in range(_COUNTS)] for n in range(_POINTS + 1)])
# For each half of a set, its three other symmetric forms, side by side in one word.
_IMAGES = np.array(
    [
        sum(transformed(_SETS[:512] << shift, s) << _POINTS * k for k, s in enumerate(SYMMETRIES[1:]))
        for shift in (0, 9)
    ]
)
# A directory is the address of `rows()`, and then that of each table by its number, or 0 if it is not loaded.
DIRECTORY_WORDS = 1 + (2 * PIECES + 1) * _COUNTS * _COUNTS


class Shape(NamedTuple):
    """Which table: the pieces of the mover and of the foe on the board, and all those in hand."""

    own: int
    foe: int
    to_place: int

    @property
    def hands(self) -> int:
        """A position's third word. The mover never holds fewer than the foe."""
        return (self.to_place + 1) // 2 | (self.to_place // 2) << 4

    @property
    def number(self) -> int:
        return _number(*self)

    @property
    def columns(self) -> int:
        return math.comb(_POINTS - self.own, self.foe)

    @property
    def size(self) -> int:
        return len(least_sets(self.own)) * self.columns


def piece_counts(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A `Shape`'s three numbers, for rows of three words."""
    own, foe, hands = positions.T
    return _SIZES[own], _SIZES[foe], (hands & 15) + (hands >> 4)


def shapes_of(positions: np.ndarray) -> list[Shape]:
    """The tables that these rows need."""
    own, foe, to_place = piece_counts(positions)
    present = np.zeros((_COUNTS, _COUNTS, 2 * PIECES + 1), bool)
    present[own, foe, to_place] = (to_place > 0) | (np.minimum(own, foe) > 2)
    return [Shape(*counts) for counts in np.argwhere(present).tolist()]


@functools.cache
def least_sets(size: int) -> np.ndarray:
    """The sets of this many points that are the least of their symmetric forms, in order."""
    sets = _SETS[size == _SIZES]
    return sets[sets == np.min([transformed(sets, symmetry) for symmetry in SYMMETRIES], axis=0)]


@functools.cache
def rows() -> np.ndarray:
    """The row of each least set."""
    found = np.zeros(ALL + 1, np.int32)
    for size in range(_COUNTS):
        found[least_sets(size)] = np.arange(len(least_sets(size)))
    return found


@inline
def _number(own: int, foe: int, to_place: int) -> int:
    return 1 + (to_place * _COUNTS + own) * _COUNTS + foe


@inline
def least_form(own: int, foe: int) -> int:
    """Both sets in one word, with `own` on top."""
    owns = _IMAGES[0, own & 511] | _IMAGES[1, own >> 9]
    foes = _IMAGES[0, foe & 511] | _IMAGES[1, foe >> 9]
    least = own << _POINTS | foe
    for shift in (0, _POINTS, 2 * _POINTS):
        least = min(least, (owns >> shift & ALL) << _POINTS | (foes >> shift & ALL))
    return least


@inline
def table_of(directory: int, position: Position) -> int:
    to_place = (position.extra & 15) + (position.extra >> 4)
    return words(directory)[_number(popcount(position.own), popcount(position.foe), to_place)]


@inline
def cell_of(directory: int, position: Position) -> int:
    """The address of the entry, for a position whose table is loaded."""
    least = least_form(position.own, position.foe)
    own, foe = least >> _POINTS, least & ALL
    cell, count = ints(words(directory)[0])[own] * _CHOOSE[_POINTS - popcount(own), popcount(foe)], 0
    while foe:
        count += 1
        cell += _CHOOSE[popcount(((1 << lowest_bit(foe)) - 1) & ~own), count]
        foe &= foe - 1
    return table_of(directory, position) + cell


@inline
def has_table(position: Position) -> bool:
    """A game that a side's few pieces have ended has none."""
    return position.extra != 0 or min(popcount(position.own), popcount(position.foe)) > 2


@inline
def entry_of(directory: int, position: Position) -> int:
    if not has_table(position):
        return -1 if popcount(position.own) <= 2 else 1
    return signed_bytes(cell_of(directory, position))[0]


@inline
def foe_in_column(own: int, pieces: int, column: int) -> int:
    """The inverse of `cell_of`, within the row of `own`."""
    foe, free = 0, _POINTS - popcount(own)
    for point in range(_POINTS - 1, -1, -1):
        # Each test is a 0 or a 1 to multiply by, as a branch here could not be predicted.
        is_free = ~own >> point & 1
        free -= is_free
        below = _CHOOSE[free, pieces]
        is_taken = is_free & (pieces > 0) & (column >= below)
        foe, column, pieces = foe | is_taken << point, column - is_taken * below, pieces - is_taken
    return foe


@inline
def entry_before(entry: int, captures: bool) -> int:
    """What a move is worth to its maker, given the entry of the position that it leads to."""
    plies = 1 if captures else abs(entry)
    return 0 if entry == 0 else plies + 1 if entry < 0 else -plies - 1


@inline
def merit(entry: int) -> int:
    """Orders entries from the quickest loss to the quickest win."""
    return 0 if entry == 0 else 256 - entry if entry > 0 else -256 - entry
