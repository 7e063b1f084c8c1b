"""The root of the selective search: iterative deepening, in aspiration windows."""

import math

import numpy as np

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, ints, nanoseconds, words
from snowball.engine.game.position import (
    LOST,
    QUIET,
    Position,
    call_status,
    call_value,
    list_children,
    position_at,
)
from snowball.engine.search.budget import Budget
from snowball.engine.search.nodes import (
    CHOOSE,
    NO_MOVE,
    Search,
    moves_at,
    open_root,
    position_key,
    swap_moves,
)
from snowball.engine.search.records import (
    DEEPEST,
    HISTORY_BITS,
    OUT_OF_BUDGET,
    Searcher,
    frame_at,
    searcher_at,
)
from snowball.engine.search.scores import INFINITY, NOT_FINITE, from_score, to_score
from snowball.engine.search.selective.node import NEVER, Node, search_moves, selective_node
from snowball.engine.search.selective.tables import PLY, clear_table
from snowball.engine.search.settings import settings_at

_ASPIRATION_DEPTH = 4  # shallower scores jump about too much to aim at
_WIDEST_WINDOW = 8  # swings
_SETTLED_SHARE = 0.6  # of the aim; an iteration that begins later would end far past it
_AGES = 2**15
_PROBE_PLIES, _PROBE_GAME_PLIES = 512, 60
_NODES_A_SECOND = 10_000_000


@inline
def measure_swing(searcher: Searcher) -> float:
    """The mean change of value from one quiet turn of a side to its next, in the same few random games."""
    moves, position, ply = moves_at(searcher, 1), position_at(searcher.start, 0), 0
    total, count, last = 0.0, 0, np.nan
    for step in range(_PROBE_PLIES):
        state = call_status(searcher.status, (position,))
        choices = 0 if state >= LOST else list_children(searcher.generate, position, moves, 0)
        if not choices or ply == _PROBE_GAME_PLIES:
            position, ply, last = position_at(searcher.start, 0), 0, np.nan
            continue
        if state == QUIET and ply % 2 == 0:
            value = float(call_value(searcher.value, (position, searcher.memory)))
            if abs(value - last) < np.inf:
                total, count = total + abs(value - last), count + 1
            last = value
        position, ply = position_at(moves, scramble(step) % choices), ply + 1
    return total / count if total else 1.0


@inline
def _begin_game(searcher: Searcher) -> None:
    """Forget the last game, so that this one depends on its fixture alone."""
    clear_table(searcher)
    for place in range(1 << HISTORY_BITS):
        ints(searcher.histories)[place] = 0
    searcher.swing = measure_swing(searcher)


@inline
def list_repetitions(searcher: Searcher) -> None:
    """List the positions that have stood twice, as a third time is a draw."""
    keys, count = words(searcher.drawn_keys), 0
    for later in range(searcher.quiet + 1):
        position = position_at(searcher.seen, later)
        for earlier in range(later - 2, -1, -2):
            if position_at(searcher.seen, earlier) == position:
                # The lowest bit says whose turn it was: the root's side, or the other's.
                keys[count] = (position_key(position) & ~1) | ((searcher.quiet - later) & 1)
                count += 1
                break
    searcher.drawn_count = count
    frame_at(searcher.frames, 0).quiet = searcher.quiet


@inline
def raised(searcher: Searcher, score: int, swings: float) -> int:
    """A finite score, higher by a margin."""
    higher = to_score(np.float32(from_score(score) + swings * searcher.swing))
    return min(max(higher, 1 - NOT_FINITE), NOT_FINITE - 1)


@inline
def _iterate(address: Address, count: int, state: int, depth: int) -> None:
    """Search in a window about the last score, and widen whichever side of it the new one falls beyond.

    The root may lack some of its moves, so it stays out of the table.
    """
    searcher = searcher_at(address, 0)
    width, score = float(settings_at(searcher.settings, 0).window), searcher.score
    root, alpha, beta = Node(0, depth * PLY, state, NO_MOVE, 0.0), -INFINITY, INFINITY
    if depth >= _ASPIRATION_DEPTH and abs(score) < NOT_FINITE and width < _WIDEST_WINDOW:
        alpha, beta = raised(searcher, score, -width) - 1, raised(searcher, score, width) + 1
    while True:
        score, searcher.best = search_moves(address, root, count, searcher.best, alpha, beta)
        # A position is not lost until every move has been tried.
        if score > alpha and not (searcher.fault and score < -NOT_FINITE):
            searcher.score = score
        if searcher.fault or alpha < score < beta:
            return
        width *= 2
        is_open = abs(score) >= NOT_FINITE or width >= _WIDEST_WINDOW
        if score <= alpha:
            alpha = -INFINITY if is_open else raised(searcher, score, -width) - 1
        else:
            beta = INFINITY if is_open else raised(searcher, score, width) + 1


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
    if searcher.age == 0:
        _begin_game(searcher)
    searcher.age = searcher.age % (_AGES - 1) + 1
    frame_at(searcher.frames, 0).key = position_key(position)
    list_repetitions(searcher)
    # Of equal moves the first one searched wins, so the seed decides their order.
    for index in range(1, count):
        swap_moves(searcher.moves, index, scramble(seed + index) % (index + 1))
    searcher.best, searcher.last_node, searcher.deadline = NO_MOVE, NEVER, NEVER
    state, unrest = call_status(searcher.status, (position,)), 0.0
    for depth in range(1, searcher.depth + 1):
        # An unfinished iteration still counts: it changes the move only for one that it proved better.
        earlier = searcher.best
        _iterate(address, count, state, depth)
        if searcher.fault:
            break
        searcher.finished_depth = depth
        # A smaller margin than the largest may yet grow.
        if searcher.best_win - abs(searcher.score) <= depth:
            break
        if searcher.nanoseconds:
            searcher.deadline = began + searcher.nanoseconds
        if searcher.node_budget:
            searcher.last_node = first_node + searcher.node_budget
        # On a clock, a move that keeps changing earns more time, and a settled one less.
        unrest = unrest / 2 + (searcher.best != earlier)
        if searcher.aim:
            spent = nanoseconds(searcher.clock, searcher.clock_buffer) - began
            if count == 1 or spent > searcher.aim * (_SETTLED_SHARE + unrest):
                break
    if searcher.fault == OUT_OF_BUDGET:
        searcher.fault = 0
    return -1 if searcher.fault else searcher.best


def _table_bits(budget: Budget) -> int:
    """Room for the nodes of one move, up to a million."""
    nodes = min(budget.nodes or math.inf, _NODES_A_SECOND * (budget.seconds or math.inf), 1 << 19)
    return min(8 + (budget.depth or DEEPEST), max(int(nodes).bit_length(), 10))


SELECTIVE_SEARCH = Search(
    "selective",
    takes=lambda budget: True,
    choose=choose_in_budget,
    node=selective_node,
    table_bits=_table_bits,
    values_bits=15,  # a value that must come from beyond the CPU's cache is no quicker than a new one
    deepens=True,
)
