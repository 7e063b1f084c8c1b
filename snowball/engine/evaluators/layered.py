"""What `dense` and `nnue` have in common: layers, whose units may be repeated across the board.

A unit has a copy for each view of the board: each mirror image, each place of a window, and the foe's side.
The kernels know nothing of this. They run one wide network, whose copies are tied to the same weights.
"""

import functools
import itertools
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from snowball.engine.evaluators.base import (
    TIE,
    Evaluator,
    Layout,
    MaterialTerm,
    Shapes,
    split_weights,
    weight_count,
)
from snowball.engine.game.geometry import check_symmetries, declared_swap, grid_of
from snowball.engine.game.interface import Game
from snowball.errors import SettingError
from snowball.support.limits import MAX_WEIGHTS
from snowball.support.settings import between

MAX_WIDTH = 1024
Window = Annotated[int, between(0, 16)]
_UNREAD = -1


def _windows(game: Game, side: int) -> np.ndarray:
    """For each place of the window, which of a unit's weights each input meets."""
    grid = grid_of(game)
    kinds, (columns, rows) = max(map(len, grid.values())), np.max(list(grid), axis=0) + 1
    if side > min(columns, rows):
        raise SettingError(f"evaluator.window is {side}, and {game.name}'s board is {columns} by {rows}")
    corners = list(itertools.product(range(columns - side + 1), range(rows - side + 1)))
    windows = np.full((len(corners), len(game.material)), _UNREAD)
    for window, (left, top) in zip(windows, corners, strict=True):
        for cell, (down, across) in enumerate(itertools.product(range(side), repeat=2)):
            place = list(grid.get((left + across, top + down), ()))
            window[place] = cell * kinds + np.arange(len(place))
    return windows


class Layered(Evaluator):
    """`hidden` counts the units that have weights of their own, and `widths` counts their copies too.

    With `symmetric` or a `window`, the second layer adds up the copies of each unit of the first. With
    `antisymmetric`, a twin of the whole network sees the foe's side, and is subtracted. The piece-square
    table and the last bias have no twin and no window, so they can value the edges, and having the move.
    """

    costly = True
    # How the names of the first two layers end.
    first_layer: str
    second_layer: str

    def __init__(
        self,
        game: Game,
        hidden: Sequence[int],
        material: MaterialTerm,
        symmetric: bool,
        antisymmetric: bool,
        window: int,
    ) -> None:
        super().__init__(game)
        self.hidden, self.material = list(hidden), material
        self.symmetric, self.antisymmetric, self.window = symmetric, antisymmetric, window
        inputs = np.arange(len(game.material))
        self._images = np.array(game.symmetries if symmetric else game.symmetries[:1])[:, inputs]
        sides = np.array([inputs, declared_swap(game)[: len(inputs)]] if antisymmetric else [inputs])
        windows = _windows(game, window) if window else inputs[None]
        # For each side and each copy, which of a unit's weights each input meets.
        self._views = np.array([np.concatenate(windows[:, self._images[:, side]]) for side in sides])
        self.reads = int(windows.max()) + 1
        self.copies = self._views.shape[1]
        self.widths = [len(sides) * units for units in (self.copies * hidden[0], *hidden[1:])]
        if max(self.widths) > MAX_WIDTH:
            raise SettingError(
                f"with its units' copies, evaluator.hidden makes layers of {self.widths}; "
                f"the limit is {MAX_WIDTH:,} each"
            )
        self.shapes = self.shapes_for(self.reads, self.hidden)
        self.size = weight_count(self.shapes)
        if (count := weight_count(self.shapes_for(len(inputs), self.widths))) > MAX_WEIGHTS:
            raise SettingError(f"evaluator.hidden gives {count:,} weights; the limit is {MAX_WEIGHTS:,}")

    @abstractmethod
    def shapes_for(self, inputs: int, hidden: Sequence[int]) -> Shapes: ...

    @abstractmethod
    def lay_out_copies(self) -> Layout:
        """The wide network, as if each copy had weights of its own."""

    def description(self) -> dict[str, Any]:
        usual = {"material": True, "symmetric": False, "antisymmetric": False, "window": 0}
        return {"kind": self.kind, "hidden": self.hidden, **self.unusual(usual)}

    @property
    def _is_shared(self) -> bool:
        return self.widths != self.hidden or bool(self.window)

    def lay_out(self) -> Layout:
        """Shared weights lie after the wide network, and reach it by their ties."""
        wide = self.lay_out_copies()
        if not self._is_shared:
            return wide
        if self.symmetric:
            check_symmetries(self.game)
        end = len(wide.template)
        layout = Layout.blank(end + self.size, end + np.arange(self.size))
        layout.template[:end] = wide.template
        return layout

    def _copies_of(self, name: str, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray | float]:
        """A layer of the wide network: the number of the weight behind each entry, and its factor."""
        (layer, _, part), (sides, copies, inputs) = name.rpartition("."), self._views.shape
        if part == "table":
            return numbers[self._images.min(axis=0)], 1.0
        is_first, is_output = layer.endswith(self.first_layer), layer.endswith("output")
        if part == "biases":
            return np.tile(numbers, 1 if is_output else sides * copies if is_first else sides), 1.0
        if is_first:
            views = self._views.reshape(-1, inputs).T
            return numbers[views].reshape(inputs, -1), np.repeat(views != _UNREAD, numbers.shape[1], axis=1)
        sources = copies if layer.endswith(self.second_layer) else 1
        # Each side feeds only itself, until the output takes one from the other.
        links = np.array([[1], [-1]])[:sides] if is_output else np.eye(sides)
        block = np.tile(numbers, (sources, 1))
        return np.tile(block, links.shape), np.kron(links, np.full(block.shape, sources**-0.5))

    @functools.cached_property
    def ties(self) -> np.ndarray:  # type: ignore[override]
        if not self._is_shared:
            return Evaluator.ties
        template, targets = self.lay_out_copies()
        layers = split_weights(self.shapes, len(template) + np.arange(self.size))
        copies = [np.broadcast_arrays(*self._copies_of(*each)) for each in layers.items()]
        sources, factors = (
            np.concatenate([each.ravel() for each in part]) for part in zip(*copies, strict=True)
        )
        ties = np.rec.fromarrays([targets, sources, factors, template[targets]], TIE)[factors != 0]
        return np.asarray(ties[np.argsort(ties["target"])])
