"""Two players, and the same openings with both colours."""

import contextlib
import functools
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

import numpy as np

from snowball.contests.books import BookSpec, Openings, choose_openings
from snowball.contests.referee import in_order, ready_to_play, referee
from snowball.contests.results import GameRecord, MatchResult
from snowball.contests.statistics import Sprt
from snowball.engine.arena.arrays import search_values
from snowball.engine.arena.batches import DEFAULT_MAX_PLIES, schedule, with_both_colours
from snowball.engine.cluster.executor import Executor, Scheduler, open_executor
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import ClockSpec, TimeControl
from snowball.errors import SettingError, whole_number
from snowball.players.outside import OutsidePlayer
from snowball.players.player import Player, group_of
from snowball.players.specs import Contestant, load_contestants
from snowball.support import limits
from snowball.support.progress import Progress
from snowball.support.settings import Chance, checked
from snowball.support.streams import stream

# Openings played at a time: few enough to bound the memory, or the games that a verdict makes needless.
_STRIDE, _CLUSTER_STRIDE, _SPRT_STRIDE = 1024, 16_384, 32
Show = Callable[[int], None]
# Whole pairs of games, a few at a time, each time with the seconds that kernels spent on them.
_Batches = Generator[tuple[list[GameRecord], float], None, None]


def pair_count(name: str, games: int) -> int:
    games = whole_number(name, games, 2, limits.MAX_GAMES)
    if games % 2:
        raise SettingError(f"{name} must be even, as each opening is played with both colours, not {games}")
    return games // 2


def openings_for(
    game: Game,
    games: int | None,
    seed: int,
    book: BookSpec | None,
    book_plies: int,
    opening_plies: int | None = None,
    random_moves: float = 0.0,
) -> Openings:
    """With no number of games, a book is played once through."""
    seed = whole_number("seed", seed, 0, limits.MAX_SEED)
    if games is None and book is None:
        games = limits.DEFAULT_GAMES
    count = None if games is None else pair_count("games", games)
    chance = checked("random_moves", random_moves, Chance)
    return choose_openings(game, count, seed, book, book_plies, opening_plies, chance)


@dataclass(frozen=True)
class Terms:
    """What every pairing of a contest shares. `time_limit` is the seconds that it gives for a move."""

    openings: Openings
    seed: int
    max_plies: int
    executor: Executor
    time_limit: float | None = None
    control: TimeControl | None = None

    def __post_init__(self) -> None:
        for name, low, high in (("seed", 0, limits.MAX_SEED), ("max_plies", 1, limits.MAX_GAME_PLIES)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))

    def _compiled(self, a: Player, b: Player, fixtures: np.ndarray, show: Show, stride: int) -> _Batches:
        def show_after(earlier: int, done: int) -> None:
            show(earlier + done)

        for start in range(0, len(fixtures), 2 * stride):
            played = self.executor.play(
                [group_of(a), group_of(b)],
                fixtures[start : start + 2 * stride],
                max_plies=self.max_plies,
                record=True,
                timed=True,
                random_moves=self.openings.random_moves,
                progress=functools.partial(show_after, start),
            )
            games = played.games
            results, endings, plies = (games[name].tolist() for name in ("result", "ending", "plies"))
            seconds = np.column_stack([games["first_nanoseconds"], games["second_nanoseconds"]]) / 1e9
            codes, values = played.move_codes(), search_values(played)
            records = map(GameRecord, results, codes, values, endings, seconds.tolist(), plies)
            yield list(records), played.kernel_seconds

    def _refereed(self, a: Contestant, b: Contestant, fixtures: np.ndarray) -> _Batches:
        if isinstance(a, OutsidePlayer) and a.shares_state_with(b):
            raise SettingError(f"{a} follows one game at a time, so it cannot play itself: make a second one")
        terms = self.max_plies, self.openings.random_moves, self.control
        games = (
            functools.partial(
                referee, (b, a) if number % 2 else (a, b), self.openings.board(number // 2), seed, *terms
            )
            for number, seed in enumerate(fixtures["seed"].tolist())
        )
        # An outside player may follow one game at a time, and be unsafe on threads.
        threads = 1 if any(isinstance(each, OutsidePlayer) for each in (a, b)) else self.executor.threads
        board = self.openings.board(0)
        with ready_to_play([a, b], board), contextlib.closing(in_order(games, threads)) as played:
            for pair in zip(played, played, strict=True):
                yield list(pair), 0.0

    def play(self, a: Contestant, b: Contestant, show: Show, test: Sprt | None = None) -> MatchResult:
        seeds = stream(self.seed, "ties").integers(2**63, size=len(self.openings))
        fixtures = with_both_colours(schedule(0, 1, self.openings.positions, seeds))
        if isinstance(a, Player) and isinstance(b, Player) and not self.control:
            stride = _SPRT_STRIDE if test else _CLUSTER_STRIDE if self.executor.client else _STRIDE
            batches = self._compiled(a, b, fixtures, show, stride)
        else:
            batches = self._refereed(a, b, fixtures)
        points, kernel_seconds = np.empty((0, 2)), 0.0
        records: list[GameRecord] = []
        with contextlib.closing(batches):
            for batch, seconds in batches:
                tested, results = len(points), [game.result for game in batch]
                points = np.concatenate([points, 0.5 + np.reshape(results, (-1, 2)) * [0.5, -0.5]])
                records += batch
                kernel_seconds += seconds
                show(len(records))
                if test and (enough := test.settled_after(points.mean(axis=1), tested)):
                    points, records = points[:enough], records[: 2 * enough]
                    break
        report = test.report(points.mean(axis=1)) if test else None
        timing = self.time_limit, self.control
        return MatchResult(a, b, points, self.seed, kernel_seconds, self.openings, records, report, *timing)


def match(
    a: object,
    b: object,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    nodes: int | None = None,
    clock: ClockSpec | None = None,
    games: int | None = None,
    seed: int = 0,
    game: str | Game | None = None,
    book: BookSpec | None = None,
    book_plies: int = limits.DEFAULT_BOOK_PLIES,
    opening_plies: int | None = None,
    random_moves: float = 0.0,
    sprt: bool | Sequence[float] = False,
    max_plies: int = DEFAULT_MAX_PLIES,
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = False,
) -> MatchResult:
    """Play `a` against `b`; each is anything that `load_player` takes, or any object that picks moves.

    `clock` is each side's seconds for a game and its increment for a move: `"10+0.1"` or `(10, 0.1)`.
    `book` is a file or a list of games or positions; a game gives its position after `book_plies`.
    `opening_plies` gives shorter openings than the game's own, and 0 plays from the start.
    `random_moves` is the chance that any one move, of either side, is made at random.
    `sprt` is True, `(elo0, elo1)` or `(elo0, elo1, alpha, beta)`; `games` is then the most to play.
    `scheduler` is a Dask scheduler's address, or a `Client`.
    """
    test = Sprt.of(sprt)
    budget, control = Budget(depth, seconds, nodes), TimeControl.of(clock)
    first, second = load_contestants([a, b], budget, game, has_clock=bool(control))
    if test and games is None and book is None:
        games = limits.DEFAULT_SPRT_GAMES
    openings = openings_for(first.game, games, seed, book, book_plies, opening_plies, random_moves)
    with (
        open_executor(threads, scheduler) as executor,
        Progress(2 * len(openings), "games", shown=progress) as bar,
    ):
        terms = Terms(openings, seed, max_plies, executor, budget.seconds, control)
        return terms.play(first, second, bar.show, test)
