"""Scores inside the search: integers that keep the order of float32 values, with wins beyond them all.

No evaluator's scale can be mistaken for a win, and a null window is exactly one unit wide.
"""

import math

import numpy as np

from snowball.engine.compiled.bits import float_bits, float_from_bits
from snowball.engine.compiled.kernel import inline

NOT_FINITE = 0x7F800000
WIN = 0x7FFF0000  # less one for each ply until the win
INFINITY = WIN + 1


@inline
def to_score(value: np.float32) -> int:
    bits = float_bits(value)
    return bits if bits >= 0 else -(bits & 0x7FFFFFFF)


@inline
def from_score(score: int) -> np.float32:
    return float_from_bits(score if score >= 0 else -score | 0x80000000)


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
    return WIN - abs(score) if abs(score) > NOT_FINITE else None
