"""The interface of an evaluator: a kernel that scores a position, and where its weights go.

A person sees the weights as named layers, and a kernel reads them from a memory that a `Layout` describes.
The `Evaluator` class joins the two. Last comes the bookkeeping that incremental evaluators share.
"""

from __future__ import annotations

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from snowball.engine.compiled.bits import popcount
from snowball.engine.compiled.kernel import Kernel, inline
from snowball.engine.compiled.memory import Address, Int32, Record, floats
from snowball.engine.game.interface import Game
from snowball.engine.game.position import Position
from snowball.errors import SettingError, brief, unknown
from snowball.support.limits import MAX_WEIGHT_SIZE
from snowball.support.settings import between

# The layers in the order of their weights. A sparse layer gives a mask of its links in place of a shape.
Shapes = Mapping[str, tuple[int, ...] | np.ndarray]
MaterialTerm = Annotated[
    bool | Annotated[float, between(0, MAX_WEIGHT_SIZE)],
    Meta(description="true, false, or a number from 0 to a million that multiplies material"),
]


def affine(name: str, inputs: int, units: int) -> dict[str, tuple[int, ...]]:
    """The layer `x @ weights + biases`."""
    return {f"{name}.weights": (inputs, units), f"{name}.biases": (units,)}


def weight_count(shapes: Shapes) -> int:
    return sum(
        math.prod(shape) if isinstance(shape, tuple) else int(shape.sum()) for shape in shapes.values()
    )


def _masks(shapes: Shapes) -> dict[str, np.ndarray]:
    return {
        name: np.ones(shape, bool) if isinstance(shape, tuple) else shape for name, shape in shapes.items()
    }


def split_weights(shapes: Shapes, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Copies, with zeros where a sparse layer has no link."""
    layers = {}
    for name, mask in _masks(shapes).items():
        layers[name] = np.zeros(mask.shape, weights.dtype)
        layers[name][mask], weights = np.split(weights, [mask.sum()])
    return layers


def _linked(name: str, layer: object, mask: np.ndarray) -> np.ndarray:
    try:
        given = np.asarray(layer)
    except ValueError:
        raise SettingError(
            f"the layer {name} has shape {mask.shape}, and these rows differ in length"
        ) from None
    if given.dtype.kind not in "fiu":
        raise SettingError(f"the layer {name} takes real numbers, not {brief(layer)}")
    if given.shape != mask.shape:
        raise SettingError(f"the layer {name} has shape {mask.shape}, not {given.shape}")
    if given[~mask].any():
        place = np.argwhere(~mask & (given != 0))[0].tolist()
        raise SettingError(f"the layer {name} has no link at {place}, so it must be 0 there")
    return given[mask]


def join_layers(shapes: Shapes, layers: Mapping[str, object]) -> np.ndarray:
    for name in layers:
        if name not in shapes:
            raise unknown("layer", name, shapes)
    parts = [_linked(name, layers[name], mask) for name, mask in _masks(shapes).items()]
    return np.concatenate([np.zeros(0), *parts])


# An evaluator's memory starts with this many floats' worth of int64 words, for addresses and sizes.
HEADER_FLOATS = 32
LOAD = numba.void(numba.int64)


def padded(count: int, block: int) -> int:
    return -(-count // block) * block


class Layout(NamedTuple):
    """A kernel's memory is a copy of `template` with weight `i` added at `places[i]`."""

    template: np.ndarray
    places: np.ndarray

    @classmethod
    def blank(cls, size: int, places: ArrayLike = (), header: Sequence[int] = ()) -> Layout:
        template = np.zeros(size + size % 2, np.float32)
        template.view(np.int64)[: len(header)] = header
        return cls(template, np.ascontiguousarray(places, np.int32))

    def set_header(self, record: np.dtype, fields: Mapping[str, float]) -> None:
        header = self.template.view(np.uint8)[: record.itemsize].view(record)
        for name, value in fields.items():
            header[name] = value

    def runs(self) -> np.ndarray:
        """Rows of a place, a weight and a length, for weights that lie side by side, in memory's order."""
        weights = np.argsort(self.places)
        places = self.places[weights]
        starts = np.flatnonzero((np.diff(places, prepend=-2) != 1) | (np.diff(weights, prepend=-2) != 1))
        lengths = np.diff(starts, append=len(places))
        return np.column_stack([places[starts], weights[starts], lengths]).astype(np.int64)


class Tie(Record):
    """The float at `target` in the memory is `base`, plus `factor` times the weight at `source`."""

    target: Int32
    source: Int32
    factor: np.float32
    base: np.float32


TIE, tie_at = Tie.dtype(), Tie.view()


@inline
def follow_ties(memory: Address, ties: Address, count: int) -> None:
    data = floats(memory)
    for index in range(count):
        tie = tie_at(ties, index)
        data[tie.target] = tie.base + tie.factor * data[tie.source]


class Gradient(NamedTuple):
    """`backward(position, memory, gradient, factor)` follows a call of `forward`, which gives the value. It
    adds `factor` × the value's slope in each weight to `gradient`, which is laid out as the memory is."""

    forward: Kernel
    backward: Kernel


@dataclass(frozen=True)
class SteppedWeight:
    """A weight that self-adaptive mutation moves by whole steps, and that stays within bounds."""

    index: int
    step: float
    low: float
    high: float


def checked_weights(owner: object, size: int, weights: ArrayLike, dimensions: int) -> np.ndarray:
    """Weights as the kernels need them: one vector, or with `dimensions=2` one in each row."""
    try:
        given = np.asarray(weights)
    except ValueError:
        raise SettingError(f"{owner} takes {size} weights, in rows of equal length") from None
    if given.dtype.kind not in "fiu":
        raise SettingError(f"weights must be real numbers, not {given.dtype}")
    if given.ndim != dimensions or given.shape[-1] != size:
        rows = " in each row" if dimensions == 2 else ""
        raise SettingError(f"{owner} takes {size} weights{rows}, not an array of shape {given.shape}")
    if given.size and not -MAX_WEIGHT_SIZE <= given.min() <= given.max() <= MAX_WEIGHT_SIZE:
        raise SettingError(f"weights must be finite and within ±{MAX_WEIGHT_SIZE:,.0f}")
    return np.ascontiguousarray(given, np.float32)


class Evaluator(ABC):
    """Scores positions of one game for the side to move, from a flat float32 weight vector."""

    kind: str
    # `value(position, memory) -> float32`, where memory is laid out by `layout`.
    value: Kernel
    # `load(memory)` runs once a player's weights are in place, to derive whatever `value` needs from them.
    load: Kernel | None = None
    # `bounds(position, memory) -> (low, high)` encloses the value, at a fraction of its cost.
    bounds: Kernel | None = None
    gradient: Gradient | None = None
    # Where a weight is read in several places. They are followed before `load`.
    ties = np.zeros(0, TIE)
    size = 0
    # Whether a value costs enough for the search to cache it.
    costly = False
    # For a player that ignores its limits: 0 moves at random, and 1 only compares the moves' values.
    fixed_depth: int | None = None
    # Whether its player judges moves by random playouts, and so has no limit but their number.
    plays_out = False
    # Where a user's own evaluator is written, for messages.
    source = ""
    stepped: tuple[SteppedWeight, ...] = ()

    def __init__(self, game: Game) -> None:
        self.game = game

    @property
    def searches(self) -> bool:
        return self.fixed_depth is None

    @functools.cached_property
    def shapes(self) -> Shapes:
        """A network declares its own layers, and takes its `size` from them."""
        return {"weights": (self.size,)} if self.size else {}

    @abstractmethod
    def lay_out(self) -> Layout: ...

    @functools.cached_property
    def layout(self) -> Layout:
        return self.lay_out()

    @functools.cached_property
    def runs(self) -> np.ndarray:
        return self.layout.runs()

    def for_game(self, game: Game) -> Evaluator:
        """The same evaluator for a variant of its game, if it can play one; otherwise itself."""
        return self

    def verify(self) -> None:  # noqa: B027
        """Raise `KernelError` now if this is a user's code that does not compile."""

    def failure(self, position: Position, weights: np.ndarray) -> str:
        """What went wrong where the kernel gave no finite value, in words that follow its name."""
        return "returned NaN or infinity"

    def description(self) -> dict[str, Any]:
        """The `[evaluator]` table that makes this evaluator again."""
        return {"kind": self.kind}

    def unusual(self, usual: Mapping[str, object]) -> dict[str, Any]:
        """For a description: those of these settings that have another value."""
        return {name: getattr(self, name) for name in usual if getattr(self, name) != usual[name]}

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        return np.zeros(self.size, np.float32)

    def checked(self, weights: ArrayLike, dimensions: int = 1) -> np.ndarray:
        return checked_weights(self, self.size, weights, dimensions)

    def __getstate__(self) -> dict[str, Any]:
        """The layout holds addresses, which mean nothing in another process. The ties are large."""
        return {name: value for name, value in vars(self).items() if name not in ("layout", "ties")}

    def __deepcopy__(self, memo: object) -> Evaluator:
        return self

    def __str__(self) -> str:
        options = ", ".join(f"{key}={value}" for key, value in self.description().items() if key != "kind")
        return f"{self.kind}({options})" if options else self.kind

    def __repr__(self) -> str:
        return f"<Evaluator {self} for {self.game.name}, {self.size} weights>"


class Accumulated(Record):
    """Which inputs lie behind the sums that an evaluator keeps from one leaf to the next.

    Leaves come from both sides' points of view, so there are two sets of sums.
    """

    latest: int  # the set that was last used: 0 or 1
    low: int  # its inputs
    high: int
    other_low: int
    other_high: int


_NEAR = 6  # inputs; more than this differ when the point of view has changed


@inline
def changes_since(sums: Accumulated, low: int, high: int) -> tuple[int, int]:
    """Make the nearer set the latest, and return which inputs must change in it to make it these."""
    if popcount(low ^ sums.low) + popcount(high ^ sums.high) > _NEAR:
        sums.low, sums.other_low = sums.other_low, sums.low
        sums.high, sums.other_high = sums.other_high, sums.high
        sums.latest = 1 - sums.latest
    changes = low ^ sums.low, high ^ sums.high
    sums.low, sums.high = low, high
    return changes
