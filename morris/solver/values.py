"""What the tables say of positions and their moves: in bulk, and for one board."""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from numba import int64, void

from morris.binding import bound_kernel
from morris.board import MorrisBoard, read_board
from morris.game import GAME, game_on
from morris.tablebase.index import entry_before, entry_of, merit, shapes_of
from morris.tablebase.tables import Tables
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import address_of, words
from snowball.engine.game.position import (
    CHILD_BYTES,
    LOST,
    MAX_MOVES,
    call_generate,
    call_status,
    position_at,
)
from snowball.errors import PositionError, brief
from snowball.support import tabular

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


def moves_of(tables: Tables, positions: np.ndarray) -> RatedMoves:
    rows, counts = _as_children(positions), np.zeros(len(positions), np.int64)
    buffer = np.empty((min(len(rows), _CHUNK) * MAX_MOVES, 4), np.int64)
    game = game_on(tables.board)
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


def _verdict(entry: int) -> dict[str, Any]:
    return {"value": _WORDS[np.sign(entry)], "distance": abs(entry) - 1 if entry else None}


@dataclass(frozen=True, repr=False)
class Probe:
    """`value` is win, draw or loss for the side to move. `distance` counts the plies to the next capture or
    the end, and is None in a draw. `moves` has the same for each move, the best first."""

    board: MorrisBoard
    value: str
    distance: int | None
    moves: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        verdict = {"value": self.value, "distance": self.distance}
        return {"position": self.board.fen(), **verdict, "moves": self.moves}

    def __repr__(self) -> str:
        title = f"{GAME.sides[self.board.turn]} to move: {self.value}"
        if not self.moves:
            # Most often, an opening was given without its pieces in hand.
            hint = "" if self.board.position.extra else " (no piece is in hand)"
            return f"{title}, as the game is over{hint}"
        if self.distance:
            title += f", {self.distance} {'ply' if self.distance == 1 else 'plies'} from a capture or the end"
        rows = [[move["move"], move["value"], str(move["distance"] or "")] for move in self.moves]
        return f"{title}\n{tabular.as_text([['move', 'value', 'distance'], *rows], 2)}"


def probe(board: MorrisBoard | str, *, game: object = None) -> Probe:
    """The true value of a board or its text, and of each move. It needs the tables of `solve`.

    `game` says which board a text is of, as for `game_on`.
    """
    kind = cast(type[MorrisBoard], game_on("morris" if game is None else game).board)
    if isinstance(board, str):
        board = read_board(kind, board)
    if not isinstance(board, MorrisBoard if game is None else kind):
        raise PositionError(f"probe takes a {kind.game.name} Board or its text, not {brief(board)}")
    tables, row = Tables(board=board.geometry), np.array([board.position])
    (entry,), moves = entries_of(tables, row).tolist(), moves_of(tables, row)
    best_first = np.argsort(-MERITS[moves.entries], kind="stable")
    ranked = np.column_stack([moves.codes, moves.entries])[best_first].tolist()
    listed = [{"move": board.notation(code)} | _verdict(worth) for code, worth in ranked]
    return Probe(board, **_verdict(entry), moves=listed)
