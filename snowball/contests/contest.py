"""Playing the pairings of a match or a tournament, and keeping every pair of games as it is finished."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np

from snowball.contests.books import Openings
from snowball.contests.referee import in_order, ready_to_play, referee
from snowball.contests.results import GameRecord, MatchResult
from snowball.contests.statistics import Sprt
from snowball.engine.arena.arrays import search_values
from snowball.engine.arena.batches import Played, schedule, with_both_colours
from snowball.engine.cluster.executor import Executor, Scheduler, open_executor
from snowball.engine.search.clocks import TimeControl
from snowball.errors import SettingError, whole_number
from snowball.players.outside import OutsidePlayer
from snowball.players.player import Player, group_of
from snowball.players.specs import Contestant
from snowball.support import limits
from snowball.support.console import take_time
from snowball.support.progress import Progress
from snowball.support.streams import stream

_MOVES_AT_ONCE = 2**21  # that a batch has room to record, which bounds its memory
# Pairs in a batch: enough to keep a cluster busy, or few, as a verdict makes the rest needless.
_CLUSTER_STRIDE, _SPRT_STRIDE = 16_384, 32
Matches = dict[tuple[int, int], MatchResult]
Result = TypeVar("Result")
_Steps = Generator[None, None, None]  # pauses whenever more games are finished


def _records(played: Played) -> Iterator[GameRecord]:
    games = played.games
    results, endings, plies = (games[name].tolist() for name in ("result", "ending", "plies"))
    first, second = ((games[f"{side}_nanoseconds"] / 1e9).tolist() for side in ("first", "second"))
    codes, values = played.move_codes(), search_values(played)
    return map(GameRecord, results, codes, values, endings, zip(first, second, strict=True), plies)


@dataclass
class Contest:
    """Each pairing plays every opening with both colours. `time_limit` is the seconds given for a move.

    Games are numbered through the pairings, and then through the openings. A `test` is for one pairing.
    """

    players: Sequence[Contestant]
    pairings: Sequence[tuple[int, int]]
    openings: Openings
    seed: int
    max_plies: int
    time_limit: float | None = None
    control: TimeControl | None = None
    test: Sprt | None = None

    def __post_init__(self) -> None:
        self.seed = whole_number("seed", self.seed, 0, limits.MAX_SEED)
        self.max_plies = whole_number("max_plies", self.max_plies, 1, limits.MAX_GAME_PLIES)
        for a, b in ((self.players[i], self.players[j]) for i, j in self.pairings):
            if isinstance(a, OutsidePlayer) and a.shares_state_with(b):
                raise SettingError(
                    f"{a} follows one game at a time, so it cannot play itself: make a second one"
                )
        self._seeds = stream(self.seed, "ties").integers(2**63, size=len(self.openings))
        self._finished: dict[int, GameRecord] = {}
        self._arrived: list[tuple[np.ndarray, Played]] = []  # games' numbers, and those games, not yet filed
        self._kernel_seconds = 0.0

    def play(
        self, sum_up: Callable[[Matches], Result], threads: int | None, scheduler: Scheduler, progress: bool
    ) -> Result:
        """Whatever cuts the games short leaves here with the result so far, or None, as its `partial`."""
        if scheduler is not None and not any(map(self._is_compiled, self.pairings)):
            raise SettingError(
                "a scheduler cannot play games with a clock or an outside player: leave it out"
            )
        total = 2 * len(self.openings) * len(self.pairings)
        try:
            with (
                open_executor(threads, scheduler) as executor,
                Progress(total, "games", shown=progress) as bar,
            ):
                try:
                    self._play_all(executor, bar)
                finally:
                    take_time()
            return sum_up(self._matches())
        except BaseException as stop:
            take_time()
            matches = self._matches()
            vars(stop)["partial"] = sum_up(matches) if matches else None
            raise

    def _is_compiled(self, pairing: tuple[int, int]) -> bool:
        a, b = self.players[pairing[0]], self.players[pairing[1]]
        return isinstance(a, Player) and isinstance(b, Player) and not self.control

    def _play_all(self, executor: Executor, bar: Progress) -> None:
        """Pairings that follow each other share their batches, unless they need a referee."""
        for is_compiled, group in itertools.groupby(self.pairings, self._is_compiled):
            pairings = list(group)
            games = (
                self._compiled(pairings, executor, bar) if is_compiled else self._refereed(pairings, executor)
            )
            scores = np.empty(0)
            with contextlib.closing(games):
                for _ in games:
                    bar.show(len(self._finished))
                    if self.test:
                        tested = len(scores)
                        latest = self._points(range(tested, len(self._finished) // 2))
                        scores = np.concatenate([scores, latest.mean(axis=1)])
                        if self.test.settled_after(scores, tested):
                            return

    def _fixtures(self, pairings: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The games of these pairs, which are numbered through `pairings`."""
        pairing, opening = np.divmod(pairs, len(self.openings))
        first, second = pairings[pairing].T
        fixtures = schedule(first, second, self.openings.positions[opening], self._seeds[opening])
        return with_both_colours(fixtures)

    def _compiled(self, pairings: list[tuple[int, int]], executor: Executor, bar: Progress) -> _Steps:
        numbers, places = np.unique(pairings, return_inverse=True)
        groups = [group_of(cast(Player, self.players[number])) for number in numbers]
        stride = _CLUSTER_STRIDE if executor.client else _MOVES_AT_ONCE // (2 * self.max_plies)
        pairs = np.arange(len(pairings) * len(self.openings))
        for batch in np.split(pairs, pairs[:: _SPRT_STRIDE if self.test else stride][1:]):
            played = executor.play(
                groups,
                self._fixtures(places.reshape(-1, 2), batch),
                max_plies=self.max_plies,
                record=True,
                timed=True,
                random_moves=self.openings.random_moves,
                progress=lambda done: bar.show(len(self._finished) + done),
                rescue=self._arrive,
            )
            self._arrive(np.arange(len(played.games)), played)
            self._kernel_seconds += played.kernel_seconds
            self._file_arrivals()
            yield

    def _arrive(self, numbers: np.ndarray, played: Played) -> None:
        self._arrived.append((len(self._finished) + numbers, played))

    def _file_arrivals(self) -> None:
        """This takes a while, so it is safe to do again after an interruption."""
        for numbers, played in self._arrived:
            self._finished.update(zip(numbers.tolist(), _records(played), strict=True))
        self._arrived.clear()

    def _refereed(self, pairings: list[tuple[int, int]], executor: Executor) -> _Steps:
        terms = self.max_plies, self.openings.random_moves, self.control
        seeds = self._fixtures(np.array([[0, 1]]), np.arange(len(self.openings)))["seed"].tolist()
        for a, b in ((self.players[i], self.players[j]) for i, j in pairings):
            games = (
                functools.partial(
                    referee, (b, a) if number % 2 else (a, b), self.openings.board(number // 2), seed, *terms
                )
                for number, seed in enumerate(seeds)
            )
            # An outside player may follow one game at a time, and be unsafe on threads.
            threads = 1 if any(isinstance(each, OutsidePlayer) for each in (a, b)) else executor.threads
            board = self.openings.board(0)
            with ready_to_play([a, b], board), contextlib.closing(in_order(games, threads)) as played:
                for game in played:
                    self._finished[len(self._finished)] = game
                    yield

    def _points(self, pairs: Sequence[int]) -> np.ndarray:
        """A row for each pair, with its first player's points in the two games."""
        results = [self._finished[2 * pair + colour].result for pair in pairs for colour in (0, 1)]
        return 0.5 + np.reshape(results, (-1, 2)) * [0.5, -0.5]

    def _matches(self) -> Matches:
        """A game counts only with its twin of the other colour, as one alone would bias the score."""
        self._file_arrivals()
        finished, count, report = self._finished, len(self.openings), None
        pairs = sorted(game // 2 for game in finished if game % 2 and game - 1 in finished)
        points = self._points(pairs)
        if self.test and pairs:
            enough = self.test.settled_after(points.mean(axis=1))
            pairs, points = pairs[:enough], points[:enough]
            report = self.test.report(points.mean(axis=1))
        matches, start = {}, 0
        for pairing, group in itertools.groupby(pairs, lambda pair: pair // count):
            own, (i, j) = list(group), self.pairings[pairing]
            matches[i, j] = MatchResult(
                self.players[i],
                self.players[j],
                points[start : start + len(own)],
                self.seed,
                self._kernel_seconds * len(own) / len(pairs),
                self.openings,
                [pair % count for pair in own],
                [finished[2 * pair + colour] for pair in own for colour in (0, 1)],
                report,
                self.time_limit,
                self.control,
            )
            start += len(own)
        return matches
