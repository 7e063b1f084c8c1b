"""Retrograde analysis, a table at a time. Threads take rows in turn, and the result is the same for any
number.

While pieces are placed, no position comes twice, so an entry follows from those of the next ply. Afterwards,
values spread backwards from captures and blocked sides, one ply of distance in each pass. What they never
reach is drawn.
"""

from numba import int64, void

from morris.geometry import ALL, NEIGHBOURS, SIZE, in_mills, removable
from morris.tablebase.index import cell_of, entry_before, entry_of, foe_in_column, least_form, merit
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, Record, fetch_and_add, read_shared, signed_bytes, words
from snowball.engine.game.position import call_generate, position_at
from snowball.kit import Position, lowest_bit, popcount


class Pass(Record):
    """One pass over one table."""

    next: int  # counts the rows that are taken
    found: int  # counts the entries that are set
    stop: Address
    generate: Address
    directory: Address
    table: Address
    sets: Address  # the mover's pieces in each row
    rows: int
    columns: int
    foe_pieces: int
    hands: int
    distance: int


PASS, _pass_at = Pass.dtype(), Pass.view()
_NEXT, _FOUND = Pass.offset("next"), Pass.offset("found")
_LOST_NOW, _WON_BY_CAPTURE = -1, 2


@inline
def _best_entry(work: Pass, position: Position, moves: Address) -> int:
    """By the moves whose values are known, which are placements and captures. Any other stands as a draw."""
    best = _LOST_NOW
    for index in range(call_generate(work.generate, (position, moves))):
        child = position_at(moves, index)
        captures = child.own != position.foe
        entry = entry_before(entry_of(work.directory, child), captures) if captures or work.hands else 0
        if entry == _WON_BY_CAPTURE:
            return entry
        best = entry if merit(entry) > merit(best) else best
    return best


@kernel(void(int64, int64))
def look_ahead(address: Address, moves: Address) -> None:
    work = _pass_at(address, 0)
    while not read_shared(work.stop):
        row = fetch_and_add(address + _NEXT, 1)
        if row >= work.rows:
            return
        own, cells = words(work.sets)[row], signed_bytes(work.table + row * work.columns)
        for column in range(work.columns):
            foe = foe_in_column(own, work.foe_pieces, column)
            if least_form(own, foe) == own << SIZE | foe:
                cells[column] = _best_entry(work, Position(own, foe, work.hands), moves)


@inline
def _every_move_loses(work: Pass, position: Position, moves: Address) -> bool:
    """Wins found in this very pass do not count, so that the order of the threads cannot matter."""
    for index in range(call_generate(work.generate, (position, moves))):
        child = position_at(moves, index)
        entry = entry_of(work.directory, child)
        if entry <= 0 or (child.own == position.foe and entry > work.distance + 1):
            return False
    return True


@inline
def _settle_parents(work: Pass, own: int, foe: int, is_lost: bool, moves: Address) -> int:
    """Take back each move of the foe's that captured nothing, and count the parents that this decides."""
    empty, hops, found = ALL & ~(own | foe), popcount(foe) == 3, 0
    # A piece that stands in a mill captured on arriving, unless there was nothing to take.
    targets = foe & ~in_mills(foe) if removable(own) else foe
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        origins = empty if hops else empty & NEIGHBOURS[target]
        while origins:
            parent = Position(foe ^ (1 << target) ^ (1 << lowest_bit(origins)), own, 0)
            origins &= origins - 1
            cell = signed_bytes(cell_of(work.directory, parent))
            if cell[0] == 0 and (is_lost or _every_move_loses(work, parent, moves)):
                cell[0] = work.distance + 2 if is_lost else -work.distance - 2
                found += 1
    return found


@kernel(void(int64, int64))
def look_back(address: Address, moves: Address) -> None:
    """From the entries at `distance`, find those one ply further."""
    work = _pass_at(address, 0)
    while not read_shared(work.stop):
        row = fetch_and_add(address + _NEXT, 1)
        if row >= work.rows:
            return
        own, cells, found = words(work.sets)[row], signed_bytes(work.table + row * work.columns), 0
        wanted = work.distance + 1
        for column in range(work.columns):
            if abs(cells[column]) == wanted:
                foe = foe_in_column(own, work.foe_pieces, column)
                found += _settle_parents(work, own, foe, cells[column] < 0, moves)
        fetch_and_add(address + _FOUND, found)
