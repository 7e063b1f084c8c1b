"""Calling a game's compiled rules from Python."""

import ctypes

from numba import int64

from snowball.engine.compiled.kernel import Kernel, kernel
from snowball.engine.compiled.memory import words
from snowball.engine.game.position import LOST, MAX_MOVES, Position, call_generate, call_status
from snowball.errors import KernelError

_Buffer = ctypes.c_int64 * (1 + 4 * MAX_MOVES)


@kernel(int64(int64, int64, int64, int64, int64, int64))
def _expand(generate: int, status: int, own: int, foe: int, extra: int, buffer: int) -> int:
    position = Position(own, foe, extra)
    state = call_status(status, (position,))
    words(buffer)[0] = state
    return 0 if state >= LOST else call_generate(generate, (position, buffer + 8))


def too_many_moves(game: str) -> KernelError:
    return KernelError(f"{game} gave more than {MAX_MOVES} moves in one position")


def successors(
    game: str, generate: Kernel, status: Kernel, position: Position
) -> tuple[int, list[list[int]]]:
    """The position's status, and `[own, foe, extra, move]` for each of its children."""
    buffer = _Buffer()
    count = _expand(generate.address, status.address, *position, ctypes.addressof(buffer))
    if count > MAX_MOVES:
        raise too_many_moves(game)
    return buffer[0], [buffer[start : start + 4] for start in range(1, 1 + 4 * count, 4)]
