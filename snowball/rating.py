"""Scores and Elo with honest intervals. The unit of evidence is a pair: one opening, both colours."""

import math

import numpy as np

Z95 = 1.959963984540054


def score_interval(pair_scores: np.ndarray) -> tuple[float, float]:
    """A 95% Wilson interval for the mean of pair scores from 0 to 1.

    Pairs vary less than coin flips, so each counts as more than one, by the measured ratio. One pair
    as varied as a coin flip is added to that ratio, which keeps a run of draws from looking certain.
    """
    count, mean = len(pair_scores), float(np.mean(pair_scores))
    coin = mean * (1 - mean)
    dispersion = (float(np.sum((pair_scores - mean) ** 2)) + coin) / (count * coin) if coin else 1.0
    spread = Z95**2 * min(dispersion, 1.0) / count
    centre = (mean + spread / 2) / (1 + spread)
    radius = math.sqrt(spread * coin + spread**2 / 4) / (1 + spread)
    return (centre - radius if mean > 0 else 0.0), (centre + radius if mean < 1 else 1.0)


def elo(score: float, games: int) -> float:
    """The Elo difference that gives this score. A clean sweep counts as half a draw short, to stay finite."""
    margin = 0.25 / games
    score = min(max(score, margin), 1 - margin)
    return 400 * math.log10(score / (1 - score))
