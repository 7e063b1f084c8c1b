"""The selective search's transposition table, which lasts a game.

A position may stand in any entry of its bucket. A new one takes the place of the least useful: the
shallowest, where each move played since an entry was written counts against its depth.
"""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import CACHE_LINE, Int16, Int32, Record, prefetch
from snowball.engine.search.records import Searcher
from snowball.engine.search.selective.units import PLY
from snowball.engine.search.settings import settings_at


class Entry(Record):
    check: Int32  # the bits of the key that do not choose the bucket
    score: Int32
    move: Int16  # an index of the position's moves
    depth: Int16  # 0 in an empty entry
    bound: Int16
    age: Int16


_entry_at = Entry.view()
_ENTRY_BYTES = Entry.dtype().itemsize
_BUCKET = CACHE_LINE // _ENTRY_BYTES
_PLIES_A_MOVE = 4


@inline
def check_of(key: int) -> int:
    return (key ^ key >> 32) & 0x7FFFFFFF | 1


@inline
def _first_of_bucket(searcher: Searcher, key: int) -> int:
    return (key & 0x7FFFFFFFFFFFFFFF) >> searcher.table_shift & -_BUCKET


@inline
def expect(searcher: Searcher, key: int) -> None:
    """A large table lies beyond the CPU's caches, and a bucket takes as long to come as a node to search."""
    prefetch(searcher.table + _first_of_bucket(searcher, key) * _ENTRY_BYTES)


@inline
def probe(searcher: Searcher, key: int) -> Entry:
    """The position's entry, or else the one that it would replace."""
    first = _first_of_bucket(searcher, key)
    for index in range(first, first + _BUCKET):
        if _entry_at(searcher.table, index).check == check_of(key):
            return _entry_at(searcher.table, index)
    if not settings_at(searcher.settings, 0).depth_preference:
        return _entry_at(searcher.table, first + (key >> 8 & _BUCKET - 1))
    least = 1 << 62
    for way in range(_BUCKET):
        entry = _entry_at(searcher.table, first + way)
        # The way rides in the low bits, so that one `min` finds the worth and its entry.
        least = min(least, (entry.depth + _PLIES_A_MOVE * PLY * entry.age) * _BUCKET + way)
    return _entry_at(searcher.table, first + (least & _BUCKET - 1))


@inline
def store(searcher: Searcher, key: int, score: int, move: int, depth: int, bound: int) -> None:
    # The search below this node may have given its entry to another position.
    entry = probe(searcher, key)
    entry.check, entry.score, entry.move = check_of(key), score, move
    entry.depth, entry.bound, entry.age = depth, bound, searcher.age
