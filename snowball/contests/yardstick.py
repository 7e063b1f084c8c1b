"""How a run is measured: a match against one opponent, or against each of a field of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np

from snowball.contests.books import Openings, load_book, read_saved_book
from snowball.contests.contest import Contest
from snowball.contests.matches import openings_for, pair_count
from snowball.contests.statistics import score_interval
from snowball.engine.arena.batches import DEFAULT_MAX_PLIES
from snowball.engine.cluster.executor import Executor
from snowball.engine.compiled.threads import thread_count
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.players.runs.display import describe_field, describe_terms
from snowball.players.runs.folder import BOOKS, Folder, named_yardsticks
from snowball.players.runs.run import Run
from snowball.players.specs import PlayerSpec, load_player, own_budget
from snowball.support import limits
from snowball.support.settings import Chance, Depth, Generations, Names, Text, between, read_table

Plies = Annotated[int, between(0, limits.MAX_OPENING_PLIES)]
BookPlies = Annotated[int, between(0, limits.MAX_GAME_PLIES)]
_LIFTS = {
    "depth": ("nodes",),
    "book": ("opening_plies", "book_plies"),
    "opening_plies": ("book", "book_plies"),
}


@dataclass(frozen=True)
class Measure:
    """The match that shows progress. It has no effect on evolution.

    `nodes` takes the place of `depth`. With no `opening_plies` or `book`, its openings are the game's own.
    `games` and `final_games` are for each opponent.
    """

    against: Names = "material"
    depth: Depth = limits.DEFAULT_DEPTH
    every: Generations = 20
    games: Annotated[int, between(2, limits.MAX_GAMES)] = 108
    final_games: Annotated[int, between(2, limits.MAX_GAMES)] = limits.DEFAULT_GAMES
    opening_plies: Plies | None = None
    random_moves: Chance = 0.0
    nodes: Annotated[int, between(1, limits.MAX_MOVE_NODES)] | None = None
    book: Text | None = None
    book_plies: BookPlies | None = None

    def __post_init__(self) -> None:
        pair_count("measure.games", self.games)
        pair_count("measure.final_games", self.final_games)
        if self.book_plies is not None and not self.book:
            raise SettingError("measure.book_plies says where a book's games are cut, so it needs a book")

    @property
    def budget(self) -> Budget:
        return Budget(nodes=self.nodes) if self.nodes else Budget(self.depth)


def with_usual_budget(player: Player, own: Budget, usual: Budget) -> Player:
    """The number of playouts is part of what `mcts` is, as a yardstick or an opponent."""
    return player.with_budget(*astuple(own if own or player.evaluator.plays_out else usual))


class Score(NamedTuple):
    score: float
    low: float
    high: float
    kernel_seconds: float


class Yardstick(NamedTuple):
    measure: Measure
    opponents: Sequence[Player]
    book: Openings | None = None

    def openings(self, games: int, seed: int = 0) -> Openings:
        measure, game = self.measure, self.opponents[0].game
        return openings_for(game, games, seed, self.book, 0, measure.opening_plies, measure.random_moves)

    def score(self, player: Player, games: int, seed: int, executor: Executor) -> Score:
        """All meet it from the same openings, so for the interval an opening is one sample."""
        players, openings = [player, *self.opponents], self.openings(games, seed)
        pairings = [(0, number) for number in range(1, len(players))]
        contest = Contest(players, pairings, openings, seed, DEFAULT_MAX_PLIES)
        matches = contest.play(lambda each: each, executor.threads, executor.client, progress=False).values()
        by_opening = np.mean([each.pairs.mean(axis=1) for each in matches], axis=0)
        seconds = sum(each.kernel_seconds for each in matches)
        return Score(float(by_opening.mean()), *score_interval(by_opening), seconds)


@dataclass
class Remeasuring:
    """Measures finished runs by their own `[measure]`, with any `changes`.

    `against` takes the place of their yardsticks, and may hold anything that `load_player` takes.
    """

    changes: Mapping[str, Any] = field(default_factory=dict)
    against: Sequence[PlayerSpec] = ()
    executor: Executor = field(default_factory=lambda: Executor(thread_count(None)))

    def terms(self, run: Run) -> dict[str, Any]:
        """Its `[measure]` table, as changed."""
        # A change also lifts the setting that would overrule it, or clash with it.
        lifted = {name for key in self.changes for name in _LIFTS.get(key, ())}
        table = {key: value for key, value in run.recipe["measure"].items() if key not in lifted}
        names = [each if isinstance(each, str) else getattr(each, "name", str(each)) for each in self.against]
        return {**table, **self.changes, "against": names or table["against"]}

    def standard(self, run: Run) -> tuple[str, str]:
        """The game and the yardstick, in words. Scores compare only between runs that share both."""
        terms = self.terms(run)
        return str(run.recipe["game"]), f"{describe_field(terms['against'])} at {describe_terms(terms)}"

    def _yardstick(self, run: Run, opponents: Sequence[Player]) -> Yardstick:
        measure, game = read_table(Measure, "measure", self.terms(run)), opponents[0].game
        if not measure.book:
            return Yardstick(measure, opponents)
        if self.changes.keys() & {"book", "book_plies"}:
            return Yardstick(measure, opponents, load_book(game, measure.book, measure.book_plies))
        copy = Folder(run.path).inputs / BOOKS["measure"]
        return Yardstick(measure, opponents, read_saved_book(copy, game))

    def _player(self, run: Run, generation: int | None = None) -> Player:
        measure = read_table(Measure, "measure", self.terms(run))
        return run.best(generation).with_budget(*astuple(measure.budget))

    def score(self, run: Run) -> float:
        """The latest in its log, unless anything is changed."""
        if not (self.changes or self.against):
            return float(run.scores["score"][-1])
        player, opponents = self._player(run), []
        copies = {spec: Folder(run.path).inputs / file for file, spec in named_yardsticks(run.recipe).items()}
        for spec in self.against or copies:
            opponent = load_player(spec if self.against else copies[str(spec)], game=player.game)
            own = own_budget(spec)[1] if isinstance(spec, str) else Budget()
            opponents.append(with_usual_budget(opponent, own, player.budget))
        yardstick = self._yardstick(run, opponents)
        is_whole_book = "book" in self.changes and "final_games" not in self.changes
        games = 2 * len(yardstick.book or ()) if is_whole_book else yardstick.measure.final_games
        return yardstick.score(player, games, 0, self.executor).score

    def games_of_a_meeting(self, run: Run, seeds: int) -> int:
        """The seeds share as many as the run's own last match had, so a new yardstick changes no meeting."""
        return 2 * math.ceil(run.recipe["measure"]["final_games"] / seeds / 2)

    def meet(self, run: Run, other: Run, games: int, seed: int, generation: int | None = None) -> Score:
        """The run's last player against the other's, or against that of the other's `generation`."""
        yardstick = self._yardstick(run, [self._player(other, generation)])
        return yardstick.score(self._player(run), games, seed, self.executor)
