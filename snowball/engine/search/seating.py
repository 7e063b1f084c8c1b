"""Whole games, and single moves, inside compiled code."""

import numpy as np
from numba import float32, int64, void

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.compiled.memory import fetch_and_add, floats, ints, read_shared, words
from snowball.engine.game.position import (
    DRAWN,
    LOST,
    Position,
    call_status,
    call_value,
    child_at,
    position_at,
)
from snowball.engine.search.alphabeta import call_choose
from snowball.engine.search.records import (
    MAX_PLY,
    MOVE_SLOTS,
    NO_SCORE,
    SEARCHER,
    batch_at,
    entrant_at,
    fixture_at,
    frame_at,
    searcher_at,
    step_at,
)

_SEARCHER_BYTES = SEARCHER.itemsize
_SEAT = int64(int64, int64, int64)
_call_seat = caller(_SEAT)


@kernel(_SEAT)
def seat(address: int, entrants: int, index: int) -> int:
    """Give a searcher an entrant's weights and depth, and have it forget earlier games."""
    searcher, entrant = searcher_at(address, 0), entrant_at(entrants, index)
    source, target = words(entrant.template), words(searcher.memory)
    for i in range(entrant.template_words):
        target[i] = source[i]
    memory, places, weights = floats(searcher.memory), ints(entrant.places), floats(entrant.weights)
    if entrant.sign:
        sign, sigma, noise = np.float32(entrant.sign), floats(entrant.sigma), floats(entrant.noise)
        for i in range(entrant.size):
            memory[places[i]] += weights[i] + sign * (sigma[i] * noise[i])
    else:
        for i in range(entrant.size):
            memory[places[i]] += weights[i]

    history = ints(searcher.history)
    for i in range(2 * MOVE_SLOTS):
        history[i] = 0
    for ply in range(MAX_PLY):
        frame_at(searcher.frames, ply).killer = -1
    searcher.entrant, searcher.value, searcher.costly = index, entrant.value, entrant.costly
    searcher.depth, searcher.table_shift = entrant.depth, 63 - entrant.table_bits
    searcher.choose, searcher.nanoseconds = entrant.choose, entrant.nanoseconds
    searcher.node_budget = entrant.node_budget
    searcher.salt = scramble(searcher.salt)
    searcher.nodes = searcher.evaluations = 0
    return 0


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
        _call_seat(seat, (searchers, batch.entrants, fixture.first))
        _call_seat(seat, (searchers + _SEARCHER_BYTES, batch.entrants, fixture.second))
        _play(address, index, searchers)
        fixture.nodes = first.nodes + second.nodes
        fixture.evaluations = first.evaluations + second.evaluations
        fetch_and_add(first.stop if first.fault or second.fault else address + 8, 1)


@kernel(int64(int64, int64, int64, int64, int64))
def choose_once(searcher: int, own: int, foe: int, extra: int, seed: int) -> int:
    return call_choose(searcher_at(searcher, 0).choose, (searcher, Position(own, foe, extra), seed, 1))


@kernel(float32(int64, int64, int64, int64))
def value_once(address: int, own: int, foe: int, extra: int) -> np.float32:
    searcher = searcher_at(address, 0)
    return call_value(searcher.value, (Position(own, foe, extra), searcher.memory))
