"""When a search must give up, and which positions a real game would call drawn."""

from snowball.engine.compiled.clock import nanoseconds
from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import read_shared, words
from snowball.engine.game.position import child_at
from snowball.engine.search.records import OUT_OF_BUDGET, STOPPED, Searcher, frame_at

NEVER = 2**63 - 1
_FLAG_MASK = 1023
# Often enough that even the largest network overruns by only milliseconds.
_CLOCK_MASK = 31


@inline
def poll(searcher: Searcher, deepening: bool) -> None:
    if deepening:
        reads_clock = searcher.nodes & _CLOCK_MASK == 0 and searcher.deadline != NEVER
        is_late = reads_clock and nanoseconds(searcher.clock, searcher.clock_buffer) >= searcher.deadline
        if is_late or searcher.nodes >= searcher.last_node:
            searcher.fault = OUT_OF_BUDGET
    if searcher.nodes & _FLAG_MASK == 0 and read_shared(searcher.stop):
        searcher.fault = STOPPED


@inline
def is_drawn(searcher: Searcher, key: int, ply: int) -> bool:
    """Note the node in its frame, and apply the draw rules. Within the search one repetition is enough,
    since whoever chose it can choose it again."""
    frame, parent = frame_at(searcher.frames, ply), frame_at(searcher.frames, ply - 1)
    frame.key = key
    frame.quiet = 0 if child_at(parent.moves, parent.tried).move & 1 else parent.quiet + 1
    for earlier in range(ply - 2, max(ply - frame.quiet, 0) - 1, -2):
        if frame_at(searcher.frames, earlier).key == key:
            return True
    if frame.quiet >= ply:
        for index in range(searcher.drawn_count):
            if words(searcher.drawn_keys)[index] == (key & ~1) | (ply & 1):
                return True
    return frame.quiet >= searcher.quiet_limit
