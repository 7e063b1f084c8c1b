"""What rules, evaluators and the search agree on inside compiled code, and how Python calls the rules."""

import ctypes
from typing import NamedTuple

import numba
from numba import int64

from snowball.engine.compiled.kernel import Kernel, caller, inline, kernel
from snowball.engine.compiled.memory import WORD_BYTES, Address, Record, words
from snowball.errors import KernelError


class Position(NamedTuple):
    """Three int64 words, seen by the side to move. The game decides what their bits mean."""

    own: int
    foe: int
    extra: int


# What a game's `status` says of a position, for the side to move.
QUIET = 0
FORCING = 1  # every move is a capture, so the search goes on past its depth
LOST = 2
DRAWN = 3
WON = 4
_MARGIN_UNIT = 256  # LOST and WON may carry the final margin, above their own byte

MAX_MARGIN = 1000
MAX_MOVES = 256
MAX_INPUTS = 128
MAX_MEASURES = 48
MAX_PHASES = 16


class HasPosition(Record):
    """How every record of a position starts."""

    own: int
    foe: int
    extra: int


class Child(HasPosition):
    move: int  # that led here: the game's code × 2, plus 1 for progress


CHILD, child_at = Child.dtype(), Child.view()
CHILD_BYTES = CHILD.itemsize

POSITION_TYPE = numba.typeof(Position(0, 0, 0))
GENERATE = numba.int64(POSITION_TYPE, numba.int64)
STATUS = numba.int64(POSITION_TYPE)
INPUTS = numba.types.UniTuple(numba.int64, 2)(POSITION_TYPE)
VALUE = numba.float32(POSITION_TYPE, numba.int64)
BOUNDS = numba.types.UniTuple(numba.float32, 2)(POSITION_TYPE, numba.int64)
PHASE = numba.int64(POSITION_TYPE)
MEASURE = numba.float32(POSITION_TYPE)
BACKWARD = numba.void(POSITION_TYPE, numba.int64, numba.int64, numba.float32)

call_generate = caller(GENERATE)
call_status = caller(STATUS)
call_inputs = caller(INPUTS)
call_bounds = caller(BOUNDS)
call_value = caller(VALUE)
call_phase = caller(PHASE)
call_measure = caller(MEASURE)
call_backward = caller(BACKWARD)


@inline
def add_move(moves: Address, count: int, after: Position, code: int, progress: bool) -> int:
    """Append a move to the list that `generate` was given, and return the new count.

    `after` is seen by the side that moves next. `code` tells the move from the position's others.
    `progress` marks a move that resets the count towards a draw, and that can never be undone.
    """
    if count < MAX_MOVES:
        child = child_at(moves, count)
        child.own, child.foe, child.extra = after
        child.move = code * 2 + progress
    return count + 1


@inline
def list_children(generate: Address, position: Position, children: Address, start: int) -> int:
    """Write the children from index `start` on, and return how many were written."""
    return min(call_generate(generate, (position, children + start * CHILD_BYTES)), MAX_MOVES)


@inline
def position_at(address: Address, index: int) -> Position:
    child = child_at(address, index)
    return Position(child.own, child.foe, child.extra)


@inline
def final_status(lead: int) -> int:
    """The status of a game that has ended with the side to move this far ahead, or behind."""
    return (WON if lead > 0 else LOST if lead < 0 else DRAWN) + abs(lead) * _MARGIN_UNIT


@inline
def margin_in(status: int) -> int:
    return status // _MARGIN_UNIT


@inline
def is_won(status: int) -> bool:
    return status % _MARGIN_UNIT == WON


@inline
def result_of(status: int) -> int:
    """1, 0 or -1 for the side to move, in a game that has ended."""
    if status == DRAWN:
        return 0
    return 1 if is_won(status) else -1


# The rest is how Python calls the rules.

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
