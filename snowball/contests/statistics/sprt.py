"""A sequential probability ratio test on game pairs, which ends a match once the question is settled."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from snowball.contests.statistics.rating import expected_score
from snowball.errors import SettingError, brief

_MAX_ELO = 1000


@dataclass(frozen=True)
class Sprt:
    """Is the lead at least `elo1`, or at most `elo0`? `alpha` and `beta` are the chances of wrongly
    saying the first and the second."""

    elo0: float = 0
    elo1: float = 20
    alpha: float = 0.05
    beta: float = 0.05

    @classmethod
    def of(cls, given: bool | Sequence[float]) -> Self | None:
        if isinstance(given, bool):
            return cls() if given else None
        is_list = isinstance(given, list | tuple) and len(given) in (2, 4)
        if not is_list or not all(isinstance(number, numbers.Real) for number in given):
            raise SettingError(
                f"sprt must be True, (elo0, elo1) or (elo0, elo1, alpha, beta), not {brief(given)}"
            )
        test = cls(*map(float, given))
        if not -_MAX_ELO <= test.elo0 < test.elo1 <= _MAX_ELO:
            raise SettingError(f"the SPRT's Elo bounds must rise, within ±{_MAX_ELO}, not {brief(given[:2])}")
        if not (0 < test.alpha < 0.5 and 0 < test.beta < 0.5):
            raise SettingError(f"the SPRT's error rates must lie between 0 and 0.5, not {brief(given[2:])}")
        return test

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
