"""A game's clock, and how much of it to spend on one move."""

import math
import re
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from snowball.errors import SettingError, brief
from snowball.support.limits import MAX_CLOCK_SECONDS, MAX_MOVE_SECONDS
from snowball.support.settings import between, check_fields

# With no number of moves to go, each move takes this share of what is left.
_HORIZON = 20
_RESERVE, _RESERVE_SHARE = 0.05, 0.1  # kept back for the cost of asking: seconds, or this share if less
_MOST_TIMES, _MOST_SHARE = 4, 0.5
ClockSpec = str | float | tuple[float, float]
_TIME = r"(?ai:\s*([0-9]{1,9}\.?[0-9]{0,9}|\.[0-9]{1,9})\s*(?:(ms)|s|secs?|seconds?)?\s*)"
# As cutechess writes it: [MOVES/][MINUTES:]SECONDS[+INCREMENT].
_CONTROL = rf"\s*(?:([0-9]{{1,4}})\s*/\s*)?(?:([0-9]{{1,9}}):)?{_TIME}(?:\+{_TIME})?"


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


def _seconds(number: str | None, milliseconds: str | None) -> float:
    return float(number or 0) / (1000 if milliseconds else 1)


@dataclass(frozen=True)
class TimeControl:
    """Each side has `seconds` for every `moves` moves, or if that is 0 for the game.

    It also gains the `increment` after each move.
    """

    seconds: Annotated[float, between(0.001, MAX_CLOCK_SECONDS)]
    increment: Annotated[float, between(0, MAX_MOVE_SECONDS)] = 0.0
    moves: int = 0

    def __post_init__(self) -> None:
        check_fields(self, "a clock's ")

    @classmethod
    def of(cls, spec: ClockSpec | None) -> Self | None:
        """From `"10+0.1"`, `"10s+100ms"`, `"40/1:30"`, `(10, 0.1)` or the seconds alone. `"inf"` is none."""
        if spec is None or (isinstance(spec, str | float) and spec in ("inf", math.inf)):
            return None
        if isinstance(spec, str) and (found := re.fullmatch(_CONTROL, spec)):
            seconds = 60 * int(found[2] or 0) + _seconds(found[3], found[4])
            return cls(seconds, _seconds(found[5], found[6]), int(found[1] or 0))
        if isinstance(spec, tuple | list) and len(spec) == 2:
            return cls(*spec)
        if isinstance(spec, str | tuple | list):
            raise SettingError(f"a clock is [MOVES/]SECONDS[+INCREMENT], such as 10+0.1, not {brief(spec)}")
        return cls(spec)

    @property
    def long_move(self) -> float:
        """About the most that one move gets, for which a player's table needs room."""
        return min(max(self.seconds / min(self.moves or 10, 10) + self.increment, 0.001), MAX_MOVE_SECONDS)

    def start(self) -> Clock:
        return Clock(self.seconds, self.increment, self.moves or None)

    def after_move(self, clock: Clock, spent: float) -> Clock:
        """Time that is left at the end of a period carries over into the next."""
        left = clock.left - spent + self.increment
        if clock.moves_to_go == 1:
            return replace(self.start(), left=left + self.seconds)
        return Clock(left, self.increment, clock.moves_to_go and clock.moves_to_go - 1)

    def __str__(self) -> str:
        """As PDN's TimeControl tag has it."""
        parts = (self.seconds, self.increment) if self.increment else (self.seconds,)
        period = f"{self.moves}/" if self.moves else ""
        return period + "+".join(f"{part:.9f}".rstrip("0").rstrip(".") for part in parts)
