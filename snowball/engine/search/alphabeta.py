"""Fail-soft negamax with principal variation search, on an explicit stack.

At a fixed depth, table entries settle a node only at the same depth, so the value is exactly plain
minimax's. When `deepening`, deeper entries settle it too, late moves are reduced, and the draw rules
apply. That argument is a constant in each kernel, so neither pays for the other.
"""

from typing import Any

from numba import int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.game.position import (
    CHILD_BYTES,
    DRAWN,
    LOST,
    MAX_MOVES,
    POSITION_TYPE,
    QUIET,
    Position,
    call_generate,
    call_status,
    call_value,
    child_at,
    position_at,
)
from snowball.engine.search.pv import clear_line, extend_line
from snowball.engine.search.records import (
    AT_LEAST,
    AT_MOST,
    BAD_VALUE,
    MAX_PLY,
    TOO_MANY_MOVES,
    frame_at,
    searcher_at,
)
from snowball.engine.search.scores import INFINITY, NOT_FINITE, WIN, shift_win, to_score
from snowball.engine.search.stopping import is_drawn, poll
from snowball.engine.search.tt import bring_forward, entry_for, move_slot, position_key, remember, swap_moves

_OPENED = INFINITY + 1  # in place of a score, for a node whose children must be searched
_REDUCTION = 2
_SCOUT_DEPTH = 3  # nearer the leaves, a null window saves less than its repeats cost


@inline
def _leaf_score(searcher: Any, position: Position, ply: int) -> int:
    key = position_key(position) if searcher.costly else 0
    entry = entry_for(searcher, searcher.values, key)
    if searcher.costly and entry.check == key ^ searcher.salt:
        return entry.score
    searcher.evaluations += 1
    score = to_score(call_value(searcher.value, (position, searcher.memory)))
    if abs(score) >= NOT_FINITE:
        searcher.fault, searcher.fault_ply = BAD_VALUE, ply
        searcher.fault_own, searcher.fault_foe, searcher.fault_extra = position
    entry.check, entry.score = key ^ searcher.salt, score
    return score


@inline
def _visit(
    searcher: Any, position: Position, ply: int, depth: int, alpha: int, beta: int, deepening: bool
) -> int:
    """Score a node at once, or fill in its frame and return _OPENED."""
    searcher.nodes += 1
    poll(searcher, deepening)
    clear_line(searcher, ply)
    state = call_status(searcher.status, (position,))
    if state >= LOST:
        return ply - WIN if state == LOST else 0 if state == DRAWN else WIN - ply
    if deepening:
        if is_drawn(searcher, position_key(position), ply):
            return 0
        if alpha >= WIN - ply or beta <= ply - WIN:  # a nearer end is already known
            return WIN - ply if alpha >= WIN - ply else ply - WIN
    if (depth <= 0 and state == QUIET) or ply == MAX_PLY:
        return _leaf_score(searcher, position, ply)

    frame = frame_at(searcher.frames, ply)
    frame.hint = -1
    if depth > 0:
        frame.key = position_key(position)
        entry = entry_for(searcher, searcher.table, frame.key)
        if entry.check == frame.key ^ searcher.salt:
            frame.hint = entry.slot
            score = shift_win(entry.score, -ply)
            is_loose = (entry.bound == AT_LEAST and score < beta) or (
                entry.bound == AT_MOST and score > alpha
            )
            # Settling a node of the expected line here would cut the line short.
            is_deep_enough = entry.depth >= depth if deepening else entry.depth == depth
            if is_deep_enough and not is_loose and not (searcher.lines and alpha < score < beta):
                return score

    parent = frame_at(searcher.frames, ply - 1)
    frame.moves = parent.moves + parent.count * CHILD_BYTES
    frame.count = call_generate(searcher.generate, (position, frame.moves))
    if frame.count > MAX_MOVES:
        searcher.fault = TOO_MANY_MOVES
    frame.tried, frame.depth, frame.best = 0, depth, -INFINITY
    frame.floor, frame.alpha, frame.beta = alpha, alpha, beta
    return _OPENED if frame.count else ply - WIN


@inline
def _alphabeta(searcher: Any, position: Position, depth: int, alpha: int, beta: int, deepening: bool) -> int:
    """The score of a child of the root. It means nothing once `searcher.fault` is set."""
    ply = 1
    while True:
        score = _visit(searcher, position, ply, depth, alpha, beta, deepening)
        if searcher.fault:
            return 0

        # Hand the score up until some node has more to search.
        again = False
        while score != _OPENED:
            ply -= 1
            if ply == 0:
                return score
            frame, score = frame_at(searcher.frames, ply), -score
            if (
                frame.scouting
                and frame.alpha < score
                and (score < frame.beta or (deepening and frame.reduced))
            ):
                again = True
                break
            if score > frame.best:
                move = child_at(frame.moves, frame.tried).move
                frame.best, frame.best_slot = score, move_slot(move)
                frame.alpha = max(frame.alpha, score)
                extend_line(searcher, ply, move)
            frame.tried += 1
            if score < frame.beta and frame.tried < frame.count:
                break
            if frame.depth > 0:
                remember(searcher, frame, ply)
            score = frame.best

        frame = frame_at(searcher.frames, ply)
        if not again:
            bring_forward(searcher, frame, ply)
        frame.scouting = not again and frame.tried > 0 and frame.depth >= _SCOUT_DEPTH
        position, depth = position_at(frame.moves, frame.tried), frame.depth - 1
        if deepening:
            # Later moves rarely matter, so each gets a shallower look first, unless an end is in sight.
            frame.reduced = frame.scouting and abs(frame.alpha) < NOT_FINITE
            depth -= min(depth - 1, _REDUCTION) if frame.reduced else 0
        alpha, beta = -frame.alpha - 1 if frame.scouting else -frame.beta, -frame.alpha
        ply += 1


@inline
def search_root(searcher: Any, depth: int, seed: int, deepening: bool) -> int:
    """The index of the best root move.

    Of equal moves, the one with the highest ticket wins. Tickets come from the seed and the move alone,
    so the order of the search cannot change the choice. When deepening, the first wins, which is cheaper.
    """
    root = frame_at(searcher.frames, 0)
    root.depth, root.floor, root.beta, root.best = depth, -INFINITY, INFINITY, -INFINITY
    best_index = best_ticket = 0
    for index in range(root.count):
        root.tried = index
        if not deepening:
            bring_forward(searcher, root, 0)
        move = child_at(root.moves, index).move
        ticket = scramble(seed ^ scramble(move))
        bar = root.best - 1 if index and ticket > best_ticket and not deepening else root.best
        ceiling = bar + 1 if index and depth >= _SCOUT_DEPTH else INFINITY
        while True:
            score = -_alphabeta(
                searcher, position_at(root.moves, index), depth - 1, -ceiling, -bar, deepening
            )
            if searcher.fault:
                return best_index
            if score < ceiling:
                break
            ceiling = INFINITY
        if score > bar:
            root.best, root.best_slot, best_index, best_ticket = score, move_slot(move), index, ticket
            searcher.score = score
            extend_line(searcher, 0, move)
    remember(searcher, root, 0)
    root.hint = root.best_slot
    searcher.finished_depth = depth
    return best_index


@inline
def open_root(searcher: Any, position: Position) -> bool:
    """List the root's moves, and say whether there is any to search."""
    root = frame_at(searcher.frames, 0)
    root.moves = searcher.moves
    root.count = call_generate(searcher.generate, (position, root.moves))
    searcher.score = searcher.finished_depth = 0
    if root.count > MAX_MOVES:
        searcher.fault = TOO_MANY_MOVES
    if searcher.fault or root.count == 0:
        return False
    if searcher.only:
        swap_moves(root.moves, 0, searcher.only - 1)
        root.count = 1
    root.key = position_key(position)
    entry = entry_for(searcher, searcher.table, root.key)
    root.hint = entry.slot if entry.check == root.key ^ searcher.salt else -1
    return True


CHOOSE = int64(int64, POSITION_TYPE, int64, int64)
call_choose = caller(CHOOSE)


@kernel(CHOOSE)
def choose(address: int, position: Position, seed: int, wants_score: int) -> int:
    """The index in `searcher.moves` of the move to play, or -1 if there is none or the search gave up."""
    searcher = searcher_at(address, 0)
    if not open_root(searcher, position):
        return -1
    count = frame_at(searcher.frames, 0).count
    if searcher.depth == 0 or (count == 1 and not wants_score):
        return scramble(seed) % count

    # Shallower searches of the same parity cost little, and order the moves for the last.
    best = 0
    for depth in range(2 - searcher.depth % 2, searcher.depth + 1, 2):
        best = search_root(searcher, depth, seed, False)
        if searcher.fault:
            return -1
    return best
