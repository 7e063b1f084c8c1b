"""The Morris evaluators, written as a user's would be."""

import numpy as np

from morris.measures import blocked, closed_mills, mill_balance, mobility, move_count, pieces, threats
from morris.rules import is_placing, swap
from snowball.kit import Position, inline, popcount

PHASES = ("placing", "sliding", "hopping")
SIDES = ("own", "foe")
FEATURES = ("pieces", "open mills", "closed mills", "mobility", "blocked pieces", "double threats")
FEATURE_WEIGHTS = len(PHASES) * len(SIDES) * len(FEATURES)
# Mobility and blocking run to larger counts, so one mutation size suits them only when scaled down.
_SMALL = 0.25


@inline
def _foe_moves(position: Position) -> int:
    return 0 if is_placing(position) else move_count(swap(position))


def basic(position: Position) -> int:
    return 1000 * (pieces(position) - pieces(swap(position))) - _foe_moves(position)


def improved(position: Position) -> int:
    lead = pieces(position) - pieces(swap(position))
    return 1000 * (2 * lead + mill_balance(position)) - _foe_moves(position)


@inline
def _weighed(position: Position, weights: np.ndarray, at: int) -> float:
    mills = threats(position)
    return (
        (1 + _SMALL * weights[at]) * pieces(position)
        + weights[at + 1] * mills
        + weights[at + 2] * closed_mills(position)
        + weights[at + 3] * _SMALL * mobility(position)
        + weights[at + 4] * _SMALL * blocked(position)
        + weights[at + 5] * (mills > 1)
    )


def features(position: Position, weights: np.ndarray) -> float:
    """The mover's weighed features less the foe's. Weights run by phase, then side, then feature."""
    hopping = min(popcount(position.own), popcount(position.foe)) == 3
    at = (0 if is_placing(position) else 2 if hopping else 1) * len(SIDES) * len(FEATURES)
    return _weighed(position, weights, at) - _weighed(swap(position), weights, at + len(FEATURES))
