"""`perfect`: the tables as a player."""

import functools
from pathlib import Path

import numpy as np

from morris.tablebase.index import entry_of, has_table, table_of
from morris.tablebase.tables import HOW_TO_SOLVE, Tables, largest_solved, tables_folder
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import words
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Layout
from snowball.engine.game.position import VALUE, Position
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
    return np.float32(np.sign(entry) * (128 * (17 - pieces) - abs(entry)))


@functools.cache
def _shared_tables(folder: Path, pieces: int) -> Tables:
    return Tables(folder).load_game(pieces)


class Perfect(Evaluator):
    """Takes the quickest way to each capture that wins, the slowest to one that loses, and any drawing
    move."""

    kind = "perfect"
    value = _perfect_value
    fixed_depth = 1

    def lay_out(self) -> Layout:
        folder = tables_folder()
        return Layout.blank(HEADER_FLOATS, header=[_shared_tables(folder, largest_solved(folder)).address])

    def verify(self) -> None:
        _ = self.layout

    def failure(self, position: Position, weights: np.ndarray) -> str:
        return f"has only a smaller game's tables ({HOW_TO_SOLVE})"
