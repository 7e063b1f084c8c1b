"""The tables on disk, and those of them that are in memory."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from morris.boards.files import DEFAULT, FEWEST_PIECES
from morris.boards.geometry import Geometry
from morris.tablebase.index import DIRECTORY_WORDS, Shape, least_sets
from snowball.engine.compiled.cache import cache_root
from snowball.engine.compiled.memory import address_of
from snowball.errors import FileError, SettingError
from snowball.support.files.formats import MORRIS_TABLE

# All the tables of a game are in memory at once, and the index has a word for each set of points.
MAX_TABLE_BYTES, MAX_SOLVED_POINTS = 4 * 10**9, 24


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
        # The default board's tables came first, and name none.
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
