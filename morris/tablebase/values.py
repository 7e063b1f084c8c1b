"""What the tables say of positions and their moves."""

from typing import Any, NamedTuple

import numpy as np
from numba import int64, void

from morris.binding import bound_kernel
from morris.tablebase.index import entry_before, entry_of, merit, shapes_of
from morris.tablebase.tables import Tables
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import address_of, words
from snowball.engine.game.interface import Board, Game
from snowball.engine.game.position import (
    CHILD_BYTES,
    LOST,
    MAX_MOVES,
    call_generate,
    call_status,
    position_at,
)

_CHUNK = 4096
_WORDS = {1: "win", 0: "draw", -1: "loss"}
# The kernels' own functions, tabulated for arrays. A negative entry indexes from the end.
_ENTRIES = [*range(129), *range(-128, 0)]
_BEFORE_CAPTURE = np.array([entry_before(entry, True) for entry in _ENTRIES])
_BEFORE_QUIET_MOVE = np.array([entry_before(entry, False) for entry in _ENTRIES])
MERITS = np.array([merit(entry) for entry in _ENTRIES])


@kernel(void(int64, int64, int64, int64))
def _look_up(directory: int, positions: int, count: int, entries: int) -> None:
    for index in range(count):
        words(entries)[index] = entry_of(directory, position_at(positions, index))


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


def _as_children(positions: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.pad(positions, ((0, 0), (0, 1))), np.int64)


def entries_of(tables: Tables, positions: np.ndarray) -> np.ndarray:
    """For rows of three words. It loads the tables that they need."""
    rows, entries = _as_children(positions), np.empty(len(positions), np.int64)
    tables.load(shapes_of(positions))
    bound_kernel(_look_up, tables.board)(tables.address, address_of(rows), len(rows), address_of(entries))
    return entries


class RatedMoves(NamedTuple):
    """Every move of some positions, in order: whose it is, its code, where it leads, and its worth to its
    maker."""

    parents: np.ndarray
    codes: np.ndarray
    children: np.ndarray
    entries: np.ndarray


def moves_of(game: Game, tables: Tables, positions: np.ndarray) -> RatedMoves:
    rows, counts = _as_children(positions), np.zeros(len(positions), np.int64)
    buffer = np.empty((min(len(rows), _CHUNK) * MAX_MOVES, 4), np.int64)
    found, rules = [buffer[:0]], (game.generate.address, game.status.address)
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
