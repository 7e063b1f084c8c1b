"""The transposition table, which holds bounds on positions. The cache of leaf values is built alike.

A new game changes the salt in place of clearing the tables. Entries are always replaced, so what an
earlier game left can change nothing.
"""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import Address
from snowball.engine.game.position import Position
from snowball.engine.search.records import (
    EXACT,
    LOWER_BOUND,
    UPPER_BOUND,
    Frame,
    Searcher,
    TableEntry,
    entry_at,
)
from snowball.engine.search.scores import shift_win


@inline
def position_key(position: Position) -> int:
    key = position.own * -0x61C8864680B583EB
    key = (key ^ key >> 32 & 0xFFFFFFFF ^ position.foe * 0x2545F4914F6CDD1D) * -0x40A7B892E31B1A47
    return (key ^ key >> 32 & 0xFFFFFFFF ^ position.extra) * -0x6B2FB644ECCEEE15


@inline
def entry_for(searcher: Searcher, table: Address, key: int) -> TableEntry:
    return entry_at(table, (key & 0x7FFFFFFFFFFFFFFF) >> searcher.table_shift)


@inline
def store_node(searcher: Searcher, frame: Frame, ply: int) -> None:
    entry = entry_for(searcher, searcher.table, frame.key)
    entry.check = frame.key ^ searcher.salt
    entry.score = shift_win(frame.best, ply)
    entry.depth = frame.depth
    if frame.best <= frame.original_alpha:
        entry.slot, entry.bound = frame.table_move, UPPER_BOUND
    else:
        entry.slot, entry.bound = frame.best_slot, LOWER_BOUND if frame.best >= frame.beta else EXACT
