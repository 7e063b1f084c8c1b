"""The units of the settings: fractions of a ply, and swings of the evaluator's value."""

import numpy as np

from snowball.engine.compiled.bits import float_bits, scramble
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import LOST, QUIET, call_status, call_value, list_children, position_at
from snowball.engine.search.nodes import moves_at
from snowball.engine.search.records import Searcher
from snowball.engine.search.scores import NOT_FINITE, from_score, to_score

PLY = 16  # a depth counts sixteenths, so that a reduction or an extension can be part of a ply
_PROBE_PLIES, _PROBE_GAME_PLIES = 512, 60


@inline
def to_depth(plies: float) -> int:
    return int(plies * PLY)


@inline
def log2(number: int) -> float:
    """Straight between the powers of two. Unlike the C library's, it is the same on every system."""
    return float_bits(np.float32(number)) / 2**23 - 127


@inline
def raised(searcher: Searcher, score: int, swings: float) -> int:
    """A finite score, higher by a margin."""
    higher = to_score(np.float32(from_score(score) + swings * searcher.swing))
    return min(max(higher, 1 - NOT_FINITE), NOT_FINITE - 1)


@inline
def swings_between(searcher: Searcher, score: int, other: int) -> float:
    return float((from_score(score) - from_score(other)) / searcher.swing)


@inline
def measure_swing(searcher: Searcher) -> float:
    """The mean change of value from one quiet turn of a side to its next, in the same few random games."""
    moves, position, ply = moves_at(searcher, 1), position_at(searcher.start, 0), 0
    total, count, last = 0.0, 0, np.nan
    for step in range(_PROBE_PLIES):
        state = call_status(searcher.status, (position,))
        choices = 0 if state >= LOST else list_children(searcher.generate, position, moves, 0)
        if not choices or ply == _PROBE_GAME_PLIES:
            position, ply, last = position_at(searcher.start, 0), 0, np.nan
            continue
        if state == QUIET and ply % 2 == 0:
            value = float(call_value(searcher.value, (position, searcher.memory)))
            if abs(value - last) < np.inf:
                total, count = total + abs(value - last), count + 1
            last = value
        position, ply = position_at(moves, scramble(step) % choices), ply + 1
    return total / count if total else 1.0
