"""A recipe's `[search]`, `[measure]` and `[budget]` tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from snowball.engine.arena.batches import DEFAULT_MAX_PLIES
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError
from snowball.support import limits
from snowball.support.settings import Chance, Depth, Generations, Text, between

_Plies = Annotated[int, between(0, limits.MAX_OPENING_PLIES)]
# Not tuple[_Plies, _Plies]: msgspec 0.23 crashes on that in a union with a bounded int.
_Lengths = Annotated[
    _Plies | Annotated[tuple[_Plies, ...], Meta(min_length=2, max_length=2)],
    Meta(description=f"a whole number from 0 to {limits.MAX_OPENING_PLIES}, or a list of two"),
]


@dataclass(frozen=True)
class Training:
    """How training games are played. They start after `opening_plies` random moves, or any number from its
    first to its last. Each later move is random with the chance `random_moves`.

    `nodes`, unless it is 0, takes the place of `depth`.
    """

    depth: Depth = limits.TRAINING_DEPTH
    nodes: Annotated[int, between(0, limits.MAX_MOVE_NODES)] = 0
    opening_plies: _Lengths = limits.TRAINING_OPENING_PLIES
    max_plies: Annotated[int, between(1, limits.MAX_GAME_PLIES)] = DEFAULT_MAX_PLIES
    random_moves: Chance = 0.0

    def __post_init__(self) -> None:
        if isinstance(plies := self.opening_plies, tuple) and plies[0] > plies[1]:
            raise SettingError(f"search.opening_plies goes from the fewest to the most, not {list(plies)}")

    @property
    def budget(self) -> Budget:
        return Budget(nodes=self.nodes) if self.nodes else Budget(self.depth)


@dataclass(frozen=True)
class Measure:
    """The match that shows progress. It has no effect on evolution."""

    against: Text = "material"
    depth: Depth = limits.DEFAULT_DEPTH
    every: Generations = 20
    games: Annotated[int, between(2, limits.MAX_GAMES)] = 108
    final_games: Annotated[int, between(2, limits.MAX_GAMES)] = limits.DEFAULT_GAMES


@dataclass(frozen=True)
class Allowance:
    """What the training may cost in all, where 0 is no limit. Matches against the yardstick are free."""

    games: Annotated[int, between(0, 10**15)] = 0
    cpu_seconds: Annotated[float, between(0, 1e12)] = 0.0

    def is_spent(self, spent: Mapping[str, float], latest: Mapping[str, Any]) -> bool:
        """Whether one more generation, as costly as the latest, would go past it."""
        return any(
            limit and spent[name] + (latest.get(name) or 0) > limit for name, limit in vars(self).items()
        )

    @property
    def bar(self) -> tuple[str, float, str] | None:
        """What a progress bar counts: the log's column, its total and its unit."""
        if self.games:
            return "games", self.games, "games"
        return ("cpu_seconds", self.cpu_seconds, "CPU s") if self.cpu_seconds else None
