"""Where games start: all the positions some plies in, or random ones."""

import functools

import numpy as np
from numba import int64, void
from numpy.typing import ArrayLike

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, words
from snowball.engine.game.encoding import as_children
from snowball.engine.game.interface import Game
from snowball.engine.game.position import LOST, MAX_MOVES, call_status, child_at, list_children, position_at

Lengths = int | tuple[int, int]  # of openings: one, or the fewest plies and the most
_CHUNK = 1024
_LONGEST_FORCED_LINE = 200  # one may go round in a circle


@kernel(int64(int64, int64, int64, int64, int64))
def _expand_all(generate: Address, status: Address, parents: Address, count: int, children: Address) -> int:
    """List the children in which the game goes on."""
    kept = 0
    for parent in range(count):
        first = kept
        moves = list_children(generate, position_at(parents, parent), children, first)
        for index in range(first, first + moves):
            position, child = position_at(children, index), child_at(children, kept)
            child.own, child.foe, child.extra = position
            kept += call_status(status, (position,)) < LOST
    return kept


@kernel(void(int64, int64, int64, int64, int64, int64))
def _walk_all(
    generate: Address, status: Address, walkers: Address, count: int, plies: Address, moves: Address
) -> None:
    """Move each position on at random, seeded by its `move` word, but never to the game's end."""
    for index in range(count):
        walker = child_at(walkers, index)
        for ply in range(words(plies)[index]):
            choices = list_children(generate, position_at(walkers, index), moves, 0)
            if choices:
                position = position_at(moves, scramble(walker.move + ply) % choices)
                if call_status(status, (position,)) < LOST:
                    walker.own, walker.foe, walker.extra = position


@kernel(void(int64, int64, int64, int64, int64))
def _force_all(generate: Address, status: Address, walkers: Address, count: int, moves: Address) -> None:
    """Move each position on for as long as it has only one move."""
    for index in range(count):
        walker = child_at(walkers, index)
        for _ in range(_LONGEST_FORCED_LINE):
            position = position_at(walkers, index)
            if call_status(status, (position,)) >= LOST or list_children(generate, position, moves, 0) != 1:
                break
            walker.own, walker.foe, walker.extra = position_at(moves, 0)


def after_forced_moves(game: Game, positions: np.ndarray) -> np.ndarray:
    """Each row played on until a side has a choice, or the game ends."""
    walkers, moves = as_children(positions), np.empty((MAX_MOVES, 4), np.int64)
    _force_all(*game.rule_addresses, address_of(walkers), len(walkers), address_of(moves))
    return walkers[:, :3].copy()


def one_ply_on(game: Game, positions: np.ndarray) -> np.ndarray:
    """Every child of these rows in which the game goes on, repeats included."""
    parents = as_children(positions)
    buffer, found = np.empty((_CHUNK * MAX_MOVES, 4), np.int64), [parents[:0, :3]]
    for start in range(0, len(parents), _CHUNK):
        chunk = parents[start : start + _CHUNK]
        count = _expand_all(*game.rule_addresses, address_of(chunk), len(chunk), address_of(buffer))
        found.append(buffer[:count, :3].copy())
    return np.concatenate(found)


@functools.lru_cache(maxsize=16)
def positions_after(game: Game, plies: int) -> np.ndarray:
    """The distinct positions this many plies in, as sorted rows of three words."""
    if plies == 0:
        return np.array([game.start], np.int64)
    positions = one_ply_on(game, positions_after(game, plies - 1))
    return np.unique(game.canonical(positions) if game.canonical else positions, axis=0)


def _walked(game: Game, starts: ArrayLike, seeds: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    walkers, moves = np.empty((len(seeds), 4), np.int64), np.empty((MAX_MOVES, 4), np.int64)
    walkers[:, :3], walkers[:, 3] = starts, seeds
    _walk_all(*game.rule_addresses, address_of(walkers), len(seeds), address_of(lengths), address_of(moves))
    return walkers[:, :3]


def random_lengths(count: int, plies: Lengths, random: np.random.Generator) -> np.ndarray:
    fewest, most = plies if isinstance(plies, tuple) else (plies, plies)
    # With one length, this draws nothing from the stream.
    return random.integers(fewest, most + 1, size=count)


def random_openings(
    game: Game, count: int, plies: Lengths, random: np.random.Generator, book: np.ndarray | None = None
) -> np.ndarray:
    """The ends of `count` random walks from the start, or from the book's positions in a random order."""
    seeds, starts = random.integers(2**63, size=count), np.array(game.start)
    if book is not None:
        starts = book[np.resize(random.permutation(len(book)), count)]
    return _walked(game, starts, seeds, random_lengths(count, plies, random))


def random_steps(game: Game, positions: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row after a random move, or as it is if that move ends the game."""
    return _walked(
        game, positions, random.integers(2**63, size=len(positions)), np.ones(len(positions), np.int64)
    )
