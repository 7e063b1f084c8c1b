"""What the exact search and the selective one share: the root, each ply's moves, and leaves."""

from numba import int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, inline
from snowball.engine.compiled.memory import Address, words
from snowball.engine.game.position import (
    CHILD_BYTES,
    MAX_MOVES,
    POSITION_TYPE,
    Position,
    call_generate,
    call_value,
    child_at,
)
from snowball.engine.search.ordering import swap_moves
from snowball.engine.search.records import BAD_VALUE, MOVES_A_PLY, TOO_MANY_MOVES, Searcher
from snowball.engine.search.scores import NOT_FINITE, to_score
from snowball.engine.search.tt import entry_for, position_key

# choose(searcher, position, seed, wants_score) gives the index in `searcher.moves` of the move to play, or
# -1 if there is none or the search gave up.
CHOOSE = int64(int64, POSITION_TYPE, int64, int64)
# node(searcher, child, ply, depth, alpha, beta) gives the score of a child that must be searched. A kernel
# cannot name itself, so it recurses through the address in `searcher.node`.
NODE = int64(int64, int64, int64, int64, int64, int64)
call_choose, call_node = caller(CHOOSE), caller(NODE)


@inline
def moves_at(searcher: Searcher, ply: int) -> Address:
    return searcher.moves + ply * (MOVES_A_PLY * CHILD_BYTES)


@inline
def list_moves(searcher: Searcher, position: Position, moves: Address) -> int:
    count = call_generate(searcher.generate, (position, moves))
    if count > MAX_MOVES:
        searcher.fault = TOO_MANY_MOVES
        return 0
    return count


@inline
def open_root(searcher: Searcher, position: Position) -> int:
    """List the root's moves, and return how many there are to search."""
    count = list_moves(searcher, position, searcher.moves)
    searcher.score = searcher.finished_depth = 0
    if searcher.only_count and count:
        count = searcher.only_count
        for place in range(count):
            swap_moves(searcher.moves, place, words(searcher.only)[place])
    return 0 if searcher.fault else count


@inline
def tie_break(moves: Address, index: int, seed: int) -> int:
    """Of equal moves, the one with the highest wins. It comes from the seed and the move alone, so the order
    of the search cannot change the choice."""
    return scramble(seed ^ scramble(child_at(moves, index).move))


@inline
def _evaluate(searcher: Searcher, position: Position) -> int:
    searcher.evaluations += 1
    score = to_score(call_value(searcher.value, (position, searcher.memory)))
    if abs(score) >= NOT_FINITE:
        searcher.fault = BAD_VALUE
        searcher.fault_own, searcher.fault_foe, searcher.fault_extra = position
    return score


@inline
def leaf_score(searcher: Searcher, position: Position) -> int:
    if not searcher.costly:
        return _evaluate(searcher, position)
    key = position_key(position)
    entry = entry_for(searcher.values, searcher.values_shift, key)
    if entry.check == key ^ searcher.salt:
        return entry.score
    score = _evaluate(searcher, position)
    entry.check, entry.score = key ^ searcher.salt, score
    return score
