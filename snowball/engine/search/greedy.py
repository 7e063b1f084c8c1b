"""The 1-ply player of the co-evolution papers: it values the board after each move, and takes the best.

It does not ask whether a move ends the game.
"""

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address
from snowball.engine.game.position import Position, child_at, position_at
from snowball.engine.search.budget import Budget
from snowball.engine.search.nodes import (
    CHOOSE,
    Search,
    clear_line,
    extend_line,
    leaf_score,
    open_root,
    tie_break,
)
from snowball.engine.search.records import searcher_at
from snowball.engine.search.scores import INFINITY


@kernel(CHOOSE)
def choose_greedily(address: Address, position: Position, seed: int, wants_score: int) -> int:
    searcher = searcher_at(address, 0)
    moves, count = searcher.moves, open_root(searcher, position)
    if count == 0 or (count == 1 and not wants_score):
        return count - 1
    best, best_index = -INFINITY, 0
    for index in range(count):
        score = -leaf_score(searcher, position_at(moves, index))
        if score == best and tie_break(moves, index, seed) > tie_break(moves, best_index, seed):
            best_index = index
        best_index = index if score > best else best_index
        best = max(best, score)
    if searcher.fault:
        return -1
    searcher.nodes += count
    searcher.score, searcher.finished_depth = best, 1
    clear_line(searcher, 1)
    extend_line(searcher, 0, child_at(moves, best_index).move)
    return best_index


GREEDY_SEARCH = Search("greedy", takes=lambda budget: budget == Budget(1), choose=choose_greedily)
