"""Finished games as arrays to learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import int64, void

from snowball.engine.arena.batches import Played
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, words
from snowball.engine.game.encoding import as_children, input_bits
from snowball.engine.game.interface import Game
from snowball.engine.game.position import CHILD, MAX_MOVES, child_at, list_children, position_at
from snowball.engine.search.records import NO_SCORE
from snowball.engine.search.scores import NOT_FINITE


class Recording(NamedTuple):
    """An entry for each game. `players` has two numbers, the first mover's first, and `results` are its.

    Positions are not kept, as they would take more memory than all the rest, and replaying is quick.
    """

    openings: np.ndarray
    players: np.ndarray
    results: np.ndarray
    codes: Sequence[np.ndarray]
    values: Sequence[np.ndarray]


def search_values(played: Played) -> list[np.ndarray]:
    """For each game, its moves' values: ±inf for a forced end, and NaN where there was no search."""
    assert played.steps is not None
    scores = played.steps["score"]
    sizes = np.abs(scores.clip(-NOT_FINITE, NOT_FINITE)).astype(np.int32).view(np.float32)
    values = np.where(scores == NO_SCORE, np.float32(np.nan), np.where(scores < 0, -sizes, sizes))
    return np.split(values, np.cumsum(played.games["plies"])[:-1])


@kernel(void(int64, int64, int64, int64, int64, int64))
def _replay(
    generate: Address, positions: Address, plies: Address, codes: Address, count: int, children: Address
) -> None:
    """Each game's first position is given. Any other follows from the one before it, and that one's move."""
    for row in range(1, count):
        if words(plies)[row]:
            for index in range(list_children(generate, position_at(positions, row - 1), children, 0)):
                if child_at(children, index).move >> 1 == words(codes)[row - 1]:
                    reached = child_at(positions, row)
                    reached.own, reached.foe, reached.extra = position_at(children, index)


def move_arrays(game: Game, recording: Recording) -> dict[str, np.ndarray]:
    """A row for each move, seen by the side that made it."""
    lengths = np.array([len(codes) for codes in recording.codes], np.int64)
    number = np.repeat(np.arange(len(lengths)), lengths)
    ply = np.arange(len(number)) - (np.cumsum(lengths) - lengths)[number]
    codes = np.concatenate([np.zeros(0, np.int64), *recording.codes])
    positions, children = as_children(recording.openings[number]), np.zeros(MAX_MOVES, CHILD)
    _replay(game.generate.address, *map(address_of, (positions, ply, codes)), len(ply), address_of(children))
    return {
        "inputs": input_bits(game, positions[:, :3]),
        "value": np.concatenate([np.zeros(0, np.float32), *recording.values]),
        "result": (recording.results[number] * (1 - 2 * (ply % 2))).astype(np.int8),
        "player": recording.players[number, ply % 2],
        "game": number,
        "ply": ply,
    }
