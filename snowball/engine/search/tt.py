"""Keys and bounds; and the exact search's transposition table, like which the cache of values is built.

A new game changes the salt in place of clearing the tables. Entries are always replaced, so what an
earlier game left can change nothing.
"""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import Address
from snowball.engine.game.position import Position
from snowball.engine.search.records import EXACT, LOWER_BOUND, UPPER_BOUND, TableEntry, entry_at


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
