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

    def evidence(self, pair_scores: np.ndarray) -> np.ndarray:
        """The log-likelihood ratio after each pair, in a normal model whose variance is fitted under each
        hypothesis. One pair as varied as a coin flip keeps early luck from looking certain."""
        low, high = (
            0.25 + np.cumsum((pair_scores - expected_score(elo)) ** 2) for elo in (self.elo0, self.elo1)
        )
        return np.arange(1, len(pair_scores) + 1) / 2 * np.log(low / high)

    def settled_after(self, pair_scores: np.ndarray) -> int | None:
        """How many pairs settled the question, if any did."""
        evidence, (low, high) = self.evidence(pair_scores), self.limits
        crossed = np.flatnonzero((evidence <= low) | (evidence >= high))
        return int(crossed[0]) + 1 if len(crossed) else None

    def report(self, pair_scores: np.ndarray) -> dict[str, Any]:
        llr, (low, high) = float(self.evidence(pair_scores)[-1]), self.limits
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
