"""Every position's value: the tables, what they say of a position's moves, and the player that reads them."""

import functools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numba import int64, void

from morris.boards import DEFAULT, FEWEST_PIECES
from morris.geometry import Geometry, per_board
from morris.indexing import (
    DIRECTORY_WORDS,
    Shape,
    entry_before,
    has_table,
    index_on,
    least_sets,
    merit,
    shapes_of,
    table_of,
)
from snowball.engine.compiled.cache import cache_root
from snowball.engine.compiled.kernel import Kernel, kernel
from snowball.engine.compiled.memory import address_of, words
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Layout
from snowball.engine.game.encoding import as_children
from snowball.engine.game.interface import Board, Game
from snowball.engine.game.position import (
    CHILD_BYTES,
    LOST,
    MAX_MOVES,
    VALUE,
    Position,
    call_generate,
    call_status,
    position_at,
)
from snowball.errors import FileError, SettingError
from snowball.kit import popcount
from snowball.support.files.formats import MORRIS_TABLE

# All the tables of a game are in memory at once, and the index has a word for each set of points.
MAX_TABLE_BYTES, MAX_SOLVED_POINTS = 4 * 10**9, 24
_CHUNK = 4096
_WORDS = {1: "win", 0: "draw", -1: "loss"}
# The kernels' own functions, tabulated for arrays. A negative entry indexes from the end.
_ENTRIES = [*range(129), *range(-128, 0)]
_BEFORE_CAPTURE = np.array([entry_before(entry, True) for entry in _ENTRIES])
_BEFORE_QUIET_MOVE = np.array([entry_before(entry, False) for entry in _ENTRIES])
MERITS = np.array([merit(entry) for entry in _ENTRIES])


def tables_folder(board: Geometry = DEFAULT) -> Path:
    folder = Path(os.environ.get("MORRIS_TABLES") or cache_root() / "morris").expanduser()
    return folder if board is DEFAULT else folder / board.game_name


def stages(pieces: int) -> Iterator[list[Shape]]:
    """The tables of the game with this many pieces a side. Each list needs only itself and those before
    it."""
    for more in range(FEWEST_PIECES, pieces + 1):
        for fewer in range(FEWEST_PIECES, more + 1):
            yield sorted({Shape(more, fewer, 0), Shape(fewer, more, 0)})
    for to_place in range(1, 2 * pieces + 1):
        for own in range(pieces - (to_place + 1) // 2 + 1):
            yield from ([Shape(own, foe, to_place)] for foe in range(pieces - to_place // 2 + 1))


def bytes_needed(board: Geometry, pieces: int) -> int:
    return sum(shape.size(board) for stage in stages(pieces) for shape in stage)


def _fits(board: Geometry, pieces: int) -> bool:
    return board.size <= MAX_SOLVED_POINTS and bytes_needed(board, pieces) <= MAX_TABLE_BYTES


def _too_large(board: Geometry, pieces: int) -> str:
    return (
        f"{board.game_name} is too large to solve: {pieces} pieces a side on {board.size} points need "
        f"{bytes_needed(board, pieces) / 1e9:,.2f} GB, and the limits are {MAX_TABLE_BYTES / 1e9:g} GB and "
        f"{MAX_SOLVED_POINTS} points"
    )


def check_solvable(board: Geometry, pieces: int) -> None:
    if not _fits(board, pieces):
        fitting = [fewer for fewer in range(FEWEST_PIECES, pieces) if _fits(board, fewer)]
        raise SettingError(_too_large(board, pieces) + (f"; --pieces {fitting[-1]} fits" if fitting else ""))


def may_have_tables(board: Geometry) -> bool:
    """Whether its whole game can be solved, or a smaller one has been."""
    return _fits(board, board.pieces) or tables_folder(board).exists()


def solve_command(board: Geometry) -> str:
    return "morris solve" if board is DEFAULT else f"morris solve --board {board.built_in or 'FILE'}"


def how_to_solve(board: Geometry, pieces: int) -> str:
    """The whole game if that fits, or else the game with this many pieces a side."""
    if board is DEFAULT:
        return "run `morris solve`, which takes a minute or two on two cores and 312 MB of disk"
    pieces = board.pieces if _fits(board, board.pieces) else max(pieces, FEWEST_PIECES)
    if not _fits(board, pieces):
        return _too_large(board, pieces)
    megabytes = bytes_needed(board, pieces) / 1e6
    return f"run `{solve_command(board)} --pieces {pieces}`, which takes {megabytes:,.1f} MB of disk"


def _path(folder: Path, shape: Shape) -> Path:
    return folder / "{}-{}-{}.npz".format(*shape)


class Tables:
    """Kernels find each table that is held through `address`."""

    def __init__(self, folder: Path | None = None, board: Geometry = DEFAULT) -> None:
        if board.size > MAX_SOLVED_POINTS:
            check_solvable(board, board.pieces)
        self.folder, self.board = folder or tables_folder(board), board
        # A table that names no game is of the default board.
        self._named = {} if board is DEFAULT else {"game": board.game_name}
        self.held: dict[Shape, np.ndarray] = {}
        self._directory = np.zeros(DIRECTORY_WORDS, np.int64)
        self._rows = np.zeros(board.all + 1, np.int32)
        self._directory[0] = address_of(self._rows)
        self.address = address_of(self._directory)

    def hold(self, shape: Shape, entries: np.ndarray) -> None:
        sets = least_sets(self.board, shape.own)
        self._rows[sets] = np.arange(len(sets))
        self.held[shape], self._directory[shape.number] = entries, address_of(entries)

    def save(self, shape: Shape) -> None:
        about = shape._asdict() | self._named
        MORRIS_TABLE.write_arrays(_path(self.folder, shape), about, {"entries": self.held[shape]})

    def read(self, shape: Shape) -> np.ndarray:
        path = _path(self.folder, shape)
        if not path.exists():
            pieces = max(shape.own + (shape.to_place + 1) // 2, shape.foe + shape.to_place // 2)
            raise FileError(f"Morris is not solved in {self.folder}: {how_to_solve(self.board, pieces)}")
        try:
            about, arrays = MORRIS_TABLE.read_arrays(path)
            entries, named = arrays.get("entries", np.zeros(0)), tuple(map(about.get, Shape._fields))
            fits = (entries.dtype, entries.shape, named) == (np.int8, (shape.size(self.board),), shape)
            if not fits or about.get("game") != self._named.get("game"):
                raise FileError(f"{path} holds another table")
        except FileError as error:
            raise FileError(f"{error}: `{solve_command(self.board)}` makes it again") from None
        return entries

    def load(self, shapes: Iterable[Shape]) -> "Tables":
        for shape in shapes:
            if shape not in self.held:
                self.hold(shape, self.read(shape))
        return self

    def load_game(self, pieces: int) -> "Tables":
        return self.load(shape for stage in stages(pieces) for shape in stage)


def largest_solved(folder: Path, board: Geometry) -> int:
    """The pieces a side of the largest game whose last table is made; with none, of the whole game."""
    sizes = range(board.pieces, FEWEST_PIECES - 1, -1)
    return next((pieces for pieces in sizes if _path(folder, Shape(0, 0, 2 * pieces)).exists()), board.pieces)


@per_board
def _kernels_on(board: Geometry) -> dict[str, Any]:
    PIECES, entry_of = board.pieces, index_on(board).entry_of

    @kernel(void(int64, int64, int64, int64))
    def look_up(directory: int, positions: int, count: int, entries: int) -> None:
        for index in range(count):
            words(entries)[index] = entry_of(directory, position_at(positions, index))

    @kernel(VALUE)
    def perfect_value(position: Position, memory: int) -> np.float32:
        """A win is worth more after each capture, and as the next comes nearer, so the winner always makes
        progress."""
        directory = words(memory)[0]
        if has_table(position) and not table_of(directory, position):
            return np.float32(np.nan)
        entry = entry_of(directory, position)
        pieces = popcount(position.own | position.foe) + (position.extra & 15) + (position.extra >> 4)
        return np.float32(np.sign(entry) * (128 * (2 * PIECES + 1 - pieces) - abs(entry)))

    return locals()


@kernel(int64(int64, int64, int64, int64, int64, int64))
def _list_moves(generate: int, status: int, parents: int, count: int, children: int, counts: int) -> int:
    total = 0
    for index in range(count):
        position, moves = position_at(parents, index), 0
        if call_status(status, (position,)) < LOST:
            moves = call_generate(generate, (position, children + total * CHILD_BYTES))
        words(counts)[index] = moves
        total += moves
    return total


def entries_of(tables: Tables, positions: np.ndarray) -> np.ndarray:
    """For rows of three words. It loads the tables that they need."""
    rows, entries = as_children(positions), np.empty(len(positions), np.int64)
    tables.load(shapes_of(positions))
    _kernels_on(tables.board).look_up(tables.address, address_of(rows), len(rows), address_of(entries))
    return entries


class RatedMoves(NamedTuple):
    """Every move of some positions, in order: whose it is, its code, where it leads, and its worth to its
    maker."""

    parents: np.ndarray
    codes: np.ndarray
    children: np.ndarray
    entries: np.ndarray


def moves_of(game: Game, tables: Tables, positions: np.ndarray) -> RatedMoves:
    rows, counts = as_children(positions), np.zeros(len(positions), np.int64)
    buffer = np.empty((min(len(rows), _CHUNK) * MAX_MOVES, 4), np.int64)
    found, rules = [buffer[:0]], game.rule_addresses
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        total = _list_moves(
            *rules, address_of(chunk), len(chunk), address_of(buffer), address_of(counts[start:])
        )
        found.append(buffer[:total].copy())
    children, parents = np.concatenate(found), np.repeat(np.arange(len(rows)), counts)
    after, captures = entries_of(tables, children[:, :3]), children[:, 0] != rows[parents, 1]
    entries = np.where(captures, _BEFORE_CAPTURE[after], _BEFORE_QUIET_MOVE[after])
    return RatedMoves(parents, children[:, 3] >> 1, children[:, :3], entries)


def verdict(entry: int) -> dict[str, Any]:
    return {"value": _WORDS[np.sign(entry)], "distance": abs(entry) - 1 if entry else None}


def ranked_moves(board: Board, tables: Tables) -> list[dict[str, Any]]:
    """Each move's notation and verdict, the best first."""
    moves = moves_of(board.game, tables, np.array([board.position]))
    best_first = np.argsort(-MERITS[moves.entries], kind="stable")
    ranked = np.column_stack([moves.codes, moves.entries])[best_first].tolist()
    return [{"move": board.notation(code)} | verdict(worth) for code, worth in ranked]


@functools.cache
def _shared_tables(folder: Path, board: Geometry, pieces: int) -> Tables:
    return Tables(folder, board).load_game(pieces)


class Perfect(Evaluator):
    """Takes the quickest way to each capture that wins, the slowest to one that loses, and any drawing
    move."""

    kind = "perfect"
    fixed_depth = 1

    @property
    def _board(self) -> Geometry:
        return cast(Any, self.game.board).geometry

    @property
    def value(self) -> Kernel:  # type: ignore[override]
        return _kernels_on(self._board).perfect_value

    def lay_out(self) -> Layout:
        folder = tables_folder(self._board)
        if not may_have_tables(self._board):
            raise SettingError(f"perfect needs tables, and {how_to_solve(self._board, self._board.pieces)}")
        tables = _shared_tables(folder, self._board, largest_solved(folder, self._board))
        return Layout.blank(HEADER_FLOATS, header=[tables.address])

    def verify(self) -> None:
        _ = self.layout

    def failure(self, position: Position, weights: np.ndarray) -> str:
        return f"has only a smaller game's tables ({how_to_solve(self._board, self._board.pieces)})"
