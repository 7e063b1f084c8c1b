"""The selective search's transposition table, which lasts a game.

A position may stand in any entry of its bucket. A new one takes the place of the least useful, which is
the oldest, with an allowance for depth.
"""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import CACHE_LINE, WORD_BYTES, Int16, Int32, Record, prefetch, words
from snowball.engine.search.records import Searcher
from snowball.engine.search.selective.units import PLY
from snowball.engine.search.settings import settings_at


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
