"""The `[fitness]` table: whom a population's individuals meet in a generation, and what they earn by it."""

import contextlib
import functools
import inspect
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from snowball.engine.arena.pairings import NOBODY, Pairings
from snowball.errors import SettingError, brief, unknown
from snowball.evolution.games import Games
from snowball.evolution.own_code import own_function
from snowball.support.limits import MAX_GAMES
from snowball.support.settings import Generations, Individuals, Names, Text, between, read_table, split_kind

_Points = Annotated[float, between(-1000, 1000)]
_Rounds = Annotated[int, between(0, MAX_GAMES)]
# Each source of opponents, with the defaults of the settings that it alone has.
_SOURCES: dict[str, dict[str, Any]] = {
    "hall": {"size": 20, "interval": 5, "nash": None},
    "fixed": {"opponents": ("material",)},
    "newcomers": {"spread": 1.0},
    "rivals": {"rival": None},
    "peers": {"pairings": None},
}
# Each kind is a shorthand: the source that `rounds` counts, and some defaults.
KINDS: dict[str, tuple[str, dict[str, int]]] = {
    "pairs": ("peers", {"rounds": 1}),
    "random": ("peers", {"rounds": 5}),
    "round-robin": ("peers", {"rounds": 1}),
    "hall-of-fame": ("hall", {"rounds": 8, "peers": 5}),
    "fixed": ("fixed", {"rounds": 8}),
    "newcomers": ("newcomers", {"rounds": 8}),
    "rivals": ("rivals", {"rounds": 8}),
}


@dataclass(frozen=True)
class Fitness:
    """A setting that is None is not in use, and is not stored. Get one from `read_fitness`."""

    kind: str
    rounds: _Rounds = 1
    both_colours: bool = True
    win: _Points = 1.0
    draw: _Points = 0.0
    loss: _Points = -1.0
    margin: _Points = 0.0
    # The user's, which takes the place of the points.
    function: Any = None
    # Rounds with each source other than the kind's own.
    peers: _Rounds | None = None
    hall: _Rounds | None = None
    fixed: _Rounds | None = None
    newcomers: _Rounds | None = None
    rivals: _Rounds | None = None
    # The user's, which says how peers meet.
    pairings: Any = None
    size: Individuals | None = None
    interval: Generations | None = None
    nash: bool | None = None
    opponents: Names | None = None
    spread: Annotated[float, between(0, 100)] | None = None
    rival: Text | None = None

    def __post_init__(self) -> None:
        put = functools.partial(object.__setattr__, self)
        put("function", own_function("fitness.function", self.function, ("games",)))
        put("pairings", own_function("fitness.pairings", self.pairings, ("size", "random"), "games"))
        if isinstance(self.opponents, str):
            put("opponents", (self.opponents,))
        if not self.loss <= self.draw <= self.win:
            raise SettingError("fitness.win, fitness.draw and fitness.loss must fall in that order")
        if self.loss == self.win and not self.margin:
            raise SettingError("fitness.win equals fitness.loss, so with no fitness.margin nothing is scored")

    @functools.cached_property
    def meetings(self) -> dict[str, int]:
        """The rounds with each source that has any."""
        rounds = {source: getattr(self, source) for source in _SOURCES} | {KINDS[self.kind][0]: self.rounds}
        return {source: count for source, count in rounds.items() if count}

    @functools.cached_property
    def follows_results(self) -> bool:
        """Whether each round of peers is paired only when the one before has been played."""
        return bool(self.pairings) and "games" in inspect.signature(self.pairings.thing).parameters

    def games(self, size: int, own_meetings: int | None = None) -> int:
        """In a generation. `own_meetings` is how many the user's pairings give, if that is known."""
        peers = {"pairs": size // 2, "round-robin": size * (size - 1) // 2}.get(self.kind, size)
        each = {"peers": 0 if own_meetings else peers, "fixed": size * len(self.opponents or ())}
        meetings = sum(rounds * each.get(source, size) for source, rounds in self.meetings.items())
        meetings += own_meetings or 0
        return meetings * (2 if self.both_colours else 1)

    def check(self, size: int) -> None:
        if self.kind == "pairs" and size % 2:
            raise SettingError(f"the pairs fitness needs an even population, not {size}")
        if self.kind == "round-robin" and size < 2:
            raise SettingError("the round-robin fitness needs a population of 2 or more")
        if (games := self.games(size)) > MAX_GAMES:
            raise SettingError(f"this fitness needs {games:,} games a generation; the limit is {MAX_GAMES:,}")

    def among_peers(self, size: int, random: np.random.Generator) -> Pairings:
        """Every round at once, unless they follow the results."""
        rounds = self.meetings.get("peers", 0)
        if self.pairings:
            return Pairings.joined([self.own_round(size, random) for _ in range(rounds)])
        if self.kind == "pairs":
            return Pairings.neighbours(size, rounds)
        pair_up = Pairings.round_robin if self.kind == "round-robin" else Pairings.at_random
        return pair_up(size, rounds, random)

    def own_round(self, size: int, random: np.random.Generator, **games: Games) -> Pairings:
        returned = self.pairings.thing(size, random, **games)
        if isinstance(returned, Iterable) and not isinstance(returned, np.ndarray):
            returned = list(itertools.islice(returned, MAX_GAMES + 1))
        with contextlib.suppress(TypeError, ValueError):
            pairs = np.asarray(returned)
            if not len(pairs):
                return NOBODY
            are_pairs = pairs.dtype.kind in "iu" and pairs.shape[1:] == (2,)
            if are_pairs and 0 <= pairs.min() <= pairs.max() < size:
                first, second = pairs.astype(int).T
                return Pairings(first, second, np.arange(len(pairs)))
        raise SettingError(
            f"{self.pairings} must return pairs of whole numbers from 0 to {size - 1}, not {_shown(returned)}"
        )

    def rate(self, games: Games) -> np.ndarray:
        """A fitness for each individual, or a row of objectives for each."""
        if self.function is None:
            points = np.array([self.loss, self.draw, self.win])[1 + games.result]
            return games.total(points + self.margin * games.margin if self.margin else points)
        returned = self.function.thing(games)
        with contextlib.suppress(TypeError, ValueError):
            # A tuple holds an array for each objective.
            fitness = np.column_stack(returned) if isinstance(returned, tuple) else np.asarray(returned)
            has_one_each = fitness.ndim in (1, 2) and len(fitness) == games.size
            if has_one_each and fitness.size and np.isfinite(fitness).all():
                # DEAP's habit is a tuple of one, but a strategy would sort that column the wrong way.
                return (fitness.ravel() if fitness.size == games.size else fitness).astype(float)
        raise SettingError(
            f"{self.function} must return a finite number for each of {games.size} individuals, or "
            f"a tuple of such arrays, as games.mean gives; not {_shown(returned)}"
        )


def _shown(returned: object) -> str:
    return " ".join(brief(returned).split())


def read_fitness(table: object, usual_kind: str) -> Fitness:
    kind, given = split_kind("fitness", table, usual_kind)
    if not isinstance(kind, str) or kind not in KINDS:
        raise unknown("fitness", kind, KINDS)
    own, defaults = KINDS[kind]
    settings: dict[str, Any] = defaults | {key: value for key, value in given.items() if value is not None}
    if own in settings:
        raise SettingError(
            f"the {kind} fitness counts its {own} in fitness.rounds: give that, not fitness.{own}"
        )
    for source, options in _SOURCES.items():
        if source == own or source in settings:
            settings = options | settings
        elif stray := sorted(options.keys() & settings.keys()):
            raise SettingError(f"fitness.{stray[0]} needs some rounds of {source}: give fitness.{source} too")
    return read_table(Fitness, "fitness", settings, kind, kind=kind)
