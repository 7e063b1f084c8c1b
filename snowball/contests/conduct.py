"""How a contest's games ended and how long its players thought, and when either calls for a note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from snowball.contests.time_control import TimeControl
from snowball.players.outside import OutsidePlayer
from snowball.players.paced import PacedPlayer
from snowball.players.player import Player
from snowball.players.specs import Contestant

_MANY_CAPPED = 0.2  # of the games
_OVERRUN = 1.25  # times the limit, which leaves room for the cost of asking


@dataclass(frozen=True, eq=False)
class Conduct:
    """A row for each game of a match. `seconds` and `moves` have a column for `a`, and one for `b`."""

    endings: np.ndarray
    seconds: np.ndarray
    moves: np.ndarray
    time_limit: float | None
    control: TimeControl | None = None

    @classmethod
    def of(
        cls,
        endings: list[int],
        seconds: list[list[float]],
        turns: list[int],
        time_limit: float | None,
        control: TimeControl | None = None,
    ) -> Self:
        """Each game's `seconds` begin with the side that had the move: `a`, and in the next game `b`."""
        thought, moves = np.reshape(seconds, (-1, 2)), (np.array(turns, np.int64)[:, None] + [1, 0]) // 2
        for table in (thought, moves):
            table[1::2] = table[1::2, ::-1]
        return cls(np.array(endings, np.int64), thought, moves, time_limit, control)

    def mirrored(self) -> Self:
        order = np.arange(len(self.endings)) ^ 1
        seconds, moves = self.seconds[order, ::-1], self.moves[order, ::-1]
        return replace(self, endings=self.endings[order], seconds=seconds, moves=moves)


def duration(seconds: float) -> str:
    """To three figures, in the largest unit that it fills."""
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e6:.3g} us"


def describe_clock(clock: str | None) -> str:
    """The end of a result's title."""
    return f", on a clock of {clock} s" if clock else ""


def describe_endings(endings: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in endings.items() if count)


def cap_decided_many(endings: Mapping[str, int]) -> bool:
    return endings["ply cap"] >= _MANY_CAPPED * sum(endings.values())


def differ_only_in_idle_settings(a: Contestant, b: Contestant) -> bool:
    """Whether two are one player at one fixed depth, but for search settings that only deepening reads."""
    if not (isinstance(a, Player) and isinstance(b, Player)):
        return False
    is_paced = isinstance(a, PacedPlayer) or isinstance(b, PacedPlayer)
    is_one_depth = a.budget == b.budget and not (a.budget.deepens or is_paced)
    is_one_evaluator = a.evaluator.description() == b.evaluator.description()
    return a.search != b.search and is_one_depth and is_one_evaluator and np.array_equal(a.weights, b.weights)


def overrun_notes(players: Sequence[Contestant], seconds: Sequence[float], limit: float | None) -> list[str]:
    """Nothing can stop an outside player's thinking, so the limit binds only its opponents."""
    limits = (player.budget.seconds if player.budget else limit for player in players)
    return [
        f"{player} overran the time limit: it took {duration(mean)} a move, "
        f"{mean / allowed:.1f} times the {duration(allowed)} allowed"
        for player, mean, allowed in zip(players, seconds, limits, strict=True)
        if allowed and isinstance(player, OutsidePlayer) and mean > _OVERRUN * allowed
    ]
