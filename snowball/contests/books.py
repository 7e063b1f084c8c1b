"""The openings of a match: distinct positions, from the game's own tree or from a user's book."""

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
from snowball.errors import SettingError, brief, whole_number
from snowball.support.files.formats import PathLike
from snowball.support.files.text import user_path
from snowball.support.limits import MAX_GAME_PLIES
from snowball.support.streams import stream

BookSpec = PathLike | Iterable[Transcript | Board | str]
_MAX_DEEPENING = 20


@dataclass(frozen=True, eq=False)
class Openings:
    """A row of `positions` and a turn for each. `plies` is how far they lie past the start, or the book."""

    game: Game
    positions: np.ndarray
    turns: np.ndarray
    plies: int
    book: str | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.positions)

    def board(self, index: int) -> Board:
        return self.game.board.from_position(self.positions[index], int(self.turns[index]))

    def __str__(self) -> str:
        plies = f"{self.plies} {'ply' if self.plies == 1 else 'plies'}"
        if self.book is None:
            return f"openings {plies} in"
        return f"{plies} past {self.book}" if self.plies else self.book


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


def _load(game: Game, book: BookSpec, plies: int) -> Openings:
    plies = whole_number("book_plies", plies, 0, MAX_GAME_PLIES)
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


def _ever_deeper(game: Game, book: Openings | None) -> Iterator[Openings]:
    if book is None:
        for plies in itertools.count(game.opening_plies):
            positions = positions_after(game, plies)
            yield Openings(game, *_distinct(game, positions, np.full(len(positions), plies % 2)), plies)
    while book is not None:
        yield book
        by_turn = [one_ply_on(game, book.positions[book.turns == turn]) for turn in (1, 0)]
        turns = np.repeat([0, 1], [len(positions) for positions in by_turn])
        deeper = _distinct(game, np.concatenate(by_turn), turns)
        book = Openings(game, *deeper, book.plies + 1, book.book, book.notes)


def choose_openings(
    game: Game, count: int | None, seed: int, book: BookSpec | None = None, book_plies: int = 0
) -> Openings:
    """`count` distinct openings in a seeded order, or all there are, from the first depth that has enough."""
    sizes: list[int] = []
    loaded = None if book is None else _load(game, book, book_plies)
    for level in itertools.islice(_ever_deeper(game, loaded), _MAX_DEEPENING):
        if len(level) >= (count or 1):
            chosen = stream(seed, "openings").permutation(len(level))[:count]
            notes = level.notes
            if sizes:
                source = f"{level.book} gives" if loaded else "the usual openings give"
                notes += (f"{source} only {2 * sizes[0]} distinct games, so the openings were deepened",)
            return replace(level, positions=level.positions[chosen], turns=level.turns[chosen], notes=notes)
        sizes.append(len(level))
    source = str(loaded.book) if loaded else game.name
    raise SettingError(f"{source} gives at most {2 * max(sizes)} distinct games: ask for no more")
