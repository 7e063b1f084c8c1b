"""Calling a game's compiled rules from Python."""

import ctypes

from numba import int64

from snowball.engine.compiled.kernel import Kernel, kernel
from snowball.engine.compiled.memory import WORD_BYTES, Address, words
from snowball.engine.game.position import CHILD_BYTES, LOST, MAX_MOVES, Position, call_generate, call_status
from snowball.errors import KernelError

_CHILD_WORDS = CHILD_BYTES // WORD_BYTES
# The status, then the children.
_Buffer = ctypes.c_int64 * (1 + _CHILD_WORDS * MAX_MOVES)


@kernel(int64(int64, int64, int64, int64, int64, int64))
def _expand(generate: Address, status: Address, own: int, foe: int, extra: int, buffer: Address) -> int:
    position = Position(own, foe, extra)
    state = call_status(status, (position,))
    words(buffer)[0] = state
    return 0 if state >= LOST else call_generate(generate, (position, buffer + WORD_BYTES))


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
    starts = range(1, 1 + _CHILD_WORDS * count, _CHILD_WORDS)
    return buffer[0], [buffer[start : start + _CHILD_WORDS] for start in starts]
