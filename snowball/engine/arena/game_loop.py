"""Whole games inside compiled code."""

from numba import int64, void

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.clock import nanoseconds
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, Record, fetch_and_add, read_shared
from snowball.engine.game.position import (
    LOST,
    Position,
    call_status,
    child_at,
    list_children,
    position_at,
    result_of,
)
from snowball.engine.search.nodes import call_choose, open_root
from snowball.engine.search.records import (
    BY_NO_PROGRESS,
    BY_PLY_CAP,
    BY_REPETITION,
    BY_RULES,
    NO_SCORE,
    SEARCHER,
    Searcher,
    fixture_at,
    searcher_at,
    step_at,
)
from snowball.engine.search.seating import call_seat


class Batch(Record):
    """A set of games that threads share."""

    next: int
    finished: int
    fixtures: Address
    count: int
    entrants: Address
    max_plies: int
    record: Address  # room for `max_plies` steps a game, or 0
    random_moves: int  # the chance of one, in 2³²nds
    timed: int  # whether to read the clock, which would slow the quickest games


BATCH, batch_at = Batch.dtype(), Batch.view()
_SEARCHER_BYTES = SEARCHER.itemsize
_NEXT, _FINISHED = Batch.offset("next"), Batch.offset("finished")
_GOES_ON = -1


@inline
def _draw(seen: Address, quiet: int, quiet_limit: int, at_cap: bool) -> int:
    """What draws the game here, if anything does.

    `seen` holds the positions since the last progress, the present one at index `quiet`.
    """
    repeats = 0
    for earlier in range(quiet - 2, -1, -2):
        repeats += position_at(seen, earlier) == position_at(seen, quiet)
    if repeats >= 2:
        return BY_REPETITION
    if quiet >= quiet_limit:
        return BY_NO_PROGRESS
    return BY_PLY_CAP if at_cap else _GOES_ON


@inline
def _choose_at_random(searcher: Searcher, position: Position, seed: int) -> int:
    count = open_root(searcher, position)
    return scramble(seed) % count if count else -1


@inline
def _play(batch: Batch, index: int, searchers: Address) -> None:
    seen = searcher_at(searchers, 0).seen
    fixture = fixture_at(batch.fixtures, index)
    position = Position(fixture.own, fixture.foe, fixture.extra)
    ply = quiet = result = 0
    fixture.ending, fixture.first_nanoseconds, fixture.second_nanoseconds = BY_RULES, 0, 0
    while True:
        searcher, mover_wins = searcher_at(searchers, ply & 1), 1 - 2 * (ply & 1)
        state = call_status(searcher.status, (position,))
        if state >= LOST:
            result = mover_wins * result_of(state)
            break
        latest = child_at(seen, quiet)
        latest.own, latest.foe, latest.extra = position
        draw = _draw(seen, quiet, searcher.quiet_limit, ply == batch.max_plies)
        if draw != _GOES_ON:
            # A side with no move has lost already, though `status` need not say so.
            if list_children(searcher.generate, position, searcher.moves, 0):
                fixture.ending = draw
            else:
                result = -mover_wins
            break
        seed = scramble(fixture.seed + ply)
        searcher.quiet = quiet
        began = nanoseconds(searcher.clock, searcher.clock_buffer) if batch.timed else 0
        if batch.random_moves and scramble(~seed) & 0xFFFFFFFF < batch.random_moves:
            best = _choose_at_random(searcher, position, seed)
        else:
            best = call_choose(searcher.choose, (searchers + (ply & 1) * _SEARCHER_BYTES, position, seed, 0))
        if batch.timed:
            spent = nanoseconds(searcher.clock, searcher.clock_buffer) - began
            if ply & 1:
                fixture.second_nanoseconds += spent
            else:
                fixture.first_nanoseconds += spent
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
    fixture.last_own, fixture.last_foe, fixture.last_extra = position


@kernel(void(int64, int64, int64))
def play_batch(address: Address, searchers: Address, seat: Address) -> None:
    """Take games from the batch until none is left. Each thread runs this with its own two searchers."""
    batch, first, second = batch_at(address, 0), searcher_at(searchers, 0), searcher_at(searchers, 1)
    while not read_shared(first.stop):
        index = fetch_and_add(address + _NEXT, 1)
        if index >= batch.count:
            return
        fixture = fixture_at(batch.fixtures, index)
        call_seat(seat, (searchers, batch.entrants, fixture.first))
        call_seat(seat, (searchers + _SEARCHER_BYTES, batch.entrants, fixture.second))
        _play(batch, index, searchers)
        fixture.nodes = first.nodes + second.nodes
        fixture.evaluations = first.evaluations + second.evaluations
        if first.fault or second.fault:
            fetch_and_add(first.stop, 1)
        else:
            fetch_and_add(address + _FINISHED, 1)
