"""Fail-soft negamax with principal variation search, on an explicit stack.

At a fixed depth, table entries settle a node only at the same depth, so the value is exactly plain
minimax's. When `deepening`, deeper entries settle it too, late moves are reduced, and the draw rules
apply. That argument is a constant in each kernel, so neither pays for the other.
"""

from numba import int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.compiled.memory import Address
from snowball.engine.game.position import (
    CHILD_BYTES,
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
    result_of,
)
from snowball.engine.search.ordering import credit_best_move, move_slot, pick_next_move, swap_moves
from snowball.engine.search.pv import clear_line, extend_line
from snowball.engine.search.records import (
    BAD_VALUE,
    LOWER_BOUND,
    MAX_PLY,
    TOO_MANY_MOVES,
    UPPER_BOUND,
    Searcher,
    frame_at,
    searcher_at,
)
from snowball.engine.search.scores import INFINITY, NOT_FINITE, WIN, shift_win, to_score
from snowball.engine.search.stopping import is_drawn, poll
from snowball.engine.search.tt import entry_for, position_key, store_node

_OPENED = INFINITY + 1  # in place of a score, for a node whose children must be searched
_REDUCTION = 2
_NULL_WINDOW_DEPTH = 3  # nearer the leaves, a null window saves less than its repeats cost


@inline
def _leaf_score(searcher: Searcher, position: Position) -> int:
    key = position_key(position) if searcher.costly else 0
    entry = entry_for(searcher, searcher.values, key)
    if searcher.costly and entry.check == key ^ searcher.salt:
        return entry.score
    searcher.evaluations += 1
    score = to_score(call_value(searcher.value, (position, searcher.memory)))
    if abs(score) >= NOT_FINITE:
        searcher.fault = BAD_VALUE
        searcher.fault_own, searcher.fault_foe, searcher.fault_extra = position
    entry.check, entry.score = key ^ searcher.salt, score
    return score


@inline
def _visit(
    searcher: Searcher, position: Position, ply: int, depth: int, alpha: int, beta: int, deepening: bool
) -> int:
    """Score a node at once, or fill in its frame and return _OPENED."""
    searcher.nodes += 1
    poll(searcher, deepening)
    clear_line(searcher, ply)
    state = call_status(searcher.status, (position,))
    if state >= LOST:
        return result_of(state) * (WIN - ply)
    if deepening:
        if is_drawn(searcher, position_key(position), ply):
            return 0
        if alpha >= WIN - ply or beta <= ply - WIN:  # a nearer end is already known
            return WIN - ply if alpha >= WIN - ply else ply - WIN
    if (depth <= 0 and state == QUIET) or ply == MAX_PLY:
        return _leaf_score(searcher, position)

    frame = frame_at(searcher.frames, ply)
    frame.table_move = -1
    if depth > 0:
        frame.key = position_key(position)
        entry = entry_for(searcher, searcher.table, frame.key)
        if entry.check == frame.key ^ searcher.salt:
            frame.table_move = entry.slot
            score = shift_win(entry.score, -ply)
            may_be_higher = entry.bound == LOWER_BOUND and score < beta
            is_loose = may_be_higher or (entry.bound == UPPER_BOUND and score > alpha)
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
    frame.original_alpha, frame.alpha, frame.beta = alpha, alpha, beta
    return _OPENED if frame.count else ply - WIN


@inline
def _pvs(searcher: Searcher, position: Position, depth: int, alpha: int, beta: int, deepening: bool) -> int:
    """The score of a child of the root. It means nothing once `searcher.fault` is set."""
    ply = 1
    while True:
        score = _visit(searcher, position, ply, depth, alpha, beta, deepening)
        if searcher.fault:
            return 0

        # Hand the score up until some node has more to search.
        re_search = False
        while score != _OPENED:
            ply -= 1
            if ply == 0:
                return score
            frame, score = frame_at(searcher.frames, ply), -score
            beats_null_window = frame.null_window and frame.alpha < score
            if beats_null_window and (score < frame.beta or (deepening and frame.reduced)):
                re_search = True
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
                credit_best_move(searcher, frame, ply)
                store_node(searcher, frame, ply)
            score = frame.best

        frame = frame_at(searcher.frames, ply)
        if not re_search:
            pick_next_move(searcher, frame, ply)
        frame.null_window = not re_search and frame.tried > 0 and frame.depth >= _NULL_WINDOW_DEPTH
        position, depth = position_at(frame.moves, frame.tried), frame.depth - 1
        if deepening:
            # Later moves rarely matter, so each gets a shallower look first, unless an end is in sight.
            frame.reduced = frame.null_window and abs(frame.alpha) < NOT_FINITE
            depth -= min(depth - 1, _REDUCTION) if frame.reduced else 0
        beta = -frame.alpha
        alpha = beta - 1 if frame.null_window else -frame.beta
        ply += 1


@inline
def search_root(searcher: Searcher, depth: int, seed: int, deepening: bool) -> int:
    """The index of the best root move.

    Of equal moves, the one with the highest tie-break key wins. It comes from the seed and the move alone,
    so the order of the search cannot change the choice. When deepening, the first wins, which is cheaper.
    """
    root = frame_at(searcher.frames, 0)
    root.depth, root.original_alpha, root.beta, root.best = depth, -INFINITY, INFINITY, -INFINITY
    best_index = best_tie_break = 0
    for index in range(root.count):
        root.tried = index
        if not deepening:
            pick_next_move(searcher, root, 0)
        move = child_at(root.moves, index).move
        tie_break = scramble(seed ^ scramble(move))
        wins_ties = index > 0 and tie_break > best_tie_break and not deepening
        alpha = root.best - 1 if wins_ties else root.best
        beta = alpha + 1 if index and depth >= _NULL_WINDOW_DEPTH else INFINITY
        while True:
            score = -_pvs(searcher, position_at(root.moves, index), depth - 1, -beta, -alpha, deepening)
            if searcher.fault:
                return best_index
            if score < beta:
                break
            beta = INFINITY
        if score > alpha:
            best_index, best_tie_break = index, tie_break
            root.best, root.best_slot, searcher.score = score, move_slot(move), score
            extend_line(searcher, 0, move)
    credit_best_move(searcher, root, 0)
    store_node(searcher, root, 0)
    root.table_move = root.best_slot
    searcher.finished_depth = depth
    return best_index


@inline
def open_root(searcher: Searcher, position: Position) -> bool:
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
    root.table_move = entry.slot if entry.check == root.key ^ searcher.salt else -1
    return True


CHOOSE = int64(int64, POSITION_TYPE, int64, int64)
call_choose = caller(CHOOSE)


@kernel(CHOOSE)
def choose(address: Address, position: Position, seed: int, wants_score: int) -> int:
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
