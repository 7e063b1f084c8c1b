"""A sequential probability ratio test on game pairs, which ends a match once the question is settled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta

from snowball.contests.statistics.rating import expected_score
from snowball.errors import SettingError, brief
from snowball.support.settings import between, check_fields

_Lead = Annotated[float, between(-1000, 1000)]
_ErrorRate = Annotated[float, Meta(gt=0, lt=0.5, description="between 0 and 0.5")]
_PAIR_SCORES = np.linspace(0, 1, 5)
# Pairs of each kind that the fit imagines, so that it can give a chance to a kind not yet seen.
# With fewer, a run of level pairs rules out rare wins too soon.
_PRIOR = 0.5
_BLOCK = 512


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

    def evidence(self, pair_scores: np.ndarray) -> np.ndarray:
        """The log-likelihood ratio after each pair."""
        return self.llr(_running_counts(pair_scores))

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
