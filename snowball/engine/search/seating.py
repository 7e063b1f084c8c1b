"""Seating a player in a searcher, and asking it for one move or value."""

import numpy as np
from numba import float32, int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.compiled.memory import FLOAT_BYTES, Address, floats, ints
from snowball.engine.evaluators.base import LOAD
from snowball.engine.game.position import Position, call_value
from snowball.engine.search.nodes import call_choose
from snowball.engine.search.ordering import NO_MOVE
from snowball.engine.search.records import (
    HISTORY_PLACES,
    MAX_PLY,
    Entrant,
    Searcher,
    entrant_at,
    frame_at,
    run_at,
    searcher_at,
)

_SEAT = int64(int64, int64, int64)
call_seat, _call_load = caller(_SEAT), caller(LOAD)


@inline
def _load_weights(searcher: Searcher, entrant: Entrant) -> None:
    memory, template = floats(searcher.memory), floats(entrant.template)
    sign, done = np.float32(entrant.sign), 0
    for number in range(entrant.run_count + 1):
        # Up to each run of weights, and after the last, the memory is the template.
        run, is_run = run_at(entrant.runs, number), number < entrant.run_count
        place = run.place if is_run else entrant.template_floats
        for at in range(done, place):
            ints(searcher.memory)[at] = ints(entrant.template)[at]
        if not is_run:
            break
        offset, length = FLOAT_BYTES * run.weight, run.length
        weights, done = floats(entrant.weights + offset), place + length
        if entrant.sign:
            sigma, noise = floats(entrant.sigma + offset), floats(entrant.noise + offset)
            for i in range(length):
                memory[place + i] = template[place + i] + (weights[i] + sign * (sigma[i] * noise[i]))
        else:
            for i in range(length):
                memory[place + i] = template[place + i] + weights[i]
    if entrant.load:
        _call_load(entrant.load, (searcher.memory,))


@kernel(_SEAT)
def seat(address: Address, entrants: Address, index: int) -> int:
    """Give a searcher an entrant's weights and depth, and have it forget earlier games."""
    searcher, entrant = searcher_at(address, 0), entrant_at(entrants, index)
    # Loading can cost as much as a game. With no `load`, it may be a user's code that writes to its weights.
    if not (entrant.load and searcher.entrant == index):
        _load_weights(searcher, entrant)
    history = ints(searcher.slot_counts)
    for i in range(2 * HISTORY_PLACES):
        history[i] = 0
    for ply in range(MAX_PLY):
        frame_at(searcher.frames, ply).killer = NO_MOVE
    searcher.entrant, searcher.value, searcher.costly = index, entrant.value, entrant.costly
    searcher.bounds = entrant.bounds
    searcher.depth, searcher.table_shift = entrant.depth, 63 - entrant.table_bits
    searcher.choose, searcher.nanoseconds = entrant.choose, entrant.nanoseconds
    searcher.node, searcher.node_budget = entrant.node, entrant.node_budget
    searcher.values_shift, searcher.settings = 63 - entrant.values_bits, entrant.settings
    searcher.salt = scramble(searcher.salt)
    searcher.nodes = searcher.evaluations = searcher.age = 0
    return 0


@kernel(int64(int64, int64, int64, int64, int64))
def choose_once(searcher: Address, own: int, foe: int, extra: int, seed: int) -> int:
    return call_choose(searcher_at(searcher, 0).choose, (searcher, Position(own, foe, extra), seed, 1))


@kernel(float32(int64, int64, int64, int64))
def value_once(address: Address, own: int, foe: int, extra: int) -> np.float32:
    searcher = searcher_at(address, 0)
    return call_value(searcher.value, (Position(own, foe, extra), searcher.memory))
