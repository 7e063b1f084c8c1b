"""How much a player may search for each move."""

import numbers
import re
from dataclasses import dataclass
from typing import Any, Self

from snowball.errors import SettingError, brief, whole_number
from snowball.support.limits import MAX_DEPTH, MAX_MOVE_NODES, MAX_MOVE_SECONDS

_PART = r"-?[0-9]{1,18}(?: ?n(?:odes)?)?|-?(?:[0-9]{1,9}\.?[0-9]{0,9}|\.[0-9]{1,9}) ?(?:ms|s|secs?|seconds?)"
SPELLING = rf"(?ai: ?(?:{_PART})(?:, ?(?:{_PART})){{0,2}})"
_MIN_SECONDS = 0.001


@dataclass(frozen=True)
class Budget:
    """A depth alone is searched exactly. With seconds or nodes, the search deepens until a limit is met."""

    depth: int | None = None
    seconds: float | None = None
    nodes: int | None = None

    def __post_init__(self) -> None:
        if self.depth is not None:
            object.__setattr__(self, "depth", whole_number("depth", self.depth, 1, MAX_DEPTH))
        if self.nodes is not None:
            whole_number("nodes", self.nodes, 1, MAX_MOVE_NODES)
        is_number = isinstance(self.seconds, numbers.Real) and not isinstance(self.seconds, bool)
        if self.seconds is not None and not (is_number and _MIN_SECONDS <= self.seconds <= MAX_MOVE_SECONDS):
            raise SettingError(
                f"time must be from {_MIN_SECONDS} to {MAX_MOVE_SECONDS} s, not {brief(self.seconds)}"
            )

    @classmethod
    def parse(cls, text: str) -> Self:
        """From text that fits `SPELLING`, such as `6`, `0.5s`, `100ms`, `20000n` or `12,1s`."""
        limits: dict[str, Any] = {}
        for number, unit in re.findall(r"([-0-9.]+) ?([a-z]*)", text.lower()):
            name = "depth" if not unit else "nodes" if unit.startswith("n") else "seconds"
            if name in limits:
                raise SettingError(f"{brief(text)} gives the {name} twice: a comma separates two limits")
            limits[name] = float(number) / (1000 if unit == "ms" else 1) if name == "seconds" else int(number)
        return cls(**limits)

    @property
    def deepens(self) -> bool:
        return self.seconds is not None or self.nodes is not None

    def __bool__(self) -> bool:
        return self.depth is not None or self.deepens

    def __str__(self) -> str:
        parts = ((self.depth, "{}"), (self.seconds, "{:g}s"), (self.nodes, "{}n"))
        return ",".join(form.format(limit) for limit, form in parts if limit is not None)
