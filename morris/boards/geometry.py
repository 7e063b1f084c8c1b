"""What a board's file says, and all that follows from it."""

import hashlib
import itertools
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from morris.boards.symmetries import symmetries


def place_of(name: str) -> tuple[int, int]:
    """The file and rank of a point such as `d6`."""
    return ord(name[0]) - ord("a"), int(name[1:])


def transformed(pieces: np.ndarray, symmetry: tuple[int, ...]) -> np.ndarray:
    return np.sum([((pieces >> point) & 1) << image for point, image in enumerate(symmetry)], axis=0)


@dataclass(frozen=True, repr=False)
class Geometry:
    """A point is its number in `names`, and in a set of points it is the bit `1 << point`.

    `lines` are the mills, and `further_lines` join other neighbours. `built_in` is the name of one of ours.
    """

    names: tuple[str, ...]
    lines: tuple[tuple[int, ...], ...]
    further_lines: tuple[tuple[int, ...], ...]
    pieces: int
    removes_from_mills: bool
    built_in: str = field(default="", compare=False)

    def table(self) -> dict[str, Any]:
        """As a board's file would have it."""
        mills, lines = (
            ["-".join(self.names[point] for point in line) for line in part]
            for part in (self.lines, self.further_lines)
        )
        rules = {"pieces": self.pieces, "removes_from_mills": self.removes_from_mills}
        return {"points": " ".join(self.names), "mills": mills, "lines": lines, **rules}

    @cached_property
    def game_name(self) -> str:
        """A user's board is named by its contents, so that an edited one is another game."""
        if self.built_in:
            return "morris" if self.built_in == "18" else f"morris-{self.built_in}"
        return f"morris-{self.size}-{hashlib.sha256(json.dumps(self.table()).encode()).hexdigest()[:8]}"

    @property
    def size(self) -> int:
        return len(self.names)

    @cached_property
    def points(self) -> tuple[int, ...]:
        return tuple(range(self.size))

    @property
    def all(self) -> int:
        return (1 << self.size) - 1

    @property
    def point_range(self) -> str:
        return f"points run from 0 to {self.size - 1}"

    @cached_property
    def edges(self) -> tuple[tuple[int, int], ...]:
        """Each pair of neighbours, once."""
        pairs = (pair for line in (*self.further_lines, *self.lines) for pair in itertools.pairwise(line))
        return tuple({frozenset(pair): pair for pair in pairs}.values())

    @cached_property
    def mills(self) -> np.ndarray:
        return np.array([sum(1 << point for point in line) for line in self.lines])

    @cached_property
    def neighbours(self) -> np.ndarray:
        return np.array([sum(1 << (a + b - p) for a, b in self.edges if p in (a, b)) for p in self.points])

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """Each point's column and row, counted from the top left."""
        files, ranks = zip(*map(place_of, self.names), strict=True)
        return {
            name: (file - min(files), max(ranks) - rank)
            for name, file, rank in zip(self.names, files, ranks, strict=True)
        }

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        return symmetries(self.size, self.edges, self.lines)

    @cached_property
    def images(self) -> np.ndarray:
        """For each half of a set, its other symmetric forms, as many side by side as fit in each word."""
        half, in_a_word = (self.size + 1) // 2, 63 // self.size
        # The first symmetry fills the last word, as a form that comes twice changes no least one.
        others = [*self.symmetries[1:], *self.symmetries[:1] * ((1 - len(self.symmetries)) % in_a_word)]
        halves = np.arange(1 << half) << np.array([[0], [half]])
        words = np.zeros((max(len(others) // in_a_word, 1), *halves.shape), np.int64)
        for number, symmetry in enumerate(others or self.symmetries * in_a_word):
            words[number // in_a_word] |= transformed(halves, symmetry) << self.size * (number % in_a_word)
        return words

    def __repr__(self) -> str:
        return f"<Geometry of {self.game_name}>"
