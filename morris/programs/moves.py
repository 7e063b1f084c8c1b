"""The programs' moves, in their order, under either rule set."""

from numba import int64

from morris.geometry import ALL, NEIGHBOURS, closing_points, removable
from snowball.engine.compiled.bits import lowest_bit, popcount
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.compiled.memory import Address, Words, words

# Under the published rules, which are for the 18 points alone, point 14 sees only its row and its column.
_BLIND = 1 << 14
_ROW = (1 << 12) | (1 << 13)
_COLUMN = (1 << 3) | (1 << 7)


@inline
def _unseen(pieces: int, published: int) -> int:
    return _BLIND if published and _ROW & ~pieces and _COLUMN & ~pieces else 0


@inline
def seen_closing_points(pieces: int, published: int) -> int:
    return closing_points(pieces) & ~_unseen(pieces, published)


@inline
def _add_arrivals(out: Words, count: int, own: int, foe: int, targets: int, published: int) -> int:
    closing = seen_closing_points(own, published) & targets
    prey = removable(foe) | (foe & _unseen(foe, published)) if closing else 0
    while targets:
        target = targets & -targets
        targets ^= target
        captures = prey if target & closing else 0
        if not captures and not (published and target & closing):
            out[count] = own | target | (foe << 32)
            count += 1
        while captures:
            out[count] = own | target | ((foe ^ (captures & -captures)) << 32)
            captures &= captures - 1
            count += 1
    return count


_LIST_MOVES = int64(int64, int64, int64, int64, int64)
call_list_moves = caller(_LIST_MOVES)


@kernel(_LIST_MOVES)
def list_moves(own: int, foe: int, places: int, published: int, address: Address) -> int:
    """Write `own | foe << 32` for each result: by origin, then target, then removed point."""
    out, empty = words(address), ALL & ~(own | foe)
    if places:
        return _add_arrivals(out, 0, own, foe, empty, published)
    if popcount(own) < 3:
        out[0] = own | (foe << 32)  # a pass; by the standard rules the search never gets here
        return 1
    count, origins = 0, own
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        targets = empty if popcount(own) == 3 else empty & NEIGHBOURS[origin]
        count = _add_arrivals(out, count, own ^ (1 << origin), foe, targets, published)
    return count
