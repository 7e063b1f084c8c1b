"""Iterative deepening, with aspiration windows."""

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, ints, nanoseconds
from snowball.engine.game.position import Position, call_status
from snowball.engine.search.nodes import CHOOSE, NO_MOVE, open_root, position_key, swap_moves
from snowball.engine.search.records import HISTORY_BITS, OUT_OF_BUDGET, Searcher, frame_at, searcher_at
from snowball.engine.search.scores import INFINITY, NOT_FINITE, WIN
from snowball.engine.search.selective.node import Node, search_moves
from snowball.engine.search.selective.stopping import NEVER, list_repetitions
from snowball.engine.search.selective.table import clear_table
from snowball.engine.search.selective.units import PLY, measure_swing, raised
from snowball.engine.search.settings import settings_at

_ASPIRATION_DEPTH = 4  # shallower scores jump about too much to aim at
_WIDEST_WINDOW = 8  # swings
_SETTLED_SHARE = 0.6  # of the aim; an iteration that begins later would end far past it
_AGES = 2**15


@inline
def _begin_game(searcher: Searcher) -> None:
    """Forget the last game, so that this one depends on its fixture alone."""
    clear_table(searcher)
    for place in range(1 << HISTORY_BITS):
        ints(searcher.histories)[place] = 0
    searcher.swing = measure_swing(searcher)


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
        if score > alpha:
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
        if WIN - abs(searcher.score) <= depth:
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
