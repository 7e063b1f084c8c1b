"""The search for real play: deeper and deeper, until its time or nodes run out.

Unlike the exact search, it knows the draw rules, trusts deeper table entries, and reduces late moves.
"""

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.clock import nanoseconds
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address
from snowball.engine.game.position import (
    CHILD_BYTES,
    LOST,
    QUIET,
    Position,
    call_status,
    child_at,
    position_at,
    result_of,
)
from snowball.engine.search.nodes import CHOOSE, NODE, call_node, leaf_score, list_moves, moves_at, open_root
from snowball.engine.search.ordering import (
    NO_MOVE,
    SORTED_MOVES,
    credit_move,
    move_slot,
    pick_move,
    swap_moves,
)
from snowball.engine.search.pv import clear_line, extend_line
from snowball.engine.search.records import EXACT, MAX_PLY, OUT_OF_BUDGET, frame_at, searcher_at
from snowball.engine.search.scores import INFINITY, NOT_FINITE, WIN, shift_win
from snowball.engine.search.stopping import NEVER, is_drawn, list_repetitions, poll
from snowball.engine.search.tt import bound_of, entry_for, is_settled, position_key, store

_REDUCTION = 2
_NULL_WINDOW_DEPTH = 3  # reductions need two plies to take away


@kernel(NODE)
def selective_node(address: Address, child: Address, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score means nothing once `searcher.fault` is set."""
    searcher, position = searcher_at(address, 0), position_at(child, 0)
    searcher.nodes += 1
    poll(searcher)
    clear_line(searcher, ply)

    # 1. The game may be over, by its rules or by a draw; or a nearer end may be known already.
    state, key = call_status(searcher.status, (position,)), position_key(position)
    if state >= LOST:
        return result_of(state) * (WIN - ply)
    if is_drawn(searcher, key, child_at(child, 0).move, ply):
        return 0
    if alpha >= WIN - ply or beta <= ply - WIN:
        return WIN - ply if alpha >= WIN - ply else ply - WIN

    # 2. Past the depth, a position with no capture pending is a leaf.
    if (depth <= 0 and state == QUIET) or ply == MAX_PLY:
        return leaf_score(searcher, position)

    # 3. The table may settle the node, from this depth or a greater one.
    check, entry, table_move = key ^ searcher.salt, entry_for(searcher, searcher.table, key), NO_MOVE
    if depth > 0 and entry.check == check:
        table_move, score = entry.slot, shift_win(entry.score, -ply)
        # Settling a node of the expected line would cut the line short.
        cuts_line = searcher.lines and alpha < score < beta
        if entry.depth >= depth and is_settled(entry, score, alpha, beta) and not cuts_line:
            return score

    # 4. Search the moves, the most promising first, until one is too good for the foe to allow.
    moves = moves_at(searcher, ply)
    count = list_moves(searcher, position, moves)
    if count == 0 or searcher.fault:
        return ply - WIN
    best, best_index, floor = -INFINITY, 0, alpha
    for index in range(count):
        if index < SORTED_MOVES and index + 1 < count:
            pick_move(searcher, moves, index, count, ply, table_move)
        reply, is_worth_a_look = moves + index * CHILD_BYTES, True

        # 5. Later moves rarely matter. Each is first only asked whether it is better at all, and less deeply
        # unless an end is in sight.
        if index and depth >= _NULL_WINDOW_DEPTH:
            is_reduced = abs(floor) < NOT_FINITE
            shallower = max(depth - 1 - _REDUCTION, 1) if is_reduced else depth - 1
            score = -call_node(searcher.node, (address, reply, ply + 1, shallower, -floor - 1, -floor))
            is_worth_a_look = score > floor and (score < beta or is_reduced) and not searcher.fault
        if is_worth_a_look:
            score = -call_node(searcher.node, (address, reply, ply + 1, depth - 1, -beta, -floor))
        if searcher.fault:
            return 0
        if searcher.lines and score > best:
            extend_line(searcher, ply, child_at(moves, index).move)
        best_index = index if score > best else best_index
        best, floor = max(best, score), max(floor, score)
        if score >= beta:
            break

    # 6. Remember what was found.
    if depth > 0:
        if best > alpha:
            table_move = move_slot(child_at(moves, best_index).move)
            credit_move(searcher, table_move, ply, depth)
        store(entry, check, shift_win(best, ply), table_move, depth, bound_of(best, alpha, beta))
    return best


@inline
def _search_root(address: Address, count: int, depth: int) -> int:
    """The index of the best move so far. Of equal moves, the first wins."""
    searcher = searcher_at(address, 0)
    best, best_index = -INFINITY, 0
    for index in range(count):
        child = searcher.moves + index * CHILD_BYTES
        beta = best + 1 if index and depth >= _NULL_WINDOW_DEPTH else INFINITY
        score = -call_node(searcher.node, (address, child, 1, depth - 1, -beta, -best))
        if score >= beta and not searcher.fault:
            score = -call_node(searcher.node, (address, child, 1, depth - 1, -INFINITY, -best))
        if searcher.fault:
            return best_index
        if score > best:
            best, best_index, searcher.score = score, index, score
            extend_line(searcher, 0, child_at(child, 0).move)
    key, slot = frame_at(searcher.frames, 0).key, move_slot(child_at(searcher.moves, best_index).move)
    credit_move(searcher, slot, 0, depth)
    store(entry_for(searcher, searcher.table, key), key ^ searcher.salt, best, slot, depth, EXACT)
    searcher.finished_depth = depth
    return best_index


@kernel(CHOOSE)
def choose_in_budget(address: Address, position: Position, seed: int, wants_score: int) -> int:
    """The first iteration always finishes, so that there is a move."""
    searcher = searcher_at(address, 0)
    began = nanoseconds(searcher.clock, searcher.clock_buffer) if searcher.nanoseconds else 0
    first_node, count = searcher.nodes, open_root(searcher, position)
    if count == 0:
        return -1
    if count == 1 and not wants_score:
        return 0
    frame_at(searcher.frames, 0).key = position_key(position)
    list_repetitions(searcher)
    for index in range(1, count):
        swap_moves(searcher.moves, index, scramble(seed + index) % (index + 1))
    searcher.deadline = searcher.last_node = NEVER
    for depth in range(1, searcher.depth + 1):
        # An unfinished iteration still counts: it changes the move only for one that it proved better.
        for index in range(_search_root(address, count, depth), 0, -1):
            swap_moves(searcher.moves, index, index - 1)
        if searcher.fault or WIN - abs(searcher.score) <= depth:
            break
        if searcher.nanoseconds:
            searcher.deadline = began + searcher.nanoseconds
        if searcher.node_budget:
            searcher.last_node = first_node + searcher.node_budget
    if searcher.fault == OUT_OF_BUDGET:
        searcher.fault = 0
    return -1 if searcher.fault else 0
