"""Finding the legal moves that written moves stand for."""

import ctypes
import functools
import re
from array import array
from collections.abc import Sequence

from numba import int64

from snowball.checkers.board import Board
from snowball.checkers.rules import number_at, route_of
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import words
from snowball.engine.game.interface import Board as AnyBoard
from snowball.engine.game.interface import Move
from snowball.engine.game.position import MAX_MOVES, Position, call_generate, child_at, position_at

MAX_READINGS = 200  # forks multiply, so they are not all tried
_MAX_SQUARES = 10  # no move jumps more than nine pieces
_Children = ctypes.c_int64 * (4 * MAX_MOVES)


def _squares(text: str) -> list[int]:
    """A move's squares, or none if it is garbled."""
    is_move = re.fullmatch(r"[0-9]{1,2}(?:(?:\W|[xX])++[0-9]{1,2})+[!?]*", text)
    return [int(square) for square in re.findall("[0-9]+", text)] if is_move else []


@functools.lru_cache(maxsize=8192)
def _written_route(text: str) -> int:
    """A written move as `route_of` gives it, or 0 if it can be no move."""
    squares = _squares(text)
    if len(squares) > _MAX_SQUARES or not all(1 <= square <= 32 for square in squares):
        return 0
    return functools.reduce(lambda route, square: route << 6 | square, squares, 0)


@functools.lru_cache(maxsize=8192)
def _move(word: int) -> Move:
    """From a code × 2, plus the turn. Games share these, which keeps a list of many games small."""
    return Move(Board.from_position((0, 0, 0), word & 1).notation(word >> 1), word >> 1)


@kernel(int64(int64, int64, int64, int64, int64))
def _play_plain(generate: int, turn: int, line: int, count: int, children: int) -> int:
    """Play while each route fits just one move, and return how many did.

    `line` is a position and `count` routes. It is left as the last position and a `_move` word for each move.
    """
    slots = words(line)
    for ply in range(count):
        wanted, chosen, fits = slots[3 + ply], 0, 0
        for index in range(call_generate(generate, (Position(slots[0], slots[1], slots[2]), children))):
            code = child_at(children, index).move >> 1
            route = route_of(code, turn)
            if route == wanted:
                chosen, fits = index, 1
                break
            if (number_at(code >> 1 & 63, turn) << 6 | route & 63) == wanted:  # its ends alone
                chosen, fits = index, fits + 1
        if fits != 1:
            return ply
        slots[0], slots[1], slots[2] = position_at(children, chosen)
        slots[3 + ply] = child_at(children, chosen).move & ~1 | turn
        turn = 1 - turn
    return count


def _plain_run(board: AnyBoard, texts: Sequence[str]) -> tuple[list[Move], AnyBoard]:
    line, children = array("q", [*board.position, *map(_written_route, texts)]), _Children()
    generate, address = board.game.generate.address, line.buffer_info()[0]
    count = _play_plain(generate, board.turn, address, len(texts), ctypes.addressof(children))
    return list(map(_move, line[3 : 3 + count])), Board.from_position(line[:3], (board.turn + count) % 2)


def fitting(board: AnyBoard, text: str) -> list[Move]:
    """The legal moves with this move's ends that land on its other squares, in order."""
    squares = _squares(text)

    def fits(path: list[int]) -> bool:
        between = iter(path[1:-1])
        return (path[0], path[-1]) == (squares[0], squares[-1]) and all(s in between for s in squares[1:-1])

    return [move for move in board.legal_moves if squares and fits(_squares(move.notation))]


def replay(start: AnyBoard, texts: Sequence[str]) -> tuple[list[Move], list[int]]:
    """The reading that gets furthest, and the indexes of its moves that could as well be another.

    Where a jump fits several paths, the moves that follow decide.
    """
    best: list[Move] = []
    guessed: set[int] = set()
    waiting: list[tuple[list[Move], AnyBoard]] = [([], start)]
    readings = 1
    while waiting:
        moves, board = waiting.pop()
        more, board = _plain_run(board, texts[len(moves) :])
        moves += more
        choices = fitting(board, texts[len(moves)]) if len(moves) < len(texts) else []
        readings += len(choices)
        if readings > MAX_READINGS:
            return moves, []
        waiting += [([*moves, move], board.play(move)) for move in reversed(choices)]
        if choices:
            continue
        if len(moves) > len(best):
            best, guessed = moves, set()
        elif moves and len(moves) == len(best):
            guessed.add(next(ply for ply, move in enumerate(moves) if move != best[ply]))
    return best, sorted(guessed)
