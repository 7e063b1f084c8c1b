"""What the selective search remembers for a whole game: its transposition table, and its moves' histories.

A position may stand in any entry of its bucket. A new one takes the place of the least useful, which is
the oldest, unless its depth makes up for its age.

A move's history says how often it has been best, in any position and after the last move. That decides
the order in which a node's moves are searched.
"""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import (
    CACHE_LINE,
    WORD_BYTES,
    Int16,
    Int32,
    Record,
    Words,
    ints,
    prefetch,
    words,
)
from snowball.engine.game.position import child_at
from snowball.engine.search.nodes import moves_at
from snowball.engine.search.records import HISTORY_BITS, MOVES_A_PLY, Searcher, frame_at
from snowball.engine.search.settings import settings_at

PLY = 16  # a depth counts sixteenths, so that a reduction or an extension can be part of a ply
FULL = 1 << 14  # the most that a history can be, for or against
_MOST_BONUS = 0.25
INDEX = 255  # the byte of a rank that holds its move's index


class Entry(Record):
    check: Int32
    score: Int32
    move: Int16  # an index of the position's moves
    depth: Int16
    bound: Int16
    age: Int16  # the number of the search that last used it


_entry_at = Entry.view()
_ENTRY_BYTES = Entry.dtype().itemsize
_BUCKET = CACHE_LINE // _ENTRY_BYTES


@inline
def clear_table(searcher: Searcher) -> None:
    for word in range(_ENTRY_BYTES // WORD_BYTES << 63 - searcher.table_shift):
        words(searcher.table)[word] = 0


@inline
def check_of(key: int) -> int:
    """Never 0, which marks an empty entry."""
    return (key ^ key >> 32) & 0x7FFFFFFF | 1


@inline
def _first_of_bucket(searcher: Searcher, key: int) -> int:
    return (key & 0x7FFFFFFFFFFFFFFF) >> searcher.table_shift & -_BUCKET


@inline
def prefetch_bucket(searcher: Searcher, key: int) -> None:
    """A large table lies beyond the CPU's caches, and a bucket takes as long to come as a node to search."""
    prefetch(searcher.table + _first_of_bucket(searcher, key) * _ENTRY_BYTES)


@inline
def probe(searcher: Searcher, key: int) -> Entry:
    """The position's entry, or else one with another `check`."""
    first, way = _first_of_bucket(searcher, key), 0
    for other in range(1, _BUCKET):
        way = other if _entry_at(searcher.table, first + other).check == check_of(key) else way
    return _entry_at(searcher.table, first + way)


@inline
def _least_useful(searcher: Searcher, key: int) -> Entry:
    """The key decides between equals."""
    first = _first_of_bucket(searcher, key)
    preference, least = settings_at(searcher.settings, 0).depth_preference, 1 << 62
    for way in range(_BUCKET):
        entry = _entry_at(searcher.table, first + (way ^ key & _BUCKET - 1))
        # The way rides in the low bits, so that one `min` finds the worth and its entry.
        least = min(least, (int(preference * entry.depth) + PLY * entry.age) * _BUCKET + way)
    return _entry_at(searcher.table, first + ((least ^ key) & _BUCKET - 1))


@inline
def store(searcher: Searcher, key: int, score: int, move: int, depth: int, bound: int) -> None:
    entry = probe(searcher, key)
    if entry.check != check_of(key):
        entry = _least_useful(searcher, key)
    entry.check, entry.score, entry.move = check_of(key), score, move
    entry.depth, entry.bound, entry.age = depth, bound, searcher.age


@inline
def _contexts(ply: int, last_move: int) -> tuple[int, int]:
    """What a history is kept for: the side to move, and the side with the move that it answers."""
    side = (ply & 1) << 61
    return side, side + (last_move + 2) * 0x2545F4914F6CDD1D


@inline
def _place(context: int, move: int) -> int:
    return (context + move) * -0x61C8864680B583EB >> (64 - HISTORY_BITS) & (1 << HISTORY_BITS) - 1


@inline
def ranks_at(searcher: Searcher, ply: int) -> Words:
    """A word for each move: its rank, and its index in the low byte, so that one `max` finds both."""
    return words(searcher.ranks + ply * MOVES_A_PLY * WORD_BYTES)


@inline
def history_of(searcher: Searcher, move: int, ply: int, last_move: int) -> int:
    (side, reply), history = _contexts(ply, last_move), ints(searcher.histories)
    weight = settings_at(searcher.settings, 0).reply_weight
    return history[_place(side, move)] + int(weight * history[_place(reply, move)])


@inline
def rank_moves(searcher: Searcher, ply: int, first: int, count: int, last_move: int) -> None:
    ranks, killer = ranks_at(searcher, ply), frame_at(searcher.frames, ply).killer
    for_killer = int(settings_at(searcher.settings, 0).killer * FULL)
    for place in range(first, count):
        index = ranks[place] & INDEX
        move = child_at(moves_at(searcher, ply), index).move
        ranks[place] = (
            history_of(searcher, move, ply, last_move) + for_killer * (move == killer)
        ) << 8 | index


@inline
def pick_move(ranks: Words, place: int, count: int) -> None:
    """Bring the highest of the ranks from `place` on to that place."""
    top = ranks[place]
    for other in range(place + 1, count):
        top, ranks[other] = max(top, ranks[other]), min(top, ranks[other])
    ranks[place] = top


@inline
def credit_moves(searcher: Searcher, ply: int, best_place: int, last_move: int, depth: int) -> None:
    """Raise the best move's histories, and lower those of the moves that were tried before it."""
    settings, history = settings_at(searcher.settings, 0), ints(searcher.histories)
    bonus = min(settings.history_bonus * depth * depth / PLY**2, _MOST_BONUS)
    for place in range(best_place + 1):
        move = child_at(moves_at(searcher, ply), ranks_at(searcher, ply)[place] & INDEX).move
        change = int(FULL * (bonus if place == best_place else -min(bonus * settings.history_malus, 1.0)))
        for context in _contexts(ply, last_move):
            # The nearer a history is to its limit, the less it moves towards it.
            at = _place(context, move)
            history[at] += change - history[at] * abs(change) // FULL
    frame_at(searcher.frames, ply).killer = move
