"""The search for real play: deeper and deeper, until its time or nodes run out."""

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.clock import nanoseconds
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, words
from snowball.engine.game.position import Position, position_at
from snowball.engine.search.alphabeta import CHOOSE, open_root, search_root
from snowball.engine.search.ordering import swap_moves
from snowball.engine.search.records import OUT_OF_BUDGET, Searcher, frame_at, searcher_at
from snowball.engine.search.scores import WIN
from snowball.engine.search.stopping import NEVER
from snowball.engine.search.tt import position_key


@inline
def _list_repetitions(searcher: Searcher) -> None:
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


@kernel(CHOOSE)
def choose_in_budget(address: Address, position: Position, seed: int, wants_score: int) -> int:
    """As `choose`. The first iteration always finishes, so that there is a move."""
    searcher = searcher_at(address, 0)
    began, first_node = nanoseconds(searcher.clock, searcher.clock_buffer), searcher.nodes
    root = frame_at(searcher.frames, 0)
    if not open_root(searcher, position):
        return -1
    if root.count == 1 and not wants_score:
        return 0
    _list_repetitions(searcher)
    for index in range(1, root.count):
        swap_moves(root.moves, index, scramble(seed + index) % (index + 1))
    searcher.deadline = searcher.last_node = NEVER
    for depth in range(1, searcher.depth + 1):
        # An unfinished iteration still counts: it changes the move only for one that it proved better.
        for index in range(search_root(searcher, depth, seed, True), 0, -1):
            swap_moves(root.moves, index, index - 1)
        if searcher.fault or WIN - abs(searcher.score) <= depth:
            break
        if searcher.nanoseconds:
            searcher.deadline = began + searcher.nanoseconds
        if searcher.node_budget:
            searcher.last_node = first_node + searcher.node_budget
    if searcher.fault == OUT_OF_BUDGET:
        searcher.fault = 0
    return -1 if searcher.fault else 0
