"""Making the tables that are missing. Each is saved whole as it is done, so a stopped solve goes on from
there."""

import contextlib
import functools
import shutil

import numpy as np

from morris.binding import bound_kernel
from morris.boards.files import FEWEST_PIECES
from morris.game import game_on, geometry_of
from morris.solver.retrograde import PASS, look_ahead, look_back
from morris.tablebase.index import MAX_DISTANCE, Shape, least_sets
from morris.tablebase.tables import Tables, check_solvable, stages
from snowball.engine.compiled.kernel import Kernel
from snowball.engine.compiled.memory import address_of, aligned_zeros
from snowball.engine.compiled.threads import run_on_threads, thread_count
from snowball.engine.game.position import CHILD, MAX_MOVES
from snowball.errors import FileError, KernelError, whole_number
from snowball.support.files.outputs import sole_writer
from snowball.support.progress import Progress

_FILE_OVERHEAD = 8192


def _sweep(kernel: Kernel, tables: Tables, shape: Shape, threads: int, distance: int = 0) -> int:
    board, kernel = tables.board, bound_kernel(kernel, tables.board)
    generate = game_on(board).generate
    work, stop, sets = aligned_zeros(1, PASS), aligned_zeros(1, np.int64), least_sets(board, shape.own)
    work[["stop", "generate", "directory"]] = address_of(stop), generate.address, tables.address
    work[["table", "sets", "rows"]] = address_of(tables.held[shape]), address_of(sets), len(sets)
    work[["columns", "foe_pieces", "hands", "distance"]] = (
        shape.columns(board),
        shape.foe,
        shape.hands,
        distance,
    )
    buffers = [aligned_zeros(MAX_MOVES, CHILD) for _ in range(threads)]
    tasks = [functools.partial(kernel.compile(), address_of(work), address_of(moves)) for moves in buffers]
    run_on_threads(tasks, stop)
    return int(work["found"][0])


def _solve_stage(tables: Tables, stage: list[Shape], threads: int) -> None:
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
    needed, free = (
        sum(shape.size(tables.board) + _FILE_OVERHEAD for shape in shapes),
        shutil.disk_usage(tables.folder).free,
    )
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
    threads, tables, everything = thread_count(threads), Tables(board=board), list(stages(pieces))
    missing = [stage for stage in everything if not _is_sound(tables, stage)]
    if not missing:
        return
    with sole_writer(tables.folder):
        _check_room(tables, [shape for stage in missing for shape in stage])
        total, left = (
            sum(shape.size(tables.board) for stage in part for shape in stage)
            for part in (everything, missing)
        )
        with Progress(-(-total // 10**6), "M positions", (total - left) // 10**6, progress) as bar:
            for stage in missing:
                _solve_stage(tables, stage, threads)
                for shape in stage:
                    tables.save(shape)
                    left -= shape.size(tables.board)
                bar.show((total - left) // 10**6)
