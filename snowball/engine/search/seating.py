"""Seating a player in a searcher, and asking it for one move or value."""

import numpy as np
from numba import float32, int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, kernel
from snowball.engine.compiled.memory import Address, floats, ints, words
from snowball.engine.game.position import Position, call_value
from snowball.engine.search.alphabeta import call_choose
from snowball.engine.search.records import MAX_PLY, MOVE_SLOTS, entrant_at, frame_at, searcher_at

_SEAT = int64(int64, int64, int64)
call_seat = caller(_SEAT)


@kernel(_SEAT)
def seat(address: Address, entrants: Address, index: int) -> int:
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


@kernel(int64(int64, int64, int64, int64, int64))
def choose_once(searcher: Address, own: int, foe: int, extra: int, seed: int) -> int:
    return call_choose(searcher_at(searcher, 0).choose, (searcher, Position(own, foe, extra), seed, 1))


@kernel(float32(int64, int64, int64, int64))
def value_once(address: Address, own: int, foe: int, extra: int) -> np.float32:
    searcher = searcher_at(address, 0)
    return call_value(searcher.value, (Position(own, foe, extra), searcher.memory))
