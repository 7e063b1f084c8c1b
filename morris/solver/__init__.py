"""Morris solved by retrograde analysis, and the true value of a position.

While pieces are placed, no position comes twice, so an entry follows from those of the next ply. Afterwards,
values spread backwards from captures and blocked sides, one ply of distance in each pass. What they never
reach is drawn.

Threads take a table's rows in turn, and the result is the same for any number. Each table is saved whole as
it is done, so a stopped solve goes on from there.
"""

import contextlib
import functools
import shutil
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numba import int64, void

from morris.board import MorrisBoard, read_board
from morris.boards import FEWEST_PIECES
from morris.game import GAME, game_on, geometry_of
from morris.geometry import Geometry, per_board
from morris.indexing import MAX_DISTANCE, Shape, entry_before, index_on, least_sets, merit
from morris.rules import rules_on
from morris.tablebase import Tables, bytes_needed, check_solvable, entries_of, ranked_moves, stages, verdict
from snowball.engine.compiled.kernel import Kernel, kernel
from snowball.engine.compiled.memory import (
    Address,
    Record,
    address_of,
    aligned_zeros,
    fetch_and_add,
    read_shared,
    signed_bytes,
    words,
)
from snowball.engine.compiled.threads import run_on_threads, thread_count
from snowball.engine.game.position import CHILD, MAX_MOVES, call_generate, position_at
from snowball.errors import FileError, KernelError, PositionError, brief, whole_number
from snowball.kit import Position, lowest_bit, popcount
from snowball.support import tabular
from snowball.support.files.outputs import sole_writer
from snowball.support.progress import Progress


class Pass(Record):
    """One pass over one table."""

    next: int  # counts the rows that are taken
    found: int  # counts the entries that are set
    stop: Address
    generate: Address
    directory: Address
    table: Address
    sets: Address  # the mover's pieces in each row
    rows: int
    columns: int
    foe_pieces: int
    hands: int
    distance: int


PASS, _pass_at = Pass.dtype(), Pass.view()
_NEXT, _FOUND = Pass.offset("next"), Pass.offset("found")
_LOST_NOW, _WON_BY_CAPTURE = -1, 2
_FILE_OVERHEAD = 8192


@per_board
def _passes_on(board: Geometry) -> dict[str, Any]:
    SIZE, ALL, NEIGHBOURS = board.size, board.all, board.neighbours
    in_mills, removable = rules_on(board).in_mills, rules_on(board).removable
    least_form, foe_in_column = index_on(board).least_form, index_on(board).foe_in_column
    cell_of, entry_of = index_on(board).cell_of, index_on(board).entry_of

    def best_entry(work: Pass, position: Position, moves: Address) -> int:
        """By the moves whose values are known: placements and captures. Any other stands as a draw."""
        best = _LOST_NOW
        for index in range(call_generate(work.generate, (position, moves))):
            child = position_at(moves, index)
            captures = child.own != position.foe
            entry = entry_before(entry_of(work.directory, child), captures) if captures or work.hands else 0
            if entry == _WON_BY_CAPTURE:
                return entry
            best = entry if merit(entry) > merit(best) else best
        return best

    @kernel(void(int64, int64))
    def look_ahead(address: Address, moves: Address) -> None:
        work = _pass_at(address, 0)
        while not read_shared(work.stop):
            row = fetch_and_add(address + _NEXT, 1)
            if row >= work.rows:
                return
            own, cells = words(work.sets)[row], signed_bytes(work.table + row * work.columns)
            for column in range(work.columns):
                foe = foe_in_column(own, work.foe_pieces, column)
                if least_form(own, foe) == own << SIZE | foe:
                    cells[column] = best_entry(work, Position(own, foe, work.hands), moves)

    def every_move_loses(work: Pass, position: Position, moves: Address) -> bool:
        """Wins found in this very pass do not count, so that the order of the threads cannot matter."""
        for index in range(call_generate(work.generate, (position, moves))):
            child = position_at(moves, index)
            entry = entry_of(work.directory, child)
            if entry <= 0 or (child.own == position.foe and entry > work.distance + 1):
                return False
        return True

    def settle_parents(work: Pass, own: int, foe: int, is_lost: bool, moves: Address) -> int:
        """Take back each move of the foe's that captured nothing, and count the parents that this decides."""
        empty, hops, found = ALL & ~(own | foe), popcount(foe) == 3, 0
        # A piece that stands in a mill captured on arriving, unless there was nothing to take.
        targets = foe & ~in_mills(foe) if removable(own) else foe
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            origins = empty if hops else empty & NEIGHBOURS[target]
            while origins:
                parent = Position(foe ^ (1 << target) ^ (1 << lowest_bit(origins)), own, 0)
                origins &= origins - 1
                cell = signed_bytes(cell_of(work.directory, parent))
                if cell[0] == 0 and (is_lost or every_move_loses(work, parent, moves)):
                    cell[0] = work.distance + 2 if is_lost else -work.distance - 2
                    found += 1
        return found

    @kernel(void(int64, int64))
    def look_back(address: Address, moves: Address) -> None:
        """From the entries at `distance`, find those one ply further."""
        work = _pass_at(address, 0)
        while not read_shared(work.stop):
            row = fetch_and_add(address + _NEXT, 1)
            if row >= work.rows:
                return
            own, cells, found = words(work.sets)[row], signed_bytes(work.table + row * work.columns), 0
            wanted = work.distance + 1
            for column in range(work.columns):
                if abs(cells[column]) == wanted:
                    foe = foe_in_column(own, work.foe_pieces, column)
                    found += settle_parents(work, own, foe, cells[column] < 0, moves)
            fetch_and_add(address + _FOUND, found)

    return locals()


def _sweep(kernel: Kernel, tables: Tables, shape: Shape, threads: int, distance: int = 0) -> int:
    board, generate = tables.board, game_on(tables.board).generate
    work, stop, sets = aligned_zeros(1, PASS), aligned_zeros(1, np.int64), least_sets(board, shape.own)
    work[["stop", "generate", "directory"]] = address_of(stop), generate.address, tables.address
    work[["table", "sets", "rows"]] = address_of(tables.held[shape]), address_of(sets), len(sets)
    work[["columns", "foe_pieces", "hands"]] = shape.columns(board), shape.foe, shape.hands
    work["distance"] = distance
    buffers = [aligned_zeros(MAX_MOVES, CHILD) for _ in range(threads)]
    tasks = [functools.partial(kernel.compile(), address_of(work), address_of(moves)) for moves in buffers]
    run_on_threads(tasks, stop)
    return int(work["found"][0])


def _solve_stage(tables: Tables, stage: list[Shape], threads: int) -> None:
    look_ahead, look_back = _passes_on(tables.board).look_ahead, _passes_on(tables.board).look_back
    for shape in stage:
        tables.hold(shape, np.zeros(shape.size(tables.board), np.int8))
        _sweep(look_ahead, tables, shape, threads)
    if stage[0].to_place:
        return
    for distance in range(MAX_DISTANCE - 2 * tables.board.pieces):
        # The first pass may find nothing, as the wins by a capture wait at distance 1.
        if not sum(_sweep(look_back, tables, shape, threads, distance) for shape in stage) and distance:
            return
    raise KernelError("a distance is too long for the tables")


def _is_sound(tables: Tables, stage: list[Shape]) -> bool:
    with contextlib.suppress(FileError):
        tables.load(stage)
        return True
    return False


def _check_room(tables: Tables, shapes: list[Shape]) -> None:
    needed = sum(shape.size(tables.board) + _FILE_OVERHEAD for shape in shapes)
    free = shutil.disk_usage(tables.folder).free
    if needed > free:
        raise FileError(
            f"the tables need {needed / 1e6:,.1f} MB in {tables.folder}, and {free / 1e6:,.1f} MB is free: "
            "make room, or set MORRIS_TABLES to another folder"
        )


def solve(
    pieces: int | None = None, *, threads: int | None = None, progress: bool = False, game: object = "morris"
) -> None:
    """Solve the game with this many pieces a side, and all smaller ones. Sound tables are not made again.

    `game` names the board, as for `game_on`. Without `pieces`, a side has all of that board's.
    """
    board = geometry_of(game_on(game))
    pieces = board.pieces if pieces is None else whole_number("pieces", pieces, FEWEST_PIECES, board.pieces)
    check_solvable(board, pieces)
    threads, tables = thread_count(threads), Tables(board=board)
    missing = [stage for stage in stages(pieces) if not _is_sound(tables, stage)]
    if not missing:
        return
    with sole_writer(tables.folder):
        shapes = [shape for stage in missing for shape in stage]
        _check_room(tables, shapes)
        total, left = bytes_needed(board, pieces), sum(shape.size(board) for shape in shapes)
        with Progress(-(-total // 10**6), "M positions", (total - left) // 10**6, progress) as bar:
            for stage in missing:
                _solve_stage(tables, stage, threads)
                for shape in stage:
                    tables.save(shape)
                    left -= shape.size(tables.board)
                bar.show((total - left) // 10**6)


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
    tables = Tables(board=board.geometry)
    (entry,) = entries_of(tables, np.array([board.position])).tolist()
    return Probe(board, **verdict(entry), moves=ranked_moves(board, tables))
