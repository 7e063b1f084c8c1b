"""What the networks read of a game's positions, and the checks of the tables that describe it."""

import contextlib
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from snowball.engine.compiled.kernel import Kernel
from snowball.engine.game.position import (
    INPUTS,
    MAX_INPUTS,
    MAX_MEASURES,
    MAX_PHASES,
    MEASURE,
    PHASE,
    Position,
)
from snowball.errors import SettingError, brief, whole_number
from snowball.support.limits import MAX_SYMMETRIES
from snowball.support.settings import checked

# A pattern is a few places, and a place is the inputs of which at most one is on.
Patterns = Sequence[Sequence[Sequence[int]]]
# A part of a game is kept in its checked form. This stands for the looser one in which it may be given.
Given = Any
# From a part's name, its function and its signature to a kernel.
Compiler = Callable[[str, Any, Any], Kernel]


@dataclass(kw_only=True, eq=False, repr=False)
class Features:
    """The part of a `Game` that evaluators read."""

    # `inputs(position)` returns two words whose bits are the networks' inputs, 0 to 63 and 64 to 127.
    inputs: Kernel | Given
    # Each input's worth before any learning.
    material: np.ndarray[Any, Any] | Given
    # `phase(position)` returns a number below `phases`, and a network may have weights for each.
    phase: Kernel | Given = None
    phases: int = 1
    # Functions of a position that a `graph` may read, the lead in material first. They are kept by name.
    measures: dict[str, Kernel] | Given = ()
    # The sets that `n-tuple` knows by name, the usual one first.
    patterns: dict[str, Patterns] | Given = None
    # The inputs of each place of the diagram, from which any other pattern is made.
    places: dict[str, tuple[int, ...]] | Given = None
    # Each place's column and row, unless they are those of the diagram.
    coordinates: dict[str, tuple[int, int]] | Given = None
    # Given as orders of the places. Kept as orders of the inputs: the identity, then all that they make.
    symmetries: list[tuple[int, ...]] | Given = ()
    # Each input's number as the other side sees it.
    swapped: tuple[int, ...] | Given = ()

    def _check_features(self, game: str, compiled: Compiler) -> None:
        self.inputs = compiled("inputs", self.inputs, INPUTS)
        self.material = _material(game, self.material)
        self.phase = compiled("phase", self.phase or one_phase, PHASE)
        self.phases = whole_number("phases", self.phases, 1, MAX_PHASES)
        named = _measures(game, self.measures)
        self.measures = {name: compiled(name, function, MEASURE) for name, function in named.items()}
        self.patterns = _patterns(game, self.patterns or {})
        self.places = _places(game, self.places or {})
        self.coordinates = checked(f"{game}: coordinates", self.coordinates or {}, dict[str, tuple[int, int]])
        self.symmetries = _symmetries(game, self.symmetries, list(self.places.values()))
        self.swapped = _swapped(game, self.swapped)


def one_phase(position: Position) -> int:
    return 0


def _material(game: str, values: Any) -> np.ndarray:
    with contextlib.suppress(TypeError, ValueError, OverflowError), np.errstate(over="ignore"):
        worth = np.array(values, np.float32)
        if worth.ndim == 1 and 1 <= len(worth) <= MAX_INPUTS and np.isfinite(worth).all():
            return worth
    raise SettingError(f"{game}: material needs one finite number for each of 1 to {MAX_INPUTS} inputs")


def _patterns(game: str, sets: Any) -> dict[str, Any]:
    with contextlib.suppress(TypeError, AttributeError):
        places = [place for each in sets.values() for pattern in each for place in pattern]
        for number in {number for place in places for number in place}:
            whole_number(f"{game}: an input in a pattern", number, 0, MAX_INPUTS - 1)
        if all(map(len, [*sets.values(), *places])):
            return dict(sets)
    raise SettingError(f"{game}: patterns maps names to lists of patterns, each a list of lists of inputs")


def _places(game: str, given: Any) -> dict[str, tuple[int, ...]]:
    with contextlib.suppress(TypeError, AttributeError):
        found = {
            name: tuple(
                whole_number(f"{game}: an input of a place", each, 0, MAX_INPUTS - 1) for each in inputs
            )
            for name, inputs in given.items()
        }
        inputs = [each for place in found.values() for each in place]
        are_words = all(re.fullmatch(r"[^\s+=]+", name) for name in found)
        if are_words and all(found.values()) and len(set(inputs)) == len(inputs):
            return found
    raise SettingError(f"{game}: places maps names of one word to lists of inputs, with no input twice")


def _input_images(game: str, images: Any, places: list[tuple[int, ...]]) -> tuple[int, ...]:
    with contextlib.suppress(TypeError, ValueError):
        # A dict or a set has no dimension, and its own order would pass for the identity.
        is_row = 0 < len(places) == len(images) and np.ndim(images) == 1
        if is_row and sorted(images) == list(range(len(places))):
            moved = {
                old: new
                for place, image in zip(places, images, strict=True)
                for old, new in zip(place, places[image], strict=True)
            }
            return tuple(moved.get(each, each) for each in range(MAX_INPUTS))
    raise SettingError(
        f"{game}: a symmetry is an order of the numbers of its {len(places)} places, not {brief(images)}"
    )


def _symmetries(game: str, given: Any, places: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The given ones as orders of the inputs, and all that they make together."""
    steps = [_input_images(game, each, places) for each in (given if np.iterable(given) else [given])]
    found = [tuple(range(MAX_INPUTS))]
    seen = set(found)
    for known in found:
        for both in map(operator.itemgetter(*known), steps):
            if both not in seen:
                seen.add(both)
                found.append(both)
        if len(found) > MAX_SYMMETRIES:
            raise SettingError(
                f"{game}: these symmetries combine into more than the limit of {MAX_SYMMETRIES}"
            )
    return found


def _swapped(game: str, given: Any) -> tuple[int, ...]:
    """For every input, or empty if none was given."""
    with contextlib.suppress(TypeError, IndexError):
        if (count := len(given)) <= MAX_INPUTS and all(given[given[at]] == at for at in range(count)):
            images = [whole_number(f"{game}: a swapped input", each, 0, count - 1) for each in given]
            return (*images, *range(count, MAX_INPUTS)) if images else ()
    raise SettingError(f"{game}: swapped lists each input's partner on the other side, not {brief(given)}")


def _measures(game: str, given: Any) -> dict[str, Any]:
    """By name, as a formula prints them."""
    functions = given if isinstance(given, list | tuple) else [None]
    named = {getattr(function, "__name__", ""): function for function in functions}
    if not (len(named) == len(functions) <= MAX_MEASURES and all(map(str.isidentifier, named))):
        raise SettingError(
            f"{game}: measures must be a list of up to {MAX_MEASURES} functions, each with a name of its own"
        )
    return named
