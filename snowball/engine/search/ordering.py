"""The exact search's move ordering: the table's move, the killer, then by the history heuristic."""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import INT_BYTES, Address, Ints, ints, read_shared
from snowball.engine.game.position import CHILD_BYTES, Child, child_at
from snowball.engine.search.records import HISTORY_PLACES, MOVE_SLOTS, Searcher, frame_at

_TABLE_MOVE_RANK = 1 << 30
_KILLER_RANK = 1 << 29
_HISTORY_CAP = _KILLER_RANK - 1
# After two moves without a cut-off there will rarely be one, so the rest go unsorted.
SORTED_MOVES = 2
NO_MOVE = -1
_MOVE_OFFSET = Child.offset("move")


@inline
def move_slot(move: int) -> int:
    """A small number that stands for a move in any position."""
    return move * -0x61C8864680B583EB >> 54 & MOVE_SLOTS - 1


@inline
def _history(searcher: Searcher, ply: int) -> Ints:
    """One side's counts by slot, after a spare place for NO_MOVE."""
    return ints(searcher.slot_counts + INT_BYTES * ((ply & 1) * HISTORY_PLACES + 1))


@inline
def credit_move(searcher: Searcher, slot: int, ply: int, depth: int) -> None:
    frame_at(searcher.frames, ply).killer = slot
    history = _history(searcher, ply)
    history[slot] = min(history[slot] + depth * depth, _HISTORY_CAP)


@inline
def pick_move(searcher: Searcher, moves: Address, first: int, count: int, ply: int, table_move: int) -> None:
    """Swap the most promising of the moves from `first` on into that place."""
    history, killer, top = _history(searcher, ply), frame_at(searcher.frames, ply).killer, 0
    # Raising these two counts for a moment spares the loop two branches that the CPU could not foresee.
    history[killer] += _KILLER_RANK
    history[table_move] += _TABLE_MOVE_RANK
    for index in range(first, count):
        # An atomic read keeps LLVM from vectorising this short loop into gathers, which halve the speed.
        rank = history[move_slot(read_shared(moves + index * CHILD_BYTES + _MOVE_OFFSET))]
        # The index rides in the low byte, so that one `max` finds the rank and its move.
        top = max(top, rank << 8 | index)
    history[killer] -= _KILLER_RANK
    history[table_move] -= _TABLE_MOVE_RANK
    swap_moves(moves, first, top & 255)


@inline
def swap_moves(moves: Address, first: int, second: int) -> None:
    a, b = child_at(moves, first), child_at(moves, second)
    a.own, b.own = b.own, a.own
    a.foe, b.foe = b.foe, a.foe
    a.extra, b.extra = b.extra, a.extra
    a.move, b.move = b.move, a.move
