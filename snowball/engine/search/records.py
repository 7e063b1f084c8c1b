"""The records that the search keeps in memory. Python allocates them; kernels only fill them in."""

import numpy as np

from snowball.engine.compiled.memory import struct, struct_view

MAX_PLY = 128
MOVE_SLOTS = 1024

# Why a search gave up.
STOPPED = 1
BAD_VALUE = 2
TOO_MANY_MOVES = 3
SPENT = 4  # its time or nodes

# One player. Its weights are `weights[i] + sign × (sigma[i] × noise[i])`, with no noise if sign is 0.
ENTRANT = struct(
    *("value", "template", "template_words", "places", "size", "costly"),
    *("weights", "noise", "sigma", "sign"),
    *("choose", "depth", "nanoseconds", "node_budget", "table_bits"),
)

# One side's search, on one thread.
SEARCHER = struct(
    *("generate", "status", "stop"),
    *("memory", "frames", "moves", "history", "table", "values", "lines"),
    *("entrant", "value", "costly", "depth", "table_shift", "salt", "only"),
    *("choose", "nanoseconds", "node_budget", "deadline", "last_node", "clock", "spare"),
    # The game so far: `seen` lists the positions since the last progress, with the root at index `quiet`.
    *("seen", "quiet", "quiet_limit", "drawn_keys", "drawn_count"),
    *("nodes", "evaluations", "score", "finished_depth"),
    *("fault", "fault_own", "fault_foe", "fault_extra", "fault_ply"),
)

# One open node of the search. `moves` is the address of its children, of which `tried` are done.
FRAME = struct(
    *("moves", "count", "tried", "depth", "key"),
    *("floor", "alpha", "beta", "best", "best_slot"),
    *("hint", "killer", "scouting", "reduced", "quiet"),
)

# One entry of a transposition table or of a cache of values.
ENTRY = struct("check", score=np.int32, slot=np.int16, depth=np.int8, bound=np.int8)
EXACT, AT_LEAST, AT_MOST = 0, 1, 2

# One game: who plays it from where, and how it went. `result` is 1, 0 or -1 for `first`.
FIXTURE = struct(
    *("own", "foe", "extra", "first", "second", "seed"),
    *("result", "plies", "nodes", "evaluations"),
)

# One move of a recorded game: the position before it, its code, and the search's score, if there was a
# search.
STEP = struct("own", "foe", "extra", "code", "score")
NO_SCORE = -(2**63)

# A set of games that threads share. `record` is 0, or room for `max_plies` steps a game.
BATCH = struct(
    *("next", "finished", "fixtures", "count", "entrants"),
    *("max_plies", "record"),
)

entrant_at = struct_view(ENTRANT)
searcher_at = struct_view(SEARCHER)
frame_at = struct_view(FRAME)
entry_at = struct_view(ENTRY)
fixture_at = struct_view(FIXTURE)
step_at = struct_view(STEP)
batch_at = struct_view(BATCH)
