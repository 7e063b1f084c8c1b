"""Whole games inside compiled code."""

from numba import int64, void

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import fetch_and_add, read_shared
from snowball.engine.game.position import (
    DRAWN,
    LOST,
    Position,
    call_status,
    child_at,
    position_at,
)
from snowball.engine.search.alphabeta import call_choose
from snowball.engine.search.records import (
    NO_SCORE,
    SEARCHER,
    batch_at,
    fixture_at,
    searcher_at,
    step_at,
)
from snowball.engine.search.seating import call_seat

_SEARCHER_BYTES = SEARCHER.itemsize


@inline
def _is_drawn(seen: int, quiet: int, quiet_limit: int) -> bool:
    """`seen` holds the positions since the last progress, the present one at index `quiet`."""
    repeats = 0
    for earlier in range(quiet - 2, -1, -2):
        repeats += position_at(seen, earlier) == position_at(seen, quiet)
    return repeats >= 2 or quiet >= quiet_limit


@inline
def _play(batch_address: int, index: int, searchers: int) -> None:
    batch, seen = batch_at(batch_address, 0), searcher_at(searchers, 0).seen
    fixture = fixture_at(batch.fixtures, index)
    position = Position(fixture.own, fixture.foe, fixture.extra)
    ply = quiet = result = 0
    while True:
        searcher, mover_wins = searcher_at(searchers, ply & 1), 1 - 2 * (ply & 1)
        state = call_status(searcher.status, (position,))
        if state >= LOST:
            result = -mover_wins if state == LOST else 0 if state == DRAWN else mover_wins
            break
        latest = child_at(seen, quiet)
        latest.own, latest.foe, latest.extra = position
        if ply == batch.max_plies or _is_drawn(seen, quiet, searcher.quiet_limit):
            break
        seed = scramble(fixture.seed + ply)
        searcher.quiet = quiet
        best = call_choose(searcher.choose, (searchers + (ply & 1) * _SEARCHER_BYTES, position, seed, 0))
        if best < 0:
            result = -mover_wins
            break
        move = child_at(searcher.moves, best).move
        if batch.record:
            step = step_at(batch.record, index * batch.max_plies + ply)
            step.own, step.foe, step.extra = position
            step.code, step.score = move >> 1, searcher.score if searcher.finished_depth else NO_SCORE
        position = position_at(searcher.moves, best)
        quiet = 0 if move & 1 else quiet + 1
        ply += 1
    fixture.result, fixture.plies = result, ply


@kernel(void(int64, int64, int64))
def play_batch(address: int, searchers: int, seat: int) -> None:
    """Take games from the batch until none is left. Each thread runs this with its own two searchers."""
    batch, first, second = batch_at(address, 0), searcher_at(searchers, 0), searcher_at(searchers, 1)
    while not read_shared(first.stop):
        index = fetch_and_add(address, 1)
        if index >= batch.count:
            return
        fixture = fixture_at(batch.fixtures, index)
        call_seat(seat, (searchers, batch.entrants, fixture.first))
        call_seat(seat, (searchers + _SEARCHER_BYTES, batch.entrants, fixture.second))
        _play(address, index, searchers)
        fixture.nodes = first.nodes + second.nodes
        fixture.evaluations = first.evaluations + second.evaluations
        fetch_and_add(first.stop if first.fault or second.fault else address + 8, 1)
