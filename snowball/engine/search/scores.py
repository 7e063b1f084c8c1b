"""Scores inside the search: integers that keep the order of float32 values, with wins beyond them all.

No evaluator's scale can be mistaken for a win, and a null window is exactly one unit wide.
Of two wins, the one with the larger margin is higher, and then the nearer.
"""

import math

import numpy as np

from snowball.engine.compiled.bits import float_bits, float_from_bits
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import MAX_MARGIN, margin_in, result_of

NOT_FINITE = 0x7F800000
WIN = 0x7FC00000  # less one for each ply until the win
MARGIN = 4096  # more for each point that it is won by
INFINITY = WIN + MAX_MARGIN * MARGIN + 1


@inline
def to_score(value: np.float32) -> int:
    bits = float_bits(value)
    return bits if bits >= 0 else -(bits & 0x7FFFFFFF)


@inline
def from_score(score: int) -> np.float32:
    return float_from_bits(score if score >= 0 else -score | 0x80000000)


@inline
def final_score(status: int, ply: int) -> int:
    return result_of(status) * (WIN + margin_in(status) * MARGIN - ply)


@inline
def shift_win(score: int, plies: int) -> int:
    """The same score, seen from `plies` nearer to its win or loss."""
    if score > NOT_FINITE:
        return score + plies
    return score - plies if score < -NOT_FINITE else score


def to_value(score: int) -> float:
    """The evaluator's own number, or ±inf for a forced win or loss."""
    size = math.inf if abs(score) > NOT_FINITE else float(np.int32(abs(score)).view(np.float32))
    return -size if score < 0 else size


def plies_to_end(score: int) -> int | None:
    """With a margin this is only the expected line's length: a worse defence may last longer."""
    return (WIN - abs(score)) % MARGIN if abs(score) > NOT_FINITE else None


def margin_of(score: int) -> int:
    """The least that the winner is sure to win by. It is 0 with no forced end, or no margin."""
    return max(math.ceil((abs(score) - WIN) / MARGIN), 0)
