"""Student's t, and its intervals for the mean of a few scores and for a difference."""

import functools
import math
import statistics
from collections.abc import Sequence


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
