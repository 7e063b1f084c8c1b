"""The search to a fixed depth: fail-soft alpha-beta, whose value is exactly plain minimax's.

Forced captures are searched out past the depth. The draw rules do not apply.
"""

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import INT_BYTES, Address, Ints, ints, read_shared
from snowball.engine.game.position import (
    CHILD_BYTES,
    LOST,
    QUIET,
    Child,
    Position,
    call_bounds,
    call_status,
    child_at,
    position_at,
)
from snowball.engine.search.nodes import (
    CHOOSE,
    NO_MOVE,
    NODE,
    Search,
    bound_of,
    call_node,
    clear_line,
    entry_for,
    extend_line,
    is_settled,
    leaf_score,
    list_moves,
    moves_at,
    open_root,
    position_key,
    store,
    swap_moves,
    tie_break,
)
from snowball.engine.search.records import (
    HISTORY_PLACES,
    MAX_PLY,
    MOVE_SLOTS,
    STOPPED,
    Searcher,
    frame_at,
    searcher_at,
)
from snowball.engine.search.scores import INFINITY, WIN, final_score, shift_win, to_score

_NULL_WINDOW_DEPTH = 4  # nearer the leaves, a null window saves less than its repeats cost
_TABLE_MOVE_RANK = 1 << 30
_KILLER_RANK = 1 << 29
_HISTORY_CAP = _KILLER_RANK - 1
# After two moves without a cut-off there will rarely be one, so the rest go unsorted.
SORTED_MOVES = 2
_MOVE_OFFSET = Child.offset("move")


@inline
def move_slot(move: int) -> int:
    """A small number that stands for a move in any position."""
    return move * -0x61C8864680B583EB >> 54 & MOVE_SLOTS - 1


@inline
def _history(searcher: Searcher, ply: int) -> Ints:
    """One side's counts by slot, after a spare place for NO_MOVE."""
    return ints(searcher.slot_counts + INT_BYTES * ((ply & 1) * HISTORY_PLACES + 1))


@inline
def credit_move(searcher: Searcher, slot: int, ply: int, depth: int) -> None:
    frame_at(searcher.frames, ply).killer = slot
    history = _history(searcher, ply)
    history[slot] = min(history[slot] + depth * depth, _HISTORY_CAP)


@inline
def pick_move(searcher: Searcher, moves: Address, first: int, count: int, ply: int, table_move: int) -> None:
    """Swap the most promising of the moves from `first` on into that place."""
    history, killer, top = _history(searcher, ply), frame_at(searcher.frames, ply).killer, 0
    # Raising these two counts for a moment spares the loop two branches that the CPU could not foresee.
    history[killer] += _KILLER_RANK
    history[table_move] += _TABLE_MOVE_RANK
    for index in range(first, count):
        # An atomic read keeps LLVM from vectorising this short loop into gathers, which halve the speed.
        rank = history[move_slot(read_shared(moves + index * CHILD_BYTES + _MOVE_OFFSET))]
        # The index rides in the low byte, so that one `max` finds the rank and its move.
        top = max(top, rank << 8 | index)
    history[killer] -= _KILLER_RANK
    history[table_move] -= _TABLE_MOVE_RANK
    swap_moves(moves, first, top & 255)


@inline
def _leaf(searcher: Searcher, position: Position, alpha: int, beta: int) -> int:
    if searcher.bounds:
        # Lazy evaluation: outside the window, a bound on the value does as well as the value.
        low, high = call_bounds(searcher.bounds, (position, searcher.memory))
        if to_score(high) <= alpha:
            return to_score(high)
        if to_score(low) >= beta:
            return to_score(low)
    return leaf_score(searcher, position)


@inline
def _score(address: Address, child: Address, ply: int, depth: int, alpha: int, beta: int) -> int:
    """Most nodes are leaves, which are scored here without a call of `exact_node`."""
    searcher, position = searcher_at(address, 0), position_at(child, 0)
    searcher.nodes += 1
    clear_line(searcher, ply)
    state = call_status(searcher.status, (position,))
    if state >= LOST:
        return final_score(state, ply)
    if (depth <= 0 and state == QUIET) or ply == MAX_PLY:
        return _leaf(searcher, position, alpha, beta)
    return call_node(searcher.node, (address, child, ply, depth, alpha, beta))


@inline
def _score_leaves(searcher: Searcher, moves: Address, count: int, alpha: int, beta: int) -> tuple[int, int]:
    """The best score of the quiet children, and how many others are left to search, first in the list.

    Those lose their moves' codes, which only a line or a deeper node would read.
    """
    best, others = -INFINITY, 0
    for index in range(count):
        position = position_at(moves, index)
        if call_status(searcher.status, (position,)) != QUIET:
            other = child_at(moves, others)
            other.own, other.foe, other.extra = position
            others += 1
            continue
        searcher.nodes += 1
        best = max(best, -_leaf(searcher, position, -beta, -max(alpha, best)))
        if best >= beta:
            return best, 0
    return best, others


@kernel(NODE)
def exact_node(address: Address, child: Address, ply: int, depth: int, alpha: int, beta: int) -> int:
    searcher, position = searcher_at(address, 0), position_at(child, 0)

    # 1. The table may settle the node, but only from the same depth.
    check, entry, table_move = 0, entry_for(searcher.table, searcher.table_shift, 0), NO_MOVE
    if depth > 0:
        key = position_key(position)
        check, entry = key ^ searcher.salt, entry_for(searcher.table, searcher.table_shift, key)
        if entry.check == check:
            table_move, score = entry.slot, shift_win(entry.score, -ply)
            # Settling a node of the expected line would cut the line short.
            cuts_line = searcher.lines and alpha < score < beta
            if entry.depth == depth and is_settled(entry.bound, score, alpha, beta) and not cuts_line:
                return score
    if read_shared(searcher.stop):
        searcher.fault = STOPPED

    moves = moves_at(searcher, ply)
    count = list_moves(searcher, position, moves)
    if count == 0:
        return ply - WIN

    # 2. Next to the leaves, the quiet children go first: each costs one value, and may spare the captures.
    best, best_move = -INFINITY, 0
    if depth <= 1 and not searcher.lines:
        best, count = _score_leaves(searcher, moves, count, alpha, beta)

    # 3. Search the moves, the most promising first, until one is too good for the foe to allow.
    floor = max(alpha, best)
    sorted_moves = min(depth if searcher.costly else depth - 1, SORTED_MOVES, count - 1) if depth > 1 else 0
    for index in range(count):
        if index < sorted_moves:
            pick_move(searcher, moves, index, count, ply, table_move)
        # Far from the leaves, a later move is first only asked whether it is better at all.
        ceiling = floor + 1 if index and depth >= _NULL_WINDOW_DEPTH else beta
        while True:
            score = -_score(address, moves + index * CHILD_BYTES, ply + 1, depth - 1, -ceiling, -floor)
            if searcher.fault:
                return 0
            if ceiling == beta or not floor < score < beta:
                break
            ceiling = beta
        if searcher.lines and score > best:
            extend_line(searcher, ply, child_at(moves, index).move)
        best_move = index if score > best else best_move
        best = max(best, score)
        floor = max(floor, score)
        if score >= beta:
            break

    # 4. Remember what was found.
    if depth > 0:
        if best > alpha and depth > 1:
            table_move = move_slot(child_at(moves, best_move).move)
            credit_move(searcher, table_move, ply, depth)
        store(entry, check, shift_win(best, ply), table_move, depth, bound_of(best, alpha, beta))
    return best


@kernel(CHOOSE)
def choose_exactly(address: Address, position: Position, seed: int, wants_score: int) -> int:
    searcher = searcher_at(address, 0)
    moves, count = searcher.moves, open_root(searcher, position)
    if count == 0:
        return -1
    if searcher.depth == 0 or (count == 1 and not wants_score):
        return scramble(seed) % count
    key = position_key(position)
    entry = entry_for(searcher.table, searcher.table_shift, key)
    table_move = entry.slot if entry.check == key ^ searcher.salt else NO_MOVE

    # Shallower searches of the same parity cost little, and order the moves for the last.
    best = best_index = best_luck = 0
    for depth in range(2 - searcher.depth % 2, searcher.depth + 1, 2):
        best = -INFINITY
        for index in range(count):
            if index == 0:
                pick_move(searcher, moves, index, count, 0, table_move)
            else:
                # After the first, a move that would win a tie needs a wider window, so take those early.
                top = index
                for other in range(index + 1, count):
                    top = other if tie_break(moves, other, seed) > tie_break(moves, top, seed) else top
                swap_moves(moves, index, top)
            luck = tie_break(moves, index, seed)
            alpha = best - 1 if index and luck > best_luck else best
            beta = alpha + 1 if index and depth >= _NULL_WINDOW_DEPTH else INFINITY
            while True:
                score = -_score(address, moves + index * CHILD_BYTES, 1, depth - 1, -beta, -alpha)
                if searcher.fault:
                    return -1
                if score < beta:
                    break
                beta = INFINITY
            if score > alpha:
                best, best_index, best_luck = score, index, luck
                extend_line(searcher, 0, child_at(moves, index).move)
        table_move = move_slot(child_at(moves, best_index).move)
        credit_move(searcher, table_move, 0, depth)
        store(entry, key ^ searcher.salt, best, table_move, depth, bound_of(best, -INFINITY, INFINITY))
    searcher.score, searcher.finished_depth = best, searcher.depth
    return best_index


EXACT_SEARCH = Search(
    "exact",
    takes=lambda budget: not budget.deepens,
    choose=choose_exactly,
    node=exact_node,
    table_bits=lambda budget: min(8 + (budget.depth or 0), 20),
    values_bits=20,
)
