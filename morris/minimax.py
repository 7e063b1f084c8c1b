"""The programs' one search: minimax for White, with or without alpha-beta, counting its leaves.

It is not Snowball's search, as the programs' counts, quirks and order of moves are part of their result.
"""

import math
from typing import Any

from numba import float64, int64

from morris.boards import MAX_POINTS
from morris.geometry import Geometry, per_board
from morris.rules import PLACING, rules_on
from snowball.engine.compiled.bits import lowest_bit, popcount
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.compiled.memory import WORD_BYTES, Address, Record, Words, read_shared, words
from snowball.engine.game.position import Position, call_value

LOWEST, HIGHEST = -2147483648.0, 2147483647.0
# No position has more, as a move's origin, target and removed piece come from three parts of the points.
MOST_MOVES = (MAX_POINTS // 3) ** 3
# Under the published rules, which are for the 18 points alone, point 14 sees only its row and its column.
_BLIND = 1 << 14
_ROW = (1 << 12) | (1 << 13)
_COLUMN = (1 << 3) | (1 << 7)


class Task(Record):
    stop: int
    places: int  # whether pieces are placed, not moved
    prunes: int
    improved: int
    published: int
    value: Address  # a user's estimate, which takes the place of the formula, or 0
    weights: Address
    list_moves: Address
    moves: Address
    frames: Address
    evaluated: int
    bad_white: int  # where the estimate failed
    bad_black: int
    last_value: float


class Frame(Record):
    count: int
    tried: int
    best: float
    alpha: float
    beta: float


TASK, _task_at = Task.dtype(), Task.view()
FRAME, _frame_at = Frame.dtype(), Frame.view()
_STOP = Task.offset("stop")
_LIST_MOVES = int64(int64, int64, int64, int64, int64)
call_list_moves = caller(_LIST_MOVES)


@inline
def _unseen(pieces: int, published: int) -> int:
    return _BLIND if published and _ROW & ~pieces and _COLUMN & ~pieces else 0


@inline
def win(improved: int) -> float:
    return 100000.0 if improved else 10000.0


@per_board
def search_on(board: Geometry) -> dict[str, Any]:
    ALL, NEIGHBOURS = board.all, board.neighbours
    closing_points, removable = rules_on(board).closing_points, rules_on(board).removable

    def seen_closing_points(pieces: int, published: int) -> int:
        return closing_points(pieces) & ~_unseen(pieces, published)

    def add_arrivals(out: Words, count: int, own: int, foe: int, targets: int, published: int) -> int:
        closing = seen_closing_points(own, published) & targets
        prey = removable(foe) | (foe & _unseen(foe, published)) if closing else 0
        while targets:
            target = targets & -targets
            targets ^= target
            captures = prey if target & closing else 0
            if not captures and not (published and target & closing):
                out[count] = own | target | (foe << 32)
                count += 1
            while captures:
                out[count] = own | target | ((foe ^ (captures & -captures)) << 32)
                captures &= captures - 1
                count += 1
        return count

    @kernel(_LIST_MOVES)
    def list_moves(own: int, foe: int, places: int, published: int, address: Address) -> int:
        """Write `own | foe << 32` for each result: by origin, then target, then removed point."""
        out, empty = words(address), ALL & ~(own | foe)
        if places:
            return add_arrivals(out, 0, own, foe, empty, published)
        if popcount(own) < 3:
            out[0] = own | (foe << 32)  # a pass; by the standard rules the search never gets here
            return 1
        count, origins = 0, own
        while origins:
            origin = lowest_bit(origins)
            origins &= origins - 1
            targets = empty if popcount(own) == 3 else empty & NEIGHBOURS[origin]
            count = add_arrivals(out, count, own ^ (1 << origin), foe, targets, published)
        return count

    def estimate(task: Task, white: int, black: int, scratch: Address) -> float:
        task.evaluated += 1
        replies = 0
        if not task.places:
            if not task.published and min(popcount(black), popcount(white)) <= 2:
                return win(task.improved) if popcount(black) <= 2 else -win(task.improved)
            replies = call_list_moves(task.list_moves, (black, white, 0, task.published, scratch))
            if not task.published and replies == 0:
                return win(task.improved)
        if task.value:
            value = float(
                call_value(task.value, (Position(white, black, PLACING * task.places), task.weights))
            )
            task.last_value = value
            # A leaf worth more than a win would be chosen over one.
            outbids_a_win = not task.places and not task.published and abs(value) > win(task.improved)
            return math.nan if outbids_a_win else value
        lead = popcount(white) - popcount(black)
        if task.improved:
            empty = ALL & ~(white | black)
            own, foe = seen_closing_points(white, task.published), seen_closing_points(black, task.published)
            lead = 2 * lead + popcount(own & empty) - popcount(foe & ~own & empty)
        return float(lead if task.places else 1000 * lead - replies)

    @kernel(float64(int64, int64, int64, int64, float64))
    def value_after_move(address: Address, white: int, black: int, depth: int, alpha: float) -> float:
        """The value with Black to move and `depth` plies left. NaN on a stop, or if an estimate failed."""
        task = _task_at(address, 0)
        moves, beta, ply = words(task.moves), HIGHEST, 0
        while True:
            whites_turn, listed, count = ply & 1, task.moves + WORD_BYTES * MOST_MOVES * ply, 0
            is_over = not task.places and not task.published and min(popcount(white), popcount(black)) < 3
            is_leaf = ply == depth or is_over
            if not is_leaf:
                if read_shared(address + _STOP):
                    return math.nan
                own, foe = (white, black) if whites_turn else (black, white)
                count = call_list_moves(task.list_moves, (own, foe, task.places, task.published, listed))
            if count:
                frame = _frame_at(task.frames, ply)
                frame.count, frame.tried, frame.alpha, frame.beta = count, 0, alpha, beta
                frame.best = LOWEST if whites_turn else HIGHEST
            else:
                if is_leaf or (task.places and not task.published):
                    value = estimate(task, white, black, listed)
                    if not LOWEST < value < HIGHEST:
                        task.bad_white, task.bad_black = white, black
                        return math.nan
                elif task.published:
                    value = LOWEST if whites_turn else HIGHEST
                else:
                    task.evaluated += 1
                    value = -win(task.improved) if whites_turn else win(task.improved)

                # Hand the value up until some node has more to search.
                while True:
                    if ply == 0:
                        return value
                    ply -= 1
                    frame = _frame_at(task.frames, ply)
                    if ply & 1:
                        frame.best, frame.alpha = max(frame.best, value), max(frame.alpha, value)
                    else:
                        frame.best, frame.beta = min(frame.best, value), min(frame.beta, value)
                    frame.tried += 1
                    if frame.tried < frame.count and not (task.prunes and frame.beta <= frame.alpha):
                        break
                    value = frame.best

            frame = _frame_at(task.frames, ply)
            result = moves[MOST_MOVES * ply + frame.tried]
            white, black = (result & ALL, result >> 32) if ply & 1 else (result >> 32, result & ALL)
            alpha, beta = frame.alpha, frame.beta
            ply += 1

    return locals()
