"""What a search is, and what the searches share: the expected line, table entries, moves and leaves.

A new game changes the salt in place of clearing the tables. Entries are always replaced, so what an
earlier game left can change nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

from numba import int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import Kernel, caller, inline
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
from snowball.engine.search.budget import Budget
from snowball.engine.search.records import (
    BAD_VALUE,
    EXACT,
    LOWER_BOUND,
    MAX_PLY,
    MOVES_A_PLY,
    TOO_MANY_MOVES,
    UPPER_BOUND,
    Searcher,
    TableEntry,
    entry_at,
)
from snowball.engine.search.scores import NOT_FINITE, to_score

# choose(searcher, position, seed, wants_score) gives the index in `searcher.moves` of the move to play, or
# -1 if there is none or the search gave up.
CHOOSE = int64(int64, POSITION_TYPE, int64, int64)
# node(searcher, child, ply, depth, alpha, beta) gives the score of a child that must be searched. A kernel
# cannot name itself, so it recurses through the address in `searcher.node`.
NODE = int64(int64, int64, int64, int64, int64, int64)
call_choose, call_node = caller(CHOOSE), caller(NODE)

ROW = MAX_PLY + 2  # the words of one ply's expected line: its length, and then its moves
NO_MOVE = -1


class Search(NamedTuple):
    """One way to choose a move, and what it needs. `catalogue.py` lists them."""

    name: str
    takes: Callable[[Budget], bool]  # whether it can keep to these limits
    choose: Kernel
    node: Kernel | None = None
    # Small tables stay in the CPU's cache, so each is only as large as its search needs.
    table_bits: Callable[[Budget], int] = lambda budget: 0
    values_bits: int = 0  # the most for the cache of values, which is otherwise as large as the table
    tree_bytes: Callable[[Budget], int] = lambda budget: 0
    # Such a search can stop at any time, so it takes a clock. It also reads the player's search settings.
    deepens: bool = False


@inline
def clear_line(searcher: Searcher, ply: int) -> None:
    if searcher.lines:
        words(searcher.lines)[ply * ROW] = 0


@inline
def extend_line(searcher: Searcher, ply: int, move: int) -> None:
    """This ply's line becomes the move, followed by the line just found below it."""
    if searcher.lines:
        lines, row, below = words(searcher.lines), ply * ROW, (ply + 1) * ROW
        lines[row], lines[row + 1] = lines[below] + 1, move >> 1
        for index in range(1, lines[below] + 1):
            lines[row + 1 + index] = lines[below + index]


@inline
def position_key(position: Position) -> int:
    key = position.own * -0x61C8864680B583EB
    key = (key ^ key >> 32 & 0xFFFFFFFF ^ position.foe * 0x2545F4914F6CDD1D) * -0x40A7B892E31B1A47
    return (key ^ key >> 32 & 0xFFFFFFFF ^ position.extra) * -0x6B2FB644ECCEEE15


@inline
def entry_for(table: Address, shift: int, key: int) -> TableEntry:
    return entry_at(table, (key & 0x7FFFFFFFFFFFFFFF) >> shift)


@inline
def is_settled(bound: int, score: int, alpha: int, beta: int) -> bool:
    """Whether an entry's bound, which is `score` at this ply, answers this window."""
    may_be_higher = (bound == LOWER_BOUND) & (score < beta)
    may_be_lower = (bound == UPPER_BOUND) & (score > alpha)
    return not may_be_higher | may_be_lower


@inline
def store(entry: TableEntry, check: int, score: int, slot: int, depth: int, bound: int) -> None:
    entry.check, entry.score, entry.slot, entry.depth, entry.bound = check, score, slot, depth, bound


@inline
def bound_of(score: int, alpha: int, beta: int) -> int:
    return UPPER_BOUND if score <= alpha else LOWER_BOUND if score >= beta else EXACT


@inline
def swap_moves(moves: Address, first: int, second: int) -> None:
    a, b = child_at(moves, first), child_at(moves, second)
    a.own, b.own = b.own, a.own
    a.foe, b.foe = b.foe, a.foe
    a.extra, b.extra = b.extra, a.extra
    a.move, b.move = b.move, a.move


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
