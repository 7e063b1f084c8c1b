"""Where each position's entry lies, and what an entry means.

A table holds the positions with given numbers of pieces on the board and in hand. Of a position's
symmetric forms, the least is stored. Its row is its set of own pieces, and its column is the rank of the
foe's set among the points left. A cell that is no least form stays 0.

An entry is 0 for a draw, 1 + d for a win and -1 - d for a loss, where d plies of best play lead to the next
capture or to the end.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from morris.boards import MAX_PIECES, MAX_POINTS
from morris.geometry import Geometry, per_board, transformed
from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import ints, signed_bytes, words
from snowball.kit import Position, lowest_bit, popcount

MAX_DISTANCE = 126
_COUNTS = MAX_PIECES + 1
_CHOOSE = np.array([[math.comb(n, k) for k in range(_COUNTS)] for n in range(MAX_POINTS + 1)])
# A directory is the address of each least set's row, and then that of each table by its number, or 0 if it is
# not loaded.
DIRECTORY_WORDS = 1 + (2 * MAX_PIECES + 1) * _COUNTS * _COUNTS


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

    def columns(self, board: Geometry) -> int:
        return math.comb(board.size - self.own, self.foe)

    def size(self, board: Geometry) -> int:
        return _row_counts(board)[self.own] * self.columns(board)


@functools.cache
def _row_counts(board: Geometry) -> list[int]:
    """By the number of own pieces. It is the mean number of sets that a symmetry keeps (Burnside's lemma),
    so a board that is too large to list can still be measured."""
    total = np.zeros(board.size + 1, np.int64)
    for symmetry in board.symmetries:
        kept, left = np.ones(1, np.int64), set(board.points)
        while left:
            point, length = min(left), 0
            while point in left:
                left.remove(point)
                point, length = symmetry[point], length + 1
            kept = np.convolve(kept, [1, *[0] * (length - 1), 1])  # a set has all of a cycle, or none
        total += kept
    return (total // len(board.symmetries)).tolist()


def piece_counts(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A `Shape`'s three numbers, for rows of three words."""
    own, foe, hands = positions.T
    return np.bitwise_count(own).astype(int), np.bitwise_count(foe).astype(int), (hands & 15) + (hands >> 4)


def shapes_of(positions: np.ndarray) -> list[Shape]:
    """The tables that these rows need."""
    own, foe, to_place = piece_counts(positions)
    present = np.zeros((_COUNTS, _COUNTS, 2 * MAX_PIECES + 1), bool)
    present[own, foe, to_place] = (to_place > 0) | (np.minimum(own, foe) > 2)
    return [Shape(*counts) for counts in np.argwhere(present).tolist()]


@functools.cache
def least_sets(board: Geometry, size: int) -> np.ndarray:
    """The sets of this many points that are the least of their symmetric forms, in order."""
    sets = np.flatnonzero(np.bitwise_count(np.arange(board.all + 1, dtype=np.uint32)) == size)
    for symmetry in board.symmetries[1:]:
        sets = sets[sets <= transformed(sets, symmetry)]
    return sets


@inline
def _number(own: int, foe: int, to_place: int) -> int:
    return 1 + (to_place * _COUNTS + own) * _COUNTS + foe


@inline
def table_of(directory: int, position: Position) -> int:
    to_place = (position.extra & 15) + (position.extra >> 4)
    return words(directory)[_number(popcount(position.own), popcount(position.foe), to_place)]


@inline
def has_table(position: Position) -> bool:
    """A game that a side's few pieces have ended has none."""
    return position.extra != 0 or min(popcount(position.own), popcount(position.foe)) > 2


@inline
def entry_before(entry: int, captures: bool) -> int:
    """What a move is worth to its maker, given the entry of the position that it leads to."""
    plies = 1 if captures else abs(entry)
    return 0 if entry == 0 else plies + 1 if entry < 0 else -plies - 1


@inline
def merit(entry: int) -> int:
    """Orders entries from the quickest loss to the quickest win."""
    return 0 if entry == 0 else 256 - entry if entry > 0 else -256 - entry


@per_board
def index_on(board: Geometry) -> dict[str, Any]:
    SIZE, ALL, IMAGES = board.size, board.all, board.images

    def least_form(own: int, foe: int) -> int:
        """Both sets in one word, with `own` on top."""
        least, half = own << SIZE | foe, (SIZE + 1) // 2
        for word in range(len(IMAGES)):
            owns = IMAGES[word, 0, own & ((1 << half) - 1)] | IMAGES[word, 1, own >> half]
            foes = IMAGES[word, 0, foe & ((1 << half) - 1)] | IMAGES[word, 1, foe >> half]
            for image in range(63 // SIZE):
                least = min(least, (owns >> SIZE * image & ALL) << SIZE | (foes >> SIZE * image & ALL))
        return least

    def cell_of(directory: int, position: Position) -> int:
        """The address of the entry, for a position whose table is loaded."""
        least = least_form(position.own, position.foe)
        own, foe = least >> SIZE, least & ALL
        cell, count = ints(words(directory)[0])[own] * _CHOOSE[SIZE - popcount(own), popcount(foe)], 0
        while foe:
            count += 1
            cell += _CHOOSE[popcount(((1 << lowest_bit(foe)) - 1) & ~own), count]
            foe &= foe - 1
        return table_of(directory, position) + cell

    def entry_of(directory: int, position: Position) -> int:
        if not has_table(position):
            return -1 if popcount(position.own) <= 2 else 1
        return signed_bytes(cell_of(directory, position))[0]

    def foe_in_column(own: int, pieces: int, column: int) -> int:
        """The inverse of `cell_of`, within the row of `own`."""
        foe, free = 0, SIZE - popcount(own)
        for point in range(SIZE - 1, -1, -1):
            # Each test is a 0 or a 1 to multiply by, as a branch here could not be predicted.
            is_free = ~own >> point & 1
            free -= is_free
            below = _CHOOSE[free, pieces]
            is_taken = is_free & (pieces > 0) & (column >= below)
            foe, column, pieces = foe | is_taken << point, column - is_taken * below, pieces - is_taken
        return foe

    return locals()
