"""How much of a clock to spend on one move."""

from dataclasses import dataclass

import numpy as np

# With no number of moves to go, each move takes this share of what is left.
_HORIZON = 20
_RESERVE, _RESERVE_SHARE = 0.05, 0.1  # kept back for the cost of asking: seconds, or this share if less
_MOST_TIMES, _MOST_SHARE = 4, 0.5


@dataclass(frozen=True)
class Clock:
    """The mover's seconds. The increment comes after the move, and a new period after `moves_to_go`."""

    left: float
    increment: float = 0.0
    moves_to_go: int | None = None

    def allot(self) -> tuple[float, float]:
        """The seconds to aim for, and the most that the move may take."""
        spare = max(self.left - min(_RESERVE, _RESERVE_SHARE * self.left), 0)
        aim = spare / min(self.moves_to_go or _HORIZON, _HORIZON) + self.increment
        most = min(_MOST_TIMES * aim, _MOST_SHARE * spare)
        return min(aim, most), most


class Hurry:
    """Set it from any thread, and a deepening search gives its best move so far."""

    def __init__(self) -> None:
        self.word = np.zeros(1, np.int64)

    def set(self) -> None:
        self.word[0] = 1
