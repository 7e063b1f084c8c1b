"""The openings of a match, from the game's own tree or from a user's book."""

import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from snowball.engine.arena.openings import after_forced_moves, one_ply_on, positions_after
from snowball.engine.evaluators.catalogue import built_in_games
from snowball.engine.game.interface import Board, Game
from snowball.engine.game.reading import read_transcripts
from snowball.engine.game.transcript import Transcript
from snowball.errors import FileError, SettingError, brief, whole_number
from snowball.support.files.formats import BOOK, PathLike
from snowball.support.files.text import user_path
from snowball.support.limits import DEFAULT_BOOK_PLIES, MAX_GAME_PLIES
from snowball.support.streams import stream

_MAX_DEEPENING = 20


@dataclass(frozen=True, eq=False)
class Openings:
    """A row of `positions` and a turn for each. `plies` is how far they lie past the start, or the book.

    `random_moves` is the chance that each later move is random. Only with some may an opening come twice.
    """

    game: Game
    positions: np.ndarray
    turns: np.ndarray
    plies: int
    book: str | None = None
    notes: tuple[str, ...] = ()
    random_moves: float = 0.0

    def __len__(self) -> int:
        return len(self.positions)

    def board(self, index: int) -> Board:
        return self.game.board.from_position(self.positions[index], int(self.turns[index]))

    def save(self, path: PathLike) -> None:
        """A run keeps a copy of each book that it uses."""
        BOOK.write_arrays(path, {"book": self.book}, {"positions": self.positions, "turns": self.turns})

    def __str__(self) -> str:
        plies = f"{self.plies} {'ply' if self.plies == 1 else 'plies'}"
        source = f"openings {plies} in"
        if self.book is not None:
            source = f"{plies} past {self.book}" if self.plies else self.book
        elif self.random_moves and not self.plies:
            source = "the start"
        return f"{source}, with {100 * self.random_moves:g}% random moves" if self.random_moves else source


BookSpec = PathLike | Iterable[Transcript | Board | str] | Openings


def read_saved_book(path: PathLike, game: Game) -> Openings:
    about, arrays = BOOK.read_arrays(path)
    positions, turns = (arrays.get(name, np.zeros(0)) for name in ("positions", "turns"))
    if not turns.size or (positions.shape, positions.dtype) != ((turns.size, 3), np.int64):
        raise FileError(f"{path} is damaged: it holds no openings")
    return Openings(game, positions, turns, 0, str(about.get("book")))


def read_games(game: Game, path: PathLike) -> Iterator[Transcript]:
    """With the game's own reader, or else the one that fits any game."""
    yield from game.read(path) if game.read else read_transcripts(game.board, path)


def _opening_of(game: Game, entry: object, plies: int, faults: list[str], doubts: list[str]) -> Board | None:
    if isinstance(entry, str):
        entry = game.board(entry)
    if isinstance(entry, game.board):
        entry = Transcript(entry, [])
    if not isinstance(entry, Transcript) or entry.start.game is not game:
        raise SettingError(f"a book holds {game.name} games, boards or FENs, not {brief(entry)}")
    board = entry.start
    for move in entry.moves[:plies]:
        board = board.play(move)
    if entry.errors and len(entry.moves) < max(plies, 1):
        faults.append(str(entry.errors[0]))
        return None
    doubts += map(str, entry.warnings)
    return None if board.outcome else board


def _first_of_each(game: Game, positions: np.ndarray) -> np.ndarray:
    forms = game.canonical(positions) if game.canonical else positions
    return np.unique(forms, axis=0, return_index=True)[1]


def _distinct(game: Game, positions: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions are seen by the mover, so one with the colours swapped is the same pair of games.
    So are two that transpose before either side has a choice."""
    first = _first_of_each(game, positions)
    first = first[np.sort(_first_of_each(game, after_forced_moves(game, positions[first])))]
    return positions[first], turns[first]


def _game_with_book(name: str) -> str | None:
    return next((game.name for game in built_in_games() if name in game.books), None)


def load_book(game: Game, book: BookSpec, plies: int | None = None) -> Openings:
    """Its distinct positions. A game gives the one after `plies`."""
    if isinstance(book, Openings):
        return book
    plies = whole_number("book_plies", DEFAULT_BOOK_PLIES if plies is None else plies, 0, MAX_GAME_PLIES)
    if isinstance(book, str) and book in game.books:
        name, book = f"the {book}", game.books[book]()
    elif isinstance(book, str) and not os.path.exists(book) and (other := _game_with_book(book)):
        raise SettingError(f"{book} is a book for {other}, not for {game.name}")
    elif isinstance(book, str | os.PathLike):
        name, book = os.fspath(book), read_games(game, user_path(book))
    elif isinstance(book, Iterable):
        name = "the book"
    else:
        raise SettingError(f"a book is a path, or a list of games, boards or FENs, not {brief(book)}")
    faults: list[str] = []
    doubts: list[str] = []
    found = (_opening_of(game, entry, plies, faults, doubts) for entry in book)
    rows = [board and (*board.position, board.turn) for board in found]
    usable = np.array([row for row in rows if row], np.int64)
    example = f" ({faults[0]})" if faults else ""
    if not len(usable):
        raise SettingError(f"{name} has no opening that can be played{example}")
    positions, turns = _distinct(game, usable[:, :3], usable[:, 3])
    left_out = {
        f"unreadable{example}": len(faults),
        "already over": len(rows) - len(usable) - len(faults),
        "repeats": len(usable) - len(turns),
    }
    notes = [f"{n} of {len(rows)} in {name} are {why}, and left out" for why, n in left_out.items() if n]
    if doubts:
        more = f" (and {len(doubts) - 1} more)" if len(doubts) > 1 else ""
        notes.append(f"in {name}, {doubts[0]}{more}")
    return Openings(game, positions, turns, 0, name, tuple(notes))


def _all_after(game: Game, plies: int) -> Openings:
    positions = positions_after(game, plies)
    return Openings(game, *_distinct(game, positions, np.full(len(positions), plies % 2)), plies)


def _ever_deeper(game: Game, book: Openings | None) -> Iterator[Openings]:
    if book is None:
        yield from (_all_after(game, plies) for plies in itertools.count(game.opening_plies))
    while book is not None:
        yield book
        by_turn = [one_ply_on(game, book.positions[book.turns == turn]) for turn in (1, 0)]
        turns = np.repeat([0, 1], [len(positions) for positions in by_turn])
        deeper = _distinct(game, np.concatenate(by_turn), turns)
        book = Openings(game, *deeper, book.plies + 1, book.book, book.notes)


def _sample(level: Openings, count: int | None, seed: int) -> Openings:
    """If `count` is more than there are, they come round again, so that all have an equal share."""
    chosen = np.resize(stream(seed, "openings").permutation(len(level)), count or len(level))
    notes = level.notes
    if len(chosen) > len(level) > 1:
        notes += (f"the {len(level)} openings are repeated, so the intervals hold for those openings alone",)
    return replace(level, positions=level.positions[chosen], turns=level.turns[chosen], notes=notes)


def choose_openings(
    game: Game,
    count: int | None,
    seed: int,
    book: BookSpec | None = None,
    book_plies: int = 0,
    opening_plies: int | None = None,
    random_moves: float = 0.0,
) -> Openings:
    """`count` openings in a seeded order, or all there are.

    With random moves, one may come many times. Without, they are distinct, from the first depth that has
    enough, unless `opening_plies` fixes the depth.
    """
    if book is not None and opening_plies is not None:
        raise SettingError("a book has its own openings: give it or opening_plies, not both")
    loaded = None if book is None else load_book(game, book, book_plies)
    levels: Iterable[Openings] = itertools.islice(_ever_deeper(game, loaded), _MAX_DEEPENING)
    if opening_plies is not None:
        # Every position of that depth is listed, and only the game knows how deep that is affordable.
        levels = [_all_after(game, whole_number("opening_plies", opening_plies, 0, game.opening_plies))]
    sizes: list[int] = []
    for level in levels:
        if len(level) >= (count if count and not random_moves else 1):
            notes = level.notes
            if sizes:
                source = f"{level.book} gives" if loaded else "the usual openings give"
                notes += (f"{source} only {2 * sizes[0]} distinct games, so the openings were deepened",)
            return _sample(replace(level, notes=notes, random_moves=random_moves), count, seed)
        sizes.append(len(level))
    if opening_plies is not None:
        raise SettingError(
            f"{level} give only {2 * len(level)} distinct games: play fewer, or add random moves"
        )
    source = str(loaded.book) if loaded else game.name
    raise SettingError(f"{source} gives at most {2 * max(sizes)} distinct games: ask for no more")
