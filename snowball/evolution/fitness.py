"""Fitness: who plays whom in a generation, the games as each individual saw them, and their points."""

import contextlib
import functools
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from snowball.engine.arena.arrays import Recording, move_arrays, search_values
from snowball.engine.arena.batches import Played
from snowball.engine.arena.pairings import Pairings
from snowball.engine.game.encoding import input_bits
from snowball.engine.game.interface import Game
from snowball.engine.search.records import ENDINGS
from snowball.errors import SettingError, brief
from snowball.evolution.own_code import own_function
from snowball.support.limits import MAX_GAMES
from snowball.support.settings import GameCount, Generations, Individuals, Text, between

_Names = Annotated[tuple[Text, ...], Meta(min_length=1, description="a list of names")]
_Points = Annotated[float, between(-1000, 1000)]


_COLUMNS = ("individual", "opponent", "moved_first", "result", "plies", "margin", "ending")


class Games:
    """Arrays with an entry for each game of each individual, so a game between two of them stands twice.

    There are `size` individuals, and opponents from outside are numbered after them. `result` is 1, 0 or -1.
    `margin` is the individual's lead in material at the end. `game` is the game's number in `arrays()`.
    """

    def __init__(self, game: Game, played: Played, size: int) -> None:
        games = played.games
        seats = np.concatenate([games["first"], games["second"]])
        ours = np.flatnonzero(seats < size)
        self.size, self.game = size, ours % len(games)
        self._game, self._played, self._rows = game, played, games[self.game]
        self.individual, self.moved_first = seats[ours], ours < len(games)
        self.opponent = np.where(self.moved_first, self._rows["second"], self._rows["first"])
        self.result = np.where(self.moved_first, 1, -1) * self._rows["result"]
        self.plies = self._rows["plies"]

    @functools.cached_property
    def ending(self) -> np.ndarray:
        """`rules`, `repetition`, `lack of progress` or `ply cap`."""
        return np.array(ENDINGS)[self._rows["ending"]]

    @functools.cached_property
    def margin(self) -> np.ndarray:
        last = np.column_stack([self._played.games[f"last_{word}"] for word in ("own", "foe", "extra")])
        # Summed in order and not by BLAS, whose order depends on the CPU.
        for_the_mover = (input_bits(self._game, last) * self._game.material).sum(axis=1, dtype=float)[
            self.game
        ]
        return np.where(self.moved_first == (self.plies % 2 == 0), for_the_mover, -for_the_mover)

    def total(self, values: ArrayLike) -> np.ndarray:
        """For each individual, the sum of its entries in `values`."""
        if np.shape(values) != self.individual.shape:
            raise SettingError(
                f"give a value for each of the {len(self)} entries, not shape {np.shape(values)}"
            )
        return np.bincount(self.individual, np.asarray(values, float), minlength=self.size)

    def mean(self, values: ArrayLike) -> np.ndarray:
        return self.total(values) / np.bincount(self.individual, minlength=self.size)

    @property
    def table(self) -> dict[str, Any]:
        """The columns, as `pandas.DataFrame` takes them."""
        return {name: getattr(self, name) for name in _COLUMNS}

    def arrays(self) -> dict[str, np.ndarray]:
        """A row for each move, seen by its maker: `inputs`, `value`, `result`, `player`, `game` and `ply`."""
        played, games = self._played, self._played.games
        if played.steps is None:
            raise SettingError(
                "these games kept no moves: evaluate(..., return_games=True) gives some that do"
            )
        openings = np.column_stack([games["own"], games["foe"], games["extra"]])
        players = np.column_stack([games["first"], games["second"]])
        recording = Recording(openings, players, games["result"], played.move_codes(), search_values(played))
        return move_arrays(self._game, recording)

    def __len__(self) -> int:
        return len(self.individual)

    def __repr__(self) -> str:
        return f"<Games: {len(self._played.games):,} of {self.size:,} individuals>"


@dataclass(frozen=True)
class Scheme(ABC):
    kind: ClassVar[str]

    rounds: GameCount = 1
    both_colours: bool = True
    win: _Points = 1.0
    draw: _Points = 0.0
    loss: _Points = -1.0
    margin: _Points = 0.0
    # The user's, which takes the place of the points.
    function: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "function", own_function("fitness.function", self.function, ("games",)))

    @abstractmethod
    def pairings(self, size: int, outsiders: int, random: np.random.Generator) -> Pairings: ...

    def pairings_in_a_round(self, size: int) -> int:
        return size

    def games(self, size: int) -> int:
        return self.rounds * self.pairings_in_a_round(size) * (2 if self.both_colours else 1)

    def check(self, size: int) -> None:
        if not self.loss <= self.draw <= self.win:
            raise SettingError("fitness.win, fitness.draw and fitness.loss must fall in that order")
        if self.loss == self.win and not self.margin:
            raise SettingError("fitness.win equals fitness.loss, so with no fitness.margin nothing is scored")
        if (games := self.games(size)) > MAX_GAMES:
            raise SettingError(f"this fitness needs {games:,} games a generation; the limit is {MAX_GAMES:,}")

    def remember(self, past: np.ndarray, best: np.ndarray, generation: int) -> np.ndarray:
        """The past players to keep after a generation, a row for each. They become opponents."""
        return past

    def rate(self, games: Games) -> np.ndarray:
        """A fitness for each individual, or a row of objectives for each."""
        if self.function is None:
            points = np.array([self.loss, self.draw, self.win])[1 + games.result]
            return games.total(points + self.margin * games.margin if self.margin else points)
        returned = self.function.thing(games)
        with contextlib.suppress(TypeError, ValueError):
            # A tuple holds an array for each objective.
            fitness = np.column_stack(returned) if isinstance(returned, tuple) else np.asarray(returned)
            if (
                fitness.ndim in (1, 2)
                and len(fitness) == games.size
                and fitness.size
                and np.isfinite(fitness).all()
            ):
                # DEAP's habit is a tuple of one, but a strategy would sort that column the wrong way.
                return (fitness.ravel() if fitness.size == games.size else fitness).astype(float)
        raise SettingError(
            f"{self.function} must return a finite number for each of {games.size} individuals, or "
            f"a tuple of such arrays, as games.mean gives; not {' '.join(brief(returned).split())}"
        )


@dataclass(frozen=True)
class Pairs(Scheme):
    """Individuals 2i and 2i + 1 play each other."""

    kind = "pairs"

    def pairings_in_a_round(self, size: int) -> int:
        return size // 2

    def check(self, size: int) -> None:
        super().check(size)
        if size % 2:
            raise SettingError(f"the pairs fitness needs an even population, not {size}")

    def pairings(self, size: int, outsiders: int, random: np.random.Generator) -> Pairings:
        return Pairings.neighbours(size, self.rounds)


@dataclass(frozen=True)
class RandomPairings(Scheme):
    """In each round, everyone moves first against a random other."""

    kind = "random"

    rounds: GameCount = 5

    def pairings(self, size: int, outsiders: int, random: np.random.Generator) -> Pairings:
        return Pairings.at_random(size, self.rounds, random)


@dataclass(frozen=True)
class RoundRobin(Scheme):
    """In each round, everyone meets everyone."""

    kind = "round-robin"

    def check(self, size: int) -> None:
        super().check(size)
        if size < 2:
            raise SettingError("the round-robin fitness needs a population of 2 or more")

    def pairings_in_a_round(self, size: int) -> int:
        return size * (size - 1) // 2

    def pairings(self, size: int, outsiders: int, random: np.random.Generator) -> Pairings:
        return Pairings.round_robin(size, self.rounds, random)


@dataclass(frozen=True)
class HallOfFame(Scheme):
    """Everyone plays `peers` rounds of the random scheme, and then meets one past best in each of `rounds`.

    The hall keeps the latest `size`, one each `interval`.
    """

    kind = "hall-of-fame"
    rounds: GameCount = 8
    peers: Annotated[int, between(0, MAX_GAMES)] = 5
    size: Individuals = 20
    interval: Generations = 5

    def games(self, size: int) -> int:
        return (self.peers + self.rounds) * size * (2 if self.both_colours else 1)

    def remember(self, past: np.ndarray, best: np.ndarray, generation: int) -> np.ndarray:
        # DEAP's HallOfFame ranks by fitness, which means nothing across generations here.
        return past if generation % self.interval else np.array([*past, best][-self.size :])

    def pairings(self, size: int, outsiders: int, random: np.random.Generator) -> Pairings:
        hall = Pairings.gauntlet(size, np.resize(random.permutation(outsiders), self.rounds))
        peers = Pairings.at_random(size, self.peers, random)
        apart = peers._replace(opening=peers.opening + hall.opening_count)
        return Pairings(*map(np.concatenate, zip(hall, apart, strict=True)))


@dataclass(frozen=True)
class FixedOpponents(Scheme):
    """In each round, everyone meets each of the named players."""

    kind = "fixed"

    rounds: GameCount = 8
    opponents: _Names | Text = ("material",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.opponents, str):
            object.__setattr__(self, "opponents", (self.opponents,))

    def pairings_in_a_round(self, size: int) -> int:
        return size * len(self.opponents)

    def pairings(self, size: int, outsiders: int, random: np.random.Generator) -> Pairings:
        return Pairings.gauntlet(size, np.tile(np.arange(outsiders), self.rounds))


SCHEMES: dict[str, type[Scheme]] = {
    scheme.kind: scheme for scheme in (Pairs, RandomPairings, RoundRobin, HallOfFame, FixedOpponents)
}
