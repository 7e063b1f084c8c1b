"""Who plays whom in a population.

Individuals are numbered from 0, and any outside opponents after them.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from snowball.engine.arena.batches import schedule, with_both_colours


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
        """The individuals fall into equal groups, one for each row of `opponents`.

        A group meets the same opponents from the same openings, so that its luck is shared.
        """
        (groups, rounds), everyone = opponents.shape, np.arange(size)
        row = everyone // (size // groups)
        openings = rounds * row[:, None] + np.arange(rounds)
        return cls(np.repeat(everyone, rounds), size + opponents[row].ravel(), openings.ravel())

    @classmethod
    def joined(cls, parts: Sequence["Pairings"]) -> Self:
        """Each part keeps openings of its own."""
        starts = np.cumsum([0, *(part.opening_count for part in parts)])
        apart = [part._replace(opening=part.opening + at) for part, at in zip(parts, starts, strict=False)]
        return cls(*map(np.concatenate, zip(NOBODY, *apart, strict=True)))

    def renumbered(self, numbers: np.ndarray) -> Self:
        return self._replace(first=numbers[self.first], second=numbers[self.second])

    @property
    def opening_count(self) -> int:
        return int(self.opening.max(initial=-1)) + 1

    def fixtures(
        self, openings: np.ndarray, random: np.random.Generator, both_colours: bool = True
    ) -> np.ndarray:
        """The games, given `opening_count` positions."""
        seeds = random.integers(2**63, size=len(openings))[self.opening]
        fixtures = schedule(self.first, self.second, openings[self.opening], seeds)
        return with_both_colours(fixtures) if both_colours else fixtures


NOBODY = Pairings(*np.zeros((3, 0), int))
