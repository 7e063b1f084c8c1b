"""A board's points and lines, and all that follows from them: symmetries, a picture and kernels."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from functools import cache, cached_property, wraps
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from snowball.errors import SettingError
from snowball.kit import inline

MAX_SYMMETRIES, _MAX_STEPS = 64, 50_000
_WIDE, _HIGH = 4, 2  # characters from one file, and from one rank, to the next


def _outwards(near: Sequence[set[int]]) -> list[int]:
    """The points, each next to earlier ones if it can be, so that few images are left to try for it."""
    order: list[int] = []
    while rest := [point for point in range(len(near)) if point not in order]:
        order.append(max(rest, key=lambda point: len(near[point].intersection(order))))
    return order


def symmetries(
    size: int, edges: Sequence[Sequence[int]], mills: Sequence[Sequence[int]]
) -> tuple[tuple[int, ...], ...]:
    """The renumberings of the points that keep the lines and the mills. Each gives every point's image.

    They are sorted, so the first moves nothing. Stored tables and n-tuple players rely on this order.
    """
    near = [{end for edge in edges if point in edge for end in edge} - {point} for point in range(size)]
    order, mill_sets = _outwards(near), set(map(frozenset, mills))

    def extensions(images: dict[int, int]) -> Iterator[dict[int, int]]:
        point, taken = order[len(images)], set(images.values())
        wanted = {images[other] for other in near[point] if other in images}
        for image in set(range(size)) - taken:
            if len(near[image]) == len(near[point]) and near[image] & taken == wanted:
                yield images | {point: image}

    found: list[tuple[int, ...]] = []
    partial: list[dict[int, int]] = [{}]
    for _ in range(_MAX_STEPS):
        if len(images := partial.pop()) < size:
            partial += extensions(images)
        elif all(frozenset(map(images.get, mill)) in mill_sets for mill in mills):
            found.append(tuple(images[point] for point in range(size)))
        if len(found) > MAX_SYMMETRIES:
            break
        if not partial:
            return tuple(sorted(found))
    raise SettingError(f"too many of its points are alike: a board may have {MAX_SYMMETRIES} symmetries")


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

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the tables that follow from it."""
        return Geometry, astuple(self)

    def __repr__(self) -> str:
        return f"<Geometry of {self.game_name}>"


def picture(marks: Iterable[object], geometry: Geometry) -> str:
    """`marks` has a position's letter, or a number, for each point."""
    spots = [(_WIDE * column, _HIGH * row) for column, row in geometry.places.values()]
    width, height = (max(each) + 1 for each in zip(*spots, strict=True))
    rows = [[" "] * (width + 1) for _ in range(height)]
    for a, b in geometry.edges:
        (x, y), across, down = spots[a], spots[b][0] - spots[a][0], spots[b][1] - spots[a][1]
        stroke = "-" if not down else "|" if not across else "\\" if across * down > 0 else "/"
        steps = abs(down or across)
        for step in range(1, steps):
            rows[y + down * step // steps][x + across * step // steps] = stroke
    for (x, y), mark in zip(spots, map(str, marks), strict=True):
        rows[y][x : x + len(mark)] = mark.replace("x", ".")

    files, ranks = zip(*map(place_of, geometry.names), strict=True)
    labels = ["" if y % _HIGH else str(max(ranks) - y // _HIGH) for y in range(height)]
    rows.append([f"{chr(ord('a') + file):{_WIDE}}" for file in range(min(files), max(files) + 1)])
    lines = zip([*labels, ""], rows, strict=True)
    return "\n".join(f"{label:>{len(labels[0])}} {''.join(row)}".rstrip() for label, row in lines)


def per_board(factory: Callable[[Geometry], dict[str, Any]]) -> Callable[[Geometry], SimpleNamespace]:
    """Run a factory once for each board, and let kernels call the functions that it defines.

    The factory reads the board's constants, defines functions that close over them, and returns `locals()`.
    Numba freezes a closure's values into its machine code, so each function is as fast as if it were written
    for its board. The disk cache follows the same values, and so keeps the boards apart.
    """

    @cache
    @wraps(factory)
    def made_for(board: Geometry) -> SimpleNamespace:
        made, label = factory(board), board.game_name.replace("-", "_")
        for name, function in made.items():
            if isinstance(function, FunctionType) and function.__module__ == factory.__module__:
                # Numba's cache keys a kernel by a pickle of its closure, which is the same in every process
                # only if the helpers can be found by name.
                inline(function).__qualname__ = f"{factory.__name__}.{label}.{name}"
        setattr(made_for, label, SimpleNamespace(**made))
        return getattr(made_for, label)

    return made_for
