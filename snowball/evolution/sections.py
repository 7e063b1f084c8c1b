"""A recipe's `[search]`, `[measure]` and `[budget]` tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from snowball.engine.arena.batches import DEFAULT_MAX_PLIES
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, whole_number
from snowball.support import limits
from snowball.support.settings import Chance, Depth, Generations, Text, between, checked

_Plies = Annotated[int, between(0, limits.MAX_OPENING_PLIES)]
# The bounds are checked apart: msgspec 0.23 crashes on a union of a bounded number and a tuple.
_Lengths = Annotated[
    int | tuple[int, int],
    Meta(description=f"a whole number from 0 to {limits.MAX_OPENING_PLIES}, or a list of two"),
]
_RandomPlies = Annotated[
    _Plies | Literal["all"] | None,
    Meta(description=f"a whole number from 0 to {limits.MAX_OPENING_PLIES}, or all"),
]


def checked_lengths(name: str, given: object) -> int | tuple[int, int]:
    """Of openings: one, or the fewest plies and the most."""
    plies = checked(name, given, _Lengths)
    ends = plies if isinstance(plies, tuple) else (plies, plies)
    fewest, most = (whole_number(name, end, 0, limits.MAX_OPENING_PLIES) for end in ends)
    if fewest > most:
        raise SettingError(f"{name} goes from the fewest to the most, not {list(plies)}")
    return plies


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
    # If given, only this many of an opening's plies are random, and the best player so far makes the rest.
    random_plies: _RandomPlies = None

    def __post_init__(self) -> None:
        if self.random_plies == "all":
            object.__setattr__(self, "random_plies", None)
        plies = checked_lengths("search.opening_plies", self.opening_plies)
        fewest = plies[0] if isinstance(plies, tuple) else plies
        if isinstance(self.random_plies, int) and self.random_plies > fewest:
            raise SettingError(
                f"search.random_plies is {self.random_plies}, and an opening may have only {fewest} plies: "
                "lower it, or set it to all"
            )

    @property
    def budget(self) -> Budget:
        return Budget(nodes=self.nodes) if self.nodes else Budget(self.depth)


@dataclass(frozen=True)
class Measure:
    """The match that shows progress. It has no effect on evolution.

    `nodes` takes the place of `depth`. With no `opening_plies`, its openings are the game's own.
    """

    against: Text = "material"
    depth: Depth = limits.DEFAULT_DEPTH
    every: Generations = 20
    games: Annotated[int, between(2, limits.MAX_GAMES)] = 108
    final_games: Annotated[int, between(2, limits.MAX_GAMES)] = limits.DEFAULT_GAMES
    opening_plies: _Plies | None = None
    random_moves: Chance = 0.0
    nodes: Annotated[int, between(1, limits.MAX_MOVE_NODES)] | None = None

    @property
    def budget(self) -> Budget:
        return Budget(nodes=self.nodes) if self.nodes else Budget(self.depth)


@dataclass(frozen=True)
class TrainingBudget:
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
