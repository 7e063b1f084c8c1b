"""Scores and Elo with honest intervals, Student's t, the SPRT, and cycles."""

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from msgspec import Meta

from snowball.errors import SettingError, brief
from snowball.support.settings import between, check_fields

Z95 = 1.959963984540054
_ELO_PER_LOGIT = 400 / math.log(10)
_FARTHEST_LOGIT = 20.0
_OPEN_ENDED = 2500  # Elo, past which an end says only that the games set none
# One more pair with a surprise in it, so that a run of draws or wins does not look certain.
_UNSEEN_VARIANCE = 1 / 16

# The SPRT.
_Lead = Annotated[float, between(-1000, 1000)]
_ErrorRate = Annotated[float, Meta(gt=0, lt=0.5, description="between 0 and 0.5")]
_PAIR_SCORES = np.linspace(0, 1, 5)
# Pairs of each kind that the fit imagines, so that it can give a chance to a kind not yet seen.
# With fewer, a run of level pairs rules out rare wins too soon.
_PRIOR = 0.5
_BLOCK = 512


def _central_mass(angle: float, degrees: int) -> float:
    """The chance that |t| < √degrees × tan(angle), by the finite series for whole degrees of freedom."""
    odd = degrees % 2
    term, series = math.cos(angle) if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series


@functools.cache
def t95(degrees: int) -> float:
    """The half-width of a 95% interval, in standard errors."""
    degrees = min(degrees, 1000)  # past this, t changes by 0.1%
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _central_mass(middle, degrees) < 0.95 else (low, middle)
    return math.sqrt(degrees) * math.tan(low)


def mean_interval(scores: Sequence[float], least: float = 0.0) -> tuple[float, float] | None:
    """Within `least` to 1. None for one score or equal ones, which say nothing of the spread."""
    if len(set(scores)) < 2:
        return None
    mean = statistics.fmean(scores)
    radius = t95(len(scores) - 1) * statistics.stdev(scores) / math.sqrt(len(scores))
    return max(mean - radius, least), min(mean + radius, 1.0)


def paired_interval(first: Sequence[float], second: Sequence[float]) -> tuple[float, float] | None:
    """For the mean of first - second. It holds whether or not the two scores of a pair are related."""
    # Rounded, so that differences which are equal stay equal in floating point.
    return mean_interval([round(a - b, 12) for a, b in zip(first, second, strict=True)], least=-1.0)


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


def _log_likelihood(counts: np.ndarray, mean: float) -> np.ndarray:
    """Of each column of counts, under the likeliest chances of the five pair scores that have this mean.

    Those are the frequencies over `1 + tilt × (score - mean)`, for the one tilt that gives the mean.
    Terms that no mean changes are left out.
    """
    gaps = (_PAIR_SCORES - mean)[:, None]
    pulls = (counts + _PRIOR) * gaps
    step = 0.5 / (mean * (1 - mean))
    tilt = np.full(counts.shape[1], 1 / mean - step)
    for _ in range(30):  # bisection, between the tilts at which a chance turns negative
        step /= 2
        tilt += np.copysign(step, (pulls / (1 + tilt * gaps)).sum(axis=0))
    return -(counts * np.log1p(tilt * gaps)).sum(axis=0)


def _running_counts(pair_scores: np.ndarray) -> np.ndarray:
    return np.cumsum(np.asarray(pair_scores) == _PAIR_SCORES[:, None], axis=1)


@dataclass(frozen=True)
class Sprt:
    """Is the lead at least `elo1`, or at most `elo0`? `alpha` and `beta` are the chances of wrongly
    saying the first and the second."""

    elo0: _Lead = 0
    elo1: _Lead = 20
    alpha: _ErrorRate = 0.05
    beta: _ErrorRate = 0.05

    def __post_init__(self) -> None:
        check_fields(self, "the SPRT's ")
        if self.elo0 >= self.elo1:
            raise SettingError(f"the SPRT's Elo bounds must rise, not be {self.elo0:g} and {self.elo1:g}")

    @classmethod
    def of(cls, given: bool | Sequence[float]) -> Self | None:
        if isinstance(given, np.ndarray | np.bool_):
            given = given.tolist()
        if isinstance(given, bool):
            return cls() if given else None
        if not isinstance(given, list | tuple) or len(given) not in (2, 4):
            raise SettingError(
                f"sprt must be True, (elo0, elo1) or (elo0, elo1, alpha, beta), not {brief(given)}"
            )
        return cls(*given)

    @property
    def limits(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: np.ndarray) -> np.ndarray:
        """The pentanomial log-likelihood ratio. Each column counts the pairs that scored 0, ¼, ½, ¾ and 1."""
        low, high = (_log_likelihood(counts, expected_score(elo)) for elo in (self.elo0, self.elo1))
        return high - low

    def settled_after(self, pair_scores: np.ndarray, tested: int = 0) -> int | None:
        """How many pairs settled the question, if any did. The first `tested` are known not to have."""
        counts, (low, high) = _running_counts(pair_scores), self.limits
        for start in range(tested, len(pair_scores), _BLOCK):
            llr = self.llr(counts[:, start : start + _BLOCK])
            if len(crossed := np.flatnonzero((llr <= low) | (llr >= high))):
                return start + int(crossed[0]) + 1
        return None

    def report(self, pair_scores: np.ndarray) -> dict[str, Any]:
        llr, (low, high) = self.llr(_running_counts(pair_scores)[:, -1:]).item(), self.limits
        verdict = "H1" if llr >= high else "H0" if llr <= low else "undecided"
        return vars(self) | {"llr": llr, "limits": [low, high], "verdict": verdict}


def describe(report: dict[str, Any]) -> str:
    low, high = f"{report['elo0']:g}", f"{report['elo1']:g}"
    finding = {
        "H1": f"accepted H1: the lead is more than {low} Elo",
        "H0": f"accepted H0: there is no lead of {high} Elo",
        "undecided": "is undecided after all its games: ask for more",
    }[report["verdict"]]
    limits = "{:.2f} to {:.2f}".format(*report["limits"])
    return f"SPRT of {low} against {high} {finding} (LLR {report['llr']:.2f}, limits {limits})"


class Cycles(NamedTuple):
    """In each `(a, b, c)` that is `found`, a scored over 50% against b, b against c, and c against a.

    It is `significant` if all three 95% intervals lie above 50%. `triples` counts the sets of three that
    could have been one, as they all met and no score was level. Among equals, a quarter are by chance.
    """

    found: list[tuple[int, int, int]]
    significant: list[tuple[int, int, int]]
    triples: int


def _rings(beats: np.ndarray) -> list[tuple[int, int, int]]:
    """Each once, from its lowest number."""
    closed = beats[:, :, None] & beats[None, :, :] & beats.T[:, None, :]
    return [(a, b, c) for a, b, c in np.argwhere(closed).tolist() if a < min(b, c)]


def find_cycles(scores: np.ndarray, lows: np.ndarray) -> Cycles:
    """From each row's score against each column, and its interval's low end. NaN was not played."""
    beats = scores > 0.5
    return Cycles(_rings(beats), _rings(lows > 0.5), len(_rings(beats | beats.T)) // 2)
