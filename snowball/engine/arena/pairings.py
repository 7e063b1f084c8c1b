"""Who plays whom in a population, and what each earns.

Individuals are numbered from 0, and any outside opponents after them.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from snowball.engine.arena.batches import schedule, with_both_colours
from snowball.engine.arena.openings import Lengths, random_openings
from snowball.engine.game.interface import Game


class Pairings(NamedTuple):
    """Pairings with the same number in `opening` start from the same position."""

    first: np.ndarray
    second: np.ndarray
    opening: np.ndarray

    @classmethod
    def neighbours(cls, size: int, rounds: int) -> Self:
        """Individuals 2i and 2i + 1 play each other."""
        first = np.repeat(np.arange(0, size, 2), rounds)
        return cls(first, first + 1, np.arange(len(first)))

    @classmethod
    def at_random(cls, size: int, rounds: int, random: np.random.Generator) -> Self:
        """In each round, everyone moves first against a random other, or against itself if it is alone."""
        first = np.repeat(np.arange(size), rounds)
        return cls(
            first, (first + random.integers(1, max(size, 2), len(first))) % size, np.arange(len(first))
        )

    @classmethod
    def round_robin(cls, size: int, rounds: int, random: np.random.Generator) -> Self:
        a, b = (np.tile(side, rounds) for side in np.triu_indices(size, 1))
        swap = random.random(len(a)) < 0.5
        return cls(np.where(swap, b, a), np.where(swap, a, b), np.arange(len(a)))

    @classmethod
    def gauntlet(cls, size: int, opponents: np.ndarray) -> Self:
        """Everyone meets the same opponents from the same openings, so that luck is shared."""
        rounds = np.arange(len(opponents))
        return cls(
            np.repeat(np.arange(size), len(rounds)), np.tile(size + opponents, size), np.tile(rounds, size)
        )

    def fixtures(
        self, game: Game, opening_plies: Lengths, random: np.random.Generator, both_colours: bool = True
    ) -> np.ndarray:
        """The games, from openings of this many random moves."""
        openings = random_openings(game, self.opening_count, opening_plies, random)
        return self.fixtures_from(openings, random, both_colours)

    @property
    def opening_count(self) -> int:
        return int(self.opening.max()) + 1

    def fixtures_from(
        self, openings: np.ndarray, random: np.random.Generator, both_colours: bool
    ) -> np.ndarray:
        seeds = random.integers(2**63, size=len(openings))[self.opening]
        fixtures = schedule(self.first, self.second, openings[self.opening], seeds)
        return with_both_colours(fixtures) if both_colours else fixtures


def total_points(games: np.ndarray, size: int, loss_draw_win: Sequence[float]) -> np.ndarray:
    """What each of the first `size` players earned in these finished games."""
    table = np.array(loss_draw_win, float)
    players = np.concatenate([games["first"], games["second"]])
    earned = np.concatenate([table[1 + games["result"]], table[1 - games["result"]]])
    return np.bincount(players, earned, minlength=size)[:size]
