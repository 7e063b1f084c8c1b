"""Hub's `level`: how much an engine may search.

Hub adds the increment before a move, so its `time` is a clock's `left` less the increment.
"""

import math
from typing import NamedTuple

from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.errors import SettingError, brief
from snowball.support.limits import MAX_DEPTH, MAX_MOVE_NODES, MAX_MOVE_SECONDS

_KINDS = ("depth", "nodes", "move-time", "time", "infinite")
_SHORTEST_SECONDS = 0.001


class Level(NamedTuple):
    """With neither a limit nor a clock, it is infinite."""

    budget: Budget
    clock: Clock | None = None


def _seconds(seconds: float | None) -> str | None:
    return None if seconds is None else f"{seconds:.4f}".rstrip("0").rstrip(".")


def format_level(level: Level) -> dict[str, object]:
    budget, clock = level
    arguments: dict[str, object] = {"depth": budget.depth, "nodes": budget.nodes}
    arguments["move-time"] = _seconds(budget.seconds)
    if clock:
        increment = min(clock.increment, clock.left)
        arguments["moves"] = clock.moves_to_go
        arguments |= {"time": _seconds(clock.left - increment), "inc": _seconds(increment or None)}
    return arguments


def parse_level(arguments: dict[str, str]) -> Level:
    """A limit past what the search takes is brought within it: clients send `depth=99` to mean none."""

    def number(key: str, low: float, high: float) -> float | None:
        if key not in arguments:
            return None
        try:
            value = float(arguments[key])
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise SettingError(f"a level's {key} must be a number, not {brief(arguments[key])}")
        return min(max(value, low), high)

    def whole(key: str, low: int, high: int) -> int | None:
        return int(number(key, low, high) or 0) or None

    if not any(kind in arguments for kind in _KINDS):
        raise SettingError(f"a level needs one of {', '.join(_KINDS)}")
    seconds = number("move-time", _SHORTEST_SECONDS, MAX_MOVE_SECONDS)
    budget = Budget(whole("depth", 1, MAX_DEPTH), seconds, whole("nodes", 1, MAX_MOVE_NODES))
    if (time := number("time", -MAX_MOVE_SECONDS, 1_000 * MAX_MOVE_SECONDS)) is None:
        return Level(budget)
    increment = number("inc", 0, MAX_MOVE_SECONDS) or 0.0
    return Level(budget, Clock(max(time + increment, _SHORTEST_SECONDS), increment, whole("moves", 0, 1_000)))
