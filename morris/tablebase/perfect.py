"""`perfect`: the tables as a player."""

import functools
from pathlib import Path
from typing import Any, cast

import numpy as np

from morris.binding import bound_kernel
from morris.boards.geometry import Geometry
from morris.geometry import PIECES
from morris.tablebase.index import entry_of, has_table, table_of
from morris.tablebase.tables import Tables, how_to_solve, largest_solved, may_have_tables, tables_folder
from snowball.engine.compiled.kernel import Kernel, kernel
from snowball.engine.compiled.memory import words
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Layout
from snowball.engine.game.position import VALUE, Position
from snowball.errors import SettingError
from snowball.kit import popcount


@kernel(VALUE)
def _perfect_value(position: Position, memory: int) -> np.float32:
    """A win is worth more after each capture, and as the next comes nearer, so the winner always makes
    progress."""
    directory = words(memory)[0]
    if has_table(position) and not table_of(directory, position):
        return np.float32(np.nan)
    entry = entry_of(directory, position)
    pieces = popcount(position.own | position.foe) + (position.extra & 15) + (position.extra >> 4)
    return np.float32(np.sign(entry) * (128 * (2 * PIECES + 1 - pieces) - abs(entry)))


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
        return bound_kernel(_perfect_value, self._board)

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
