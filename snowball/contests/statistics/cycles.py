"""Three players who beat each other in a ring, as rock, scissors and paper do."""

from typing import NamedTuple

import numpy as np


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
