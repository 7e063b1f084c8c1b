"""One node of the selective search, step by step. It is a principal variation search, and fails soft."""

from typing import NamedTuple

import numpy as np

from snowball.engine.compiled.bits import float_bits
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, nanoseconds, read_shared, words
from snowball.engine.game.position import (
    CHILD_BYTES,
    FORCING,
    LOST,
    QUIET,
    Position,
    call_status,
    child_at,
    position_at,
)
from snowball.engine.search.nodes import (
    NO_MOVE,
    NODE,
    bound_of,
    call_node,
    clear_line,
    extend_line,
    is_settled,
    leaf_score,
    list_moves,
    moves_at,
    position_key,
)
from snowball.engine.search.records import MAX_PLY, OUT_OF_BUDGET, STOPPED, Searcher, frame_at, searcher_at
from snowball.engine.search.scores import (
    INFINITY,
    NOT_FINITE,
    WIN,
    final_score,
    from_score,
    shift_win,
    to_score,
)
from snowball.engine.search.selective.tables import (
    FULL,
    INDEX,
    PLY,
    check_of,
    credit_moves,
    history_of,
    pick_move,
    prefetch_bucket,
    probe,
    rank_moves,
    ranks_at,
    store,
)
from snowball.engine.search.settings import settings_at

NEVER = 2**63 - 1  # as a deadline, or as the last node
# Often enough that even the largest network overruns by only milliseconds.
_CLOCK_MASK = 31
_MOST_DEFICIT = 4.0  # swings


class Node(NamedTuple):
    """What the search of a node's moves needs to know of it."""

    ply: int
    depth: int
    state: int  # as the game's `status` gives it
    last_move: int
    lead: float  # of its value over beta, in swings; 0 where that is not known


@kernel(NODE)
def selective_node(address: Address, child: Address, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score means nothing once `searcher.fault` is set."""
    searcher, position, last_move = searcher_at(address, 0), position_at(child, 0), child_at(child, 0).move
    settings, is_pv = settings_at(searcher.settings, 0), beta > alpha + 1
    searcher.nodes += 1
    poll(searcher)
    clear_line(searcher, ply)

    # 1. The game may be over, by its rules or by a draw; or a nearer end may be known already.
    state, key = call_status(searcher.status, (position,)), position_key(position)
    if state >= LOST:
        return final_score(state, ply)
    if is_drawn(searcher, key, last_move, ply):
        return 0
    most = searcher.best_win - ply
    if alpha >= most or beta <= -most:
        return most if alpha >= most else -most

    # 2. Past the depth, a position with no capture pending is a leaf.
    if (depth <= 0 and state == QUIET) or ply == MAX_PLY:
        return _static_score(searcher, position, ply)

    # 3. The table may settle the node, from this depth or a greater one, or at least name its best move.
    table_move = NO_MOVE
    if depth > 0:
        entry = probe(searcher, key)
        if entry.check == check_of(key):
            table_move, score, entry.age = entry.move, shift_win(entry.score, -ply), searcher.age
            # Settling a node of the expected line would cut the line short.
            cuts_line = alpha < score < beta
            if entry.depth >= depth and is_settled(entry.bound, score, alpha, beta) and not cuts_line:
                return score

    # 4. Futility pruning: a lead over beta may be too large to lose in the plies that are left.
    lead = 0.0
    if depth > 0 and state == QUIET and not is_pv and abs(beta) < NOT_FINITE:
        score = _static_score(searcher, position, ply)
        lead = swings_between(searcher, score, beta)
        if lead >= settings.futility + settings.futility_per_ply * depth / PLY:
            return score

    # 5. Search the moves.
    count = list_moves(searcher, position, moves_at(searcher, ply))
    if count == 0 or searcher.fault:
        return ply - WIN
    node = Node(ply, depth, state, last_move, lead)
    best, move = search_moves(address, node, count, table_move, alpha, beta)

    # 6. Remember what was found.
    if depth > 0 and not searcher.fault:
        store(searcher, key, shift_win(best, ply), move, depth, bound_of(best, alpha, beta))
    return best


@inline
def search_moves(
    address: Address, node: Node, count: int, first: int, alpha: int, beta: int
) -> tuple[int, int]:
    """The best score of the node's `count` listed moves, and that move's index.

    `first` is the move to try first, and stays the best if none raises alpha. A fault keeps what is proved.
    """
    searcher, ply, depth = searcher_at(address, 0), node.ply, node.depth
    moves, ranks = moves_at(searcher, ply), ranks_at(searcher, ply)

    # 5a. A move that is forced is no choice, and costs less depth.
    next_depth = depth - PLY
    if count == 1 and depth > 0 and ply > 0:
        next_depth += to_depth(settings_at(searcher.settings, 0).single_extension)

    # 5b. Take the table's move first, and rank the others only if it does not settle the node.
    for index in range(count):
        ranks[index] = index
        if next_depth > 0:
            prefetch_bucket(searcher, position_key(position_at(moves, index)))
    unranked = int(0 <= first < count)
    if unranked:
        ranks[0], ranks[first] = first, 0
    best, best_place, floor = -INFINITY, 0, alpha
    for place in range(count):
        if unranked <= place < count - 1:
            if place == unranked:
                rank_moves(searcher, ply, place, count, node.last_move)
            pick_move(ranks, place, count)
        reply, is_worth_a_look = moves + (ranks[place] & INDEX) * CHILD_BYTES, True

        # 5c. Later moves rarely matter. Each is first only asked whether it is better at all, and less
        # deeply unless an end is in sight.
        if place and next_depth > 0:
            reduced = next_depth
            if abs(floor) < NOT_FINITE:
                reduced -= _reduction(searcher, node, reply, place, beta > alpha + 1)
            score = -call_node(searcher.node, (address, reply, ply + 1, reduced, -floor - 1, -floor))
            if score > floor and reduced < next_depth and not searcher.fault:
                score = -call_node(searcher.node, (address, reply, ply + 1, next_depth, -floor - 1, -floor))
            is_worth_a_look = floor < score < beta and not searcher.fault

        # 5d. Search in full, until a move is too good for the foe to allow.
        if is_worth_a_look:
            score = -call_node(searcher.node, (address, reply, ply + 1, next_depth, -beta, -floor))
        if searcher.fault:
            break
        best = max(best, score)
        if score > floor:
            floor, best_place = score, place
            # A bound has no line, so the root's best move keeps its last one.
            if score < beta or place or ply:
                extend_line(searcher, ply, child_at(reply, 0).move)
        if score >= beta:
            break
    if best <= alpha:
        return best, first
    if depth > 0 and count > 1:
        credit_moves(searcher, ply, best_place, node.last_move, depth)
    return best, ranks[best_place] & INDEX


@inline
def _reduction(searcher: Searcher, node: Node, reply: Address, place: int, is_pv: bool) -> int:
    """It grows with the depth, the move's place, and how bad the move and the position look."""
    settings = settings_at(searcher.settings, 0)
    history = history_of(searcher, child_at(reply, 0).move, node.ply, node.last_move) / FULL
    offers_capture = node.state == QUIET and call_status(searcher.status, (position_at(reply, 0),)) == FORCING
    plies = (
        settings.reduction
        + settings.reduction_growth * log2(node.depth // PLY) * log2(place + 1)
        + settings.deficit_reduction * min(max(-node.lead, 0.0), _MOST_DEFICIT)
        + settings.offer_reduction * offers_capture
        - settings.pv_relief * is_pv
        - settings.history_relief * history
    )
    return max(to_depth(plies), 0)


@inline
def _static_score(searcher: Searcher, position: Position, ply: int) -> int:
    """A value fades as the draw for lack of progress nears, so the side that is ahead presses on."""
    score, quiet = leaf_score(searcher, position), frame_at(searcher.frames, ply).quiet
    if not quiet or searcher.fault:
        return score
    share = 1 - settings_at(searcher.settings, 0).fade * quiet / searcher.quiet_limit
    return to_score(np.float32(share * from_score(score)))


@inline
def poll(searcher: Searcher) -> None:
    """Give up if the budget is spent, or if another thread asks."""
    if searcher.nodes >= searcher.last_node:
        searcher.fault = OUT_OF_BUDGET
    if searcher.nodes & _CLOCK_MASK == 0:
        if (
            searcher.deadline != NEVER
            and nanoseconds(searcher.clock, searcher.clock_buffer) >= searcher.deadline
        ):
            searcher.fault = OUT_OF_BUDGET
        if searcher.hurry and searcher.finished_depth and read_shared(searcher.hurry):
            searcher.fault = OUT_OF_BUDGET
        if read_shared(searcher.stop):
            searcher.fault = STOPPED


@inline
def is_drawn(searcher: Searcher, key: int, move: int, ply: int) -> bool:
    """Note the node in its frame, and apply the draw rules. Within the search one repetition is enough,
    since whoever chose it can choose it again."""
    frame, parent = frame_at(searcher.frames, ply), frame_at(searcher.frames, ply - 1)
    frame.key = key
    frame.quiet = 0 if move & 1 else parent.quiet + 1
    for earlier in range(ply - 2, max(ply - frame.quiet, 0) - 1, -2):
        if frame_at(searcher.frames, earlier).key == key:
            return True
    if frame.quiet >= ply:
        for index in range(searcher.drawn_count):
            if words(searcher.drawn_keys)[index] == (key & ~1) | (ply & 1):
                return True
    return frame.quiet >= searcher.quiet_limit


@inline
def to_depth(plies: float) -> int:
    return int(plies * PLY)


@inline
def log2(number: int) -> float:
    """Straight between the powers of two. Unlike the C library's, it is the same on every system."""
    return float_bits(np.float32(number)) / 2**23 - 127


@inline
def swings_between(searcher: Searcher, score: int, other: int) -> float:
    return float((from_score(score) - from_score(other)) / searcher.swing)
