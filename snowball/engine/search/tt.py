"""What a search remembers: bounds on positions, values of leaves, and which moves cut off.

A new game changes the salt in place of clearing the tables. Entries are always replaced, so what an
earlier game left can change nothing.
"""

from typing import Any

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import ints, read_shared
from snowball.engine.game.position import CHILD_BYTES, Position, child_at
from snowball.engine.search.records import AT_LEAST, AT_MOST, EXACT, MOVE_SLOTS, entry_at
from snowball.engine.search.scores import shift_win

_HINT_RANK = 1 << 40
_KILLER_RANK = 1 << 39
_HISTORY_CAP = 1 << 30
# After two moves without a cut-off there will rarely be one, so the rest go unsorted.
_SORTED_MOVES = 2
_MOVE_OFFSET = 24


@inline
def position_key(position: Position) -> int:
    key = position.own * -0x61C8864680B583EB
    key = (key ^ key >> 32 & 0xFFFFFFFF ^ position.foe * 0x2545F4914F6CDD1D) * -0x40A7B892E31B1A47
    return (key ^ key >> 32 & 0xFFFFFFFF ^ position.extra) * -0x6B2FB644ECCEEE15


@inline
def entry_for(searcher: Any, table: int, key: int) -> Any:
    return entry_at(table, (key & 0x7FFFFFFFFFFFFFFF) >> searcher.table_shift)


@inline
def move_slot(move: int) -> int:
    """A small number that stands for a move in any position."""
    return move * -0x61C8864680B583EB >> 54 & MOVE_SLOTS - 1


@inline
def remember(searcher: Any, frame: Any, ply: int) -> None:
    """Store a finished node, and credit the move that was best in it."""
    if frame.best > frame.floor:
        frame.killer = frame.best_slot
        history, index = ints(searcher.history), (ply & 1) * MOVE_SLOTS + frame.best_slot
        history[index] = min(history[index] + frame.depth * frame.depth, _HISTORY_CAP)
    entry = entry_for(searcher, searcher.table, frame.key)
    entry.check = frame.key ^ searcher.salt
    entry.score = shift_win(frame.best, ply)
    entry.depth = frame.depth
    entry.slot = frame.best_slot if frame.best > frame.floor else frame.hint
    entry.bound = AT_MOST if frame.best <= frame.floor else AT_LEAST if frame.best >= frame.beta else EXACT


@inline
def bring_forward(searcher: Any, frame: Any, ply: int) -> None:
    """Swap the most promising untried move into the next place."""
    first = frame.tried
    if first >= _SORTED_MOVES or first + 1 >= frame.count:
        return
    history, side = ints(searcher.history), (ply & 1) * MOVE_SLOTS
    top = 0
    for index in range(first, frame.count):
        # An atomic read keeps LLVM from vectorising this short loop into gathers, which halve the speed.
        slot = move_slot(read_shared(frame.moves + index * CHILD_BYTES + _MOVE_OFFSET))
        rank = (
            history[side + slot] + (slot == frame.hint) * _HINT_RANK + (slot == frame.killer) * _KILLER_RANK
        )
        top = max(top, rank << 8 | index)
    swap_moves(frame.moves, first, top & 255)


@inline
def swap_moves(moves: int, first: int, second: int) -> None:
    a, b = child_at(moves, first), child_at(moves, second)
    a.own, b.own = b.own, a.own
    a.foe, b.foe = b.foe, a.foe
    a.extra, b.extra = b.extra, a.extra
    a.move, b.move = b.move, a.move
