"""Scores and Elo with honest intervals, Student's t, Holm's correction, the SPRT, and cycles."""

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
_SLIGHT = 0.03  # logits that a pairing's lead moves, for each that the rated player does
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


@functools.cache
def t95(degrees: int) -> float:
    """The half-width of a 95% interval, in standard errors."""
    # Imported where it is used, as it is slow to load and a match does not need it.
    from scipy import special

    return float(special.stdtrit(degrees, 0.975))


def mean_interval(scores: Sequence[float], least: float = 0.0) -> tuple[float, float] | None:
    """Within `least` to 1. None for one score or equal ones, which say nothing of the spread."""
    if len(set(scores)) < 2:
        return None
    mean = statistics.fmean(scores)
    radius = t95(len(scores) - 1) * statistics.stdev(scores) / math.sqrt(len(scores))
    return max(mean - radius, least), min(mean + radius, 1.0)


def paired_differences(first: Sequence[float], second: Sequence[float]) -> list[float]:
    """Tests of these hold whether or not the two scores of a pair are related."""
    # Rounded, so that differences which are equal stay equal in floating point.
    return [round(a - b, 12) for a, b in zip(first, second, strict=True)]


def p_value(differences: Sequence[float]) -> float | None:
    """Of Student's two-sided test that their mean is 0. Equal ones have only their sign to show."""
    count, mean = len(differences), statistics.fmean(differences)
    if count < 2:
        return None
    if len(set(differences)) == 1:
        return 0.5 ** (count - 1) if mean else 1.0
    from scipy import special

    t = abs(mean) * math.sqrt(count) / statistics.stdev(differences)
    return 2 * float(special.stdtr(count - 1, -t))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Raised so that, among all the tests, the chance of any false finding is at most the level."""
    ranked = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, at) in enumerate(ranked):
        corrected[at] = highest = min(max(highest, (len(ranked) - rank) * p), 1.0)
    return corrected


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


def _logistic(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))


def _laplacian(pairings: np.ndarray, weights: np.ndarray, players: int) -> np.ndarray:
    """The matrix M for which x @ M @ x sums each pairing's weight times its squared difference in x."""
    links = np.bincount(pairings @ [players, 1], weights, players**2).reshape(players, players)
    links = links + links.T
    return np.diag(links.sum(axis=0)) - links


def _reach(logits: np.ndarray, slopes: np.ndarray, count: np.ndarray, fall: np.ndarray) -> np.ndarray:
    """How far from its peak the log-likelihood has fallen by `fall`, down and up each column of `slopes`.

    A column moves few pairings much. Only those are followed exactly, and the rest as one parabola.
    """
    players, expected = len(fall), _logistic(logits)
    information = count * expected * (1 - expected)
    curvature = np.einsum("i,ij,ij->j", information, slopes, slopes).clip(1e-30)
    pairing, player = np.nonzero(np.abs(slopes) > _SLIGHT)
    slope = slopes[pairing, player]
    rest = np.tile(curvature - np.bincount(player, information[pairing] * slope**2, players), 2)
    # The way down and the way up are solved together.
    way, slope = np.concatenate([player, player + players]), np.concatenate([-slope, slope])
    logits, expected, count = (np.tile(each[pairing], 2) for each in (logits, expected, count))
    peak, fall = np.logaddexp(0, logits), np.tile(fall, 2)
    reach = np.sqrt(2 * fall / np.tile(curvature, 2)).clip(0, _FARTHEST_LOGIT)
    for _ in range(100):  # Newton's method, which is safe as the fall is convex
        shift = slope * reach[way]
        falls = count * (np.logaddexp(0, logits + shift) - peak - expected * shift)
        rates = count * slope * (_logistic(logits + shift) - expected)
        fallen = np.bincount(way, falls, len(reach)) + rest * reach**2 / 2
        rate = np.bincount(way, rates, len(reach)) + rest * reach
        before, reach = reach, (reach + (fall - fallen) / rate.clip(1e-30)).clip(0, _FARTHEST_LOGIT)
        if np.abs(reach - before).max() < 1e-4:
            break
    return reach.reshape(2, players)


def fit_ratings(pairings: np.ndarray, pair_scores: np.ndarray, zero: Sequence[int]) -> Ratings:
    """Maximum-likelihood Elo, with the mean of the players in `zero` at 0.

    Each row of `pairings` is two players' numbers. The same row of `pair_scores` has the first one's
    score on each opening, or NaN where they did not play it. An interval is where the likelihood stays
    near its peak, so a one-sided result gets a lopsided one. It is scaled by the sandwich variance with
    an opening as the unit, so games that share one are not taken as independent.
    """
    players, (first, second) = int(pairings.max()) + 1, pairings.T
    is_played = ~np.isnan(pair_scores)
    openings, totals = is_played.sum(axis=1), pair_scores.sum(axis=1, where=is_played)
    # Half a drawn game for each player keeps a clean sweep finite.
    prior = 0.25 / np.bincount(pairings.ravel())[pairings].min(axis=1)
    points, count = totals + prior / 2, openings + prior
    strength = np.zeros(players)
    for _ in range(200):
        expected = _logistic(strength[first] - strength[second])
        information = _laplacian(pairings, count * expected * (1 - expected), players)
        inverse, surplus = np.linalg.pinv(information, 1e-13, hermitian=True), points - count * expected
        step = inverse @ (np.bincount(first, surplus, players) - np.bincount(second, surplus, players))
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    relative = np.eye(players) - np.eye(players)[list(zero)].mean(axis=0)
    directions = inverse @ relative.T
    # An anchor has no variance, and no direction to move in.
    modelled = np.diag(relative @ directions).clip(1e-30)
    slopes = directions[first] - directions[second]
    degrees = np.maximum(openings - 1, 1)
    surprises = np.where(is_played, pair_scores - (totals / openings)[:, None], 0)
    surprises *= np.sqrt(openings / degrees)[:, None]
    measured = np.sum((slopes.T @ surprises) ** 2, axis=1) / modelled
    padded = measured + _UNSEEN_VARIANCE * np.einsum("ij,ij->j", slopes, slopes) / modelled
    most_degrees = np.ones(players, int)
    np.maximum.at(most_degrees, pairings, degrees[:, None])
    t = np.array([t95(each) for each in most_degrees.tolist()])
    fall = t**2 / 2 * np.minimum(padded, np.maximum(measured, 1))
    centre = relative @ strength
    down, up = _reach(strength[first] - strength[second], slopes / modelled, count, fall)
    return Ratings(*(_ELO_PER_LOGIT * logits for logits in (centre, centre - down, centre + up)))


def _log_likelihoods(counts: np.ndarray, means: np.ndarray) -> np.ndarray:
    """For each mean and column of counts, under the five pair scores' likeliest chances with that mean.

    Those are the frequencies over `1 + tilt × (score - mean)`, for the one tilt that gives the mean.
    Terms that no mean changes are left out.
    """
    mean = np.repeat(means, counts.shape[1])
    counts, gaps = np.tile(counts, len(means)), _PAIR_SCORES[:, None] - mean
    with np.errstate(divide="ignore"):
        poles = 1 / gaps
    seen, step = counts + _PRIOR, 0.5 / (mean * (1 - mean))
    tilt = 1 / mean - step
    for _ in range(30):  # bisection, between the tilts at which a chance turns negative
        step /= 2
        tilt += np.copysign(step, (seen / (poles + tilt)).sum(axis=0))
    return -(counts * np.log1p(tilt * gaps)).sum(axis=0).reshape(len(means), -1)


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
        low, high = _log_likelihoods(counts, np.array([expected_score(self.elo0), expected_score(self.elo1)]))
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
        "undecided": "is undecided, and needs more games",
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
