"""Scores and Elo with honest intervals. The unit of evidence is a pair: one opening, both colours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from snowball.contests.statistics.student_t import t95

Z95 = 1.959963984540054
_ELO_PER_LOGIT = 400 / math.log(10)
_FARTHEST_LOGIT = 20.0
_OPEN_ENDED = 2500  # Elo, past which an end says only that the games set none
# One more pair with a surprise in it, so that a run of draws or wins does not look certain.
_UNSEEN_VARIANCE = 1 / 16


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
    if score in (0, 1):
        score = 0.25 / games if score == 0 else 1 - 0.25 / games
    return 400 * math.log10(score / (1 - score))


def span(low: float, high: float, score: float, centre: float = 0) -> str:
    """An Elo interval in words. A clean sweep bounds it on one side only, and so may very few games."""
    has_low, has_high = score > 0 and centre - low < _OPEN_ENDED, score < 1 and high - centre < _OPEN_ENDED
    if has_low and has_high:
        return f"{low:+z.0f} to {high:+z.0f}"
    return f"{low:+z.0f} or more" if has_low else f"{high:+z.0f} or less" if has_high else "too few games"


def expected_score(elo_lead: float) -> float:
    return 1 / (1 + 10 ** (-elo_lead / 400))


class Ratings(NamedTuple):
    """Elo for each player, and the ends of its 95% interval."""

    elo: np.ndarray
    low: np.ndarray
    high: np.ndarray


def _reach(
    logits: np.ndarray, slopes: np.ndarray, points: np.ndarray, count: np.ndarray, fall: np.ndarray
) -> np.ndarray:
    """How far along each column of `slopes` the log-likelihood has fallen by that column's `fall`."""

    def log_likelihood(steps: np.ndarray) -> np.ndarray:
        moved = logits[:, None] + slopes * steps
        return points @ moved - count @ np.logaddexp(0, moved)

    near, far = np.zeros(len(fall)), np.full(len(fall), _FARTHEST_LOGIT)
    floor = log_likelihood(near) - fall
    for _ in range(20):
        middle = (near + far) / 2
        inside = log_likelihood(middle) > floor
        near, far = np.where(inside, middle, near), np.where(inside, far, middle)
    return near


def fit_ratings(pairings: np.ndarray, pair_scores: np.ndarray, zero: Sequence[int]) -> Ratings:
    """Maximum-likelihood Elo, with the mean of the players in `zero` at 0.

    Each row of `pairings` is two players' numbers. The same row of `pair_scores` has the first one's
    score on each opening. An interval is where the likelihood stays near its peak, so a one-sided result
    gets a lopsided one. It is scaled by the sandwich variance with an opening as the unit, so games that
    share one are not taken as independent.
    """
    players, openings = int(pairings.max()) + 1, pair_scores.shape[1]
    leads = np.eye(players)[pairings[:, 0]] - np.eye(players)[pairings[:, 1]]
    # Half a drawn game for each player keeps a clean sweep finite.
    prior = 0.25 / np.abs(leads).sum(axis=0)[pairings].min(axis=1)
    points, count = pair_scores.sum(axis=1) + prior / 2, openings + prior
    strength = np.zeros(players)
    for _ in range(200):
        expected = 1 / (1 + np.exp(-leads @ strength))
        inverse = np.linalg.pinv(leads.T * (count * expected * (1 - expected)) @ leads, 1e-13, hermitian=True)
        step = inverse @ leads.T @ (points - count * expected)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    surprises = leads.T @ (pair_scores - pair_scores.mean(axis=1, keepdims=True))
    seen = surprises @ surprises.T * openings / max(openings - 1, 1)
    relative = np.eye(players) - np.eye(players)[list(zero)].mean(axis=0)
    directions = inverse @ relative.T
    # An anchor has no variance, and no direction to move in.
    modelled = np.diag(relative @ directions).clip(1e-30)
    measured, padded = (
        np.diag(directions.T @ spread @ directions) / modelled
        for spread in (seen, seen + _UNSEEN_VARIANCE * leads.T @ leads)
    )
    fall = t95(max(openings - 1, 1)) ** 2 / 2 * np.minimum(padded, np.maximum(measured, 1))
    slopes, centre = leads @ directions / modelled, relative @ strength
    down, up = (_reach(leads @ strength, sign * slopes, points, count, fall) for sign in (-1, 1))
    return Ratings(*(_ELO_PER_LOGIT * logits for logits in (centre, centre - down, centre + up)))
