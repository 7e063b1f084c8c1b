"""How much a player may search for each move."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Self

from snowball.errors import SettingError, brief
from snowball.support.limits import MAX_MOVE_NODES, MAX_MOVE_SECONDS
from snowball.support.settings import Depth, between, check_fields

_PART = r"-?[0-9]{1,18}(?: ?n(?:odes)?)?|-?(?:[0-9]{1,9}\.?[0-9]{0,9}|\.[0-9]{1,9}) ?(?:ms|s|secs?|seconds?)"
SPELLING = rf"(?ai: ?(?:{_PART})(?:, ?(?:{_PART})){{0,2}})"


@dataclass(frozen=True)
class Budget:
    """The limits on one move. A search ends at whichever of them it meets first."""

    depth: Depth | None = None
    seconds: Annotated[float, between(0.001, MAX_MOVE_SECONDS)] | None = None
    nodes: Annotated[int, between(1, MAX_MOVE_NODES)] | None = None

    def __post_init__(self) -> None:
        check_fields(self)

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
        """Whether the depth is not known beforehand, so that only a search that deepens can keep to it."""
        return self.seconds is not None or self.nodes is not None

    def __bool__(self) -> bool:
        return self.depth is not None or self.deepens

    def __str__(self) -> str:
        parts = ((self.depth, "{}"), (self.seconds, "{:g}s"), (self.nodes, "{}n"))
        return ",".join(form.format(limit) for limit, form in parts if limit is not None)
