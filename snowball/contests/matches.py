"""Two players, and the same openings with both colours."""

from collections.abc import Sequence

from snowball.contests.books import BookSpec, Openings, choose_openings
from snowball.contests.contest import Contest
from snowball.contests.results import MatchResult
from snowball.contests.statistics import Sprt
from snowball.engine.arena.batches import DEFAULT_MAX_PLIES
from snowball.engine.cluster.executor import Scheduler
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import ClockSpec, TimeControl
from snowball.errors import SettingError, whole_number
from snowball.players.specs import load_contestants
from snowball.support import limits
from snowball.support.settings import Chance, checked


def pair_count(name: str, games: int) -> int:
    games = whole_number(name, games, 2, limits.MAX_GAMES)
    if games % 2:
        raise SettingError(f"{name} must be even, as each opening is played with both colours, not {games}")
    return games // 2


def check_book_plies(book: BookSpec | None, book_plies: int) -> None:
    if book is None and book_plies != limits.DEFAULT_BOOK_PLIES:
        raise SettingError("book_plies says where a book's games are cut, so it needs a book")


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
    `"40/60"` gives 60 seconds for each 40 moves.
    `book` is a file or a list of games or positions; a game gives its position after `book_plies`.
    `opening_plies` gives shorter openings than the game's own, and 0 plays from the start.
    `random_moves` is the chance that any one move, of either side, is made at random.
    `sprt` is True, `(elo0, elo1)` or `(elo0, elo1, alpha, beta)`; `games` is then the most to play.
    `scheduler` is a Dask scheduler's address, or a `Client`.

    An exception that cuts the games short has the result so far, or None, as its `partial`.
    """
    check_book_plies(book, book_plies)
    test = Sprt.of(sprt)
    budget, control = Budget(depth, seconds, nodes), TimeControl.of(clock)
    first, second = load_contestants([a, b], budget, game, has_clock=bool(control))
    if test and games is None and book is None:
        games = limits.DEFAULT_SPRT_GAMES
    openings = openings_for(first.game, games, seed, book, book_plies, opening_plies, random_moves)
    contest = Contest([first, second], [(0, 1)], openings, seed, max_plies, budget.seconds, control, test)
    return contest.play(lambda matches: matches[0, 1], threads, scheduler, progress)
