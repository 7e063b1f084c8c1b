"""Move ordering: the table's move first, then the killer, then by the history heuristic."""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import Address, ints, read_shared
from snowball.engine.game.position import CHILD_BYTES, Child, child_at
from snowball.engine.search.records import MOVE_SLOTS, Frame, Searcher

_TABLE_MOVE_RANK = 1 << 40
_KILLER_RANK = 1 << 39
_HISTORY_CAP = 1 << 30
# After two moves without a cut-off there will rarely be one, so the rest go unsorted.
_SORTED_MOVES = 2
_MOVE_OFFSET = Child.offset("move")


@inline
def move_slot(move: int) -> int:
    """A small number that stands for a move in any position."""
    return move * -0x61C8864680B583EB >> 54 & MOVE_SLOTS - 1


@inline
def credit_best_move(searcher: Searcher, frame: Frame, ply: int) -> None:
    if frame.best > frame.original_alpha:
        frame.killer = frame.best_slot
        history, index = ints(searcher.history), (ply & 1) * MOVE_SLOTS + frame.best_slot
        history[index] = min(history[index] + frame.depth * frame.depth, _HISTORY_CAP)


@inline
def pick_next_move(searcher: Searcher, frame: Frame, ply: int) -> None:
    """Swap the most promising untried move into the next place."""
    first = frame.tried
    if first >= _SORTED_MOVES or first + 1 >= frame.count:
        return
    history, side = ints(searcher.history), (ply & 1) * MOVE_SLOTS
    top = 0
    for index in range(first, frame.count):
        # An atomic read keeps LLVM from vectorising this short loop into gathers, which halve the speed.
        slot = move_slot(read_shared(frame.moves + index * CHILD_BYTES + _MOVE_OFFSET))
        rank = history[side + slot] + (slot == frame.table_move) * _TABLE_MOVE_RANK
        rank += (slot == frame.killer) * _KILLER_RANK
        # The index rides in the low byte, so that one `max` finds the rank and its move.
        top = max(top, rank << 8 | index)
    swap_moves(frame.moves, first, top & 255)


@inline
def swap_moves(moves: Address, first: int, second: int) -> None:
    a, b = child_at(moves, first), child_at(moves, second)
    a.own, b.own = b.own, a.own
    a.foe, b.foe = b.foe, a.foe
    a.extra, b.extra = b.extra, a.extra
    a.move, b.move = b.move, a.move
