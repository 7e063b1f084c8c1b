"""Two players, and the same openings with both colours."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from snowball import arena
from snowball.contests.books import BookSpec, Openings, choose_openings
from snowball.contests.results import MatchResult
from snowball.contests.sprt import Sprt
from snowball.errors import SettingError, whole_number
from snowball.game import Game
from snowball.limits import DEFAULT_BOOK_PLIES, DEFAULT_GAMES, DEFAULT_SPRT_GAMES, MAX_GAMES, MAX_SEED
from snowball.loading import PlayerSpec, load_players
from snowball.player import Player, squad_of
from snowball.progress import Progress
from snowball.streams import stream

# Openings played at a time: few enough to bound the memory, or the games that a verdict makes needless.
_STRIDE, _SPRT_STRIDE = 2048, 32


def pair_count(name: str, games: int) -> int:
    if whole_number(name, games, 2, MAX_GAMES) % 2:
        raise SettingError(f"{name} must be even, as each opening is played with both colours, not {games}")
    return games // 2


def openings_for(
    game: Game, games: int | None, seed: int, book: BookSpec | None, book_plies: int
) -> Openings:
    """With no number of games, a book is played once through."""
    whole_number("seed", seed, 0, MAX_SEED)
    count = None if games is None else pair_count("games", games)
    return choose_openings(
        game, count if count or book is not None else DEFAULT_GAMES // 2, seed, book, book_plies
    )


@dataclass(frozen=True)
class Terms:
    """What every pairing of a contest shares."""

    openings: Openings
    seed: int
    max_plies: int
    threads: int | None

    def play(
        self, a: Player, b: Player, show: Callable[[int], None], test: Sprt | None = None
    ) -> MatchResult:
        count, stride = len(self.openings), _SPRT_STRIDE if test else _STRIDE
        seeds = stream(self.seed, "ties").integers(2**63, size=count)
        fixtures = arena.with_both_colours(arena.schedule(0, 1, self.openings.positions, seeds))
        points, seconds = np.empty((count, 2)), 0.0
        codes: list[np.ndarray] = []

        def show_after(earlier: int, done: int) -> None:
            show(earlier + done)

        for start in range(0, count, stride):
            played = arena.play(
                [squad_of(a), squad_of(b)],
                fixtures[2 * start : 2 * (start + stride)],
                max_plies=self.max_plies,
                threads=self.threads,
                record=True,
                progress=functools.partial(show_after, 2 * start),
            )
            points[start : start + stride] = 0.5 + played.games["result"].reshape(-1, 2) * [0.5, -0.5]
            codes += played.move_codes()
            seconds += played.kernel_seconds
            show(len(codes))
            if test and (enough := test.settled_after(points[: start + stride].mean(axis=1))):
                points, codes = points[:enough], codes[: 2 * enough]
                break
        report = test.report(points.mean(axis=1)) if test else None
        return MatchResult(a, b, points, self.seed, seconds, self.openings, codes, report)


def match(
    a: PlayerSpec,
    b: PlayerSpec,
    *,
    depth: int | None = None,
    games: int | None = None,
    seed: int = 0,
    game: str | Game | None = None,
    book: BookSpec | None = None,
    book_plies: int = DEFAULT_BOOK_PLIES,
    sprt: bool | Sequence[float] = False,
    max_plies: int = arena.DEFAULT_MAX_PLIES,
    threads: int | None = None,
    progress: bool = False,
) -> MatchResult:
    """Play `a` against `b`; each is a `Player`, a run, or anything that `load_player` takes.

    `book` is a file or a list of games or positions; a game gives its position after `book_plies`.
    `sprt` is True, `(elo0, elo1)` or `(elo0, elo1, alpha, beta)`; `games` is then the most to play.
    """
    test = Sprt.of(sprt)
    first, second = load_players([a, b], depth, game)
    if test and games is None and book is None:
        games = DEFAULT_SPRT_GAMES
    terms = Terms(openings_for(first.game, games, seed, book, book_plies), seed, max_plies, threads)
    with Progress(2 * len(terms.openings), "games", shown=progress) as bar:
        return terms.play(first, second, bar.show, test)
