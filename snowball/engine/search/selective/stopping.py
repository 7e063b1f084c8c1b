"""When the selective search must give up, and which positions a real game would call drawn."""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import nanoseconds, read_shared, words
from snowball.engine.game.position import position_at
from snowball.engine.search.nodes import position_key
from snowball.engine.search.records import OUT_OF_BUDGET, STOPPED, Searcher, frame_at

NEVER = 2**63 - 1
# Often enough that even the largest network overruns by only milliseconds.
_CLOCK_MASK = 31


@inline
def poll(searcher: Searcher) -> None:
    if searcher.nodes >= searcher.last_node:
        searcher.fault = OUT_OF_BUDGET
    if searcher.nodes & _CLOCK_MASK == 0:
        if (
            searcher.deadline != NEVER
            and nanoseconds(searcher.clock, searcher.clock_buffer) >= searcher.deadline
        ):
            searcher.fault = OUT_OF_BUDGET
        if searcher.hurry and searcher.finished_depth and read_shared(searcher.hurry):
            searcher.fault = OUT_OF_BUDGET
        if read_shared(searcher.stop):
            searcher.fault = STOPPED


@inline
def list_repetitions(searcher: Searcher) -> None:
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


@inline
def is_drawn(searcher: Searcher, key: int, move: int, ply: int) -> bool:
    """Note the node in its frame, and apply the draw rules. Within the search one repetition is enough,
    since whoever chose it can choose it again."""
    frame, parent = frame_at(searcher.frames, ply), frame_at(searcher.frames, ply - 1)
    frame.key = key
    frame.quiet = 0 if move & 1 else parent.quiet + 1
    for earlier in range(ply - 2, max(ply - frame.quiet, 0) - 1, -2):
        if frame_at(searcher.frames, earlier).key == key:
            return True
    if frame.quiet >= ply:
        for index in range(searcher.drawn_count):
            if words(searcher.drawn_keys)[index] == (key & ~1) | (ply & 1):
                return True
    return frame.quiet >= searcher.quiet_limit
