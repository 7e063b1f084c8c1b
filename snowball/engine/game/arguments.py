"""Checking the plain values from which a game is made."""

import contextlib
from typing import Any

import numpy as np

from snowball.engine.game.position import MAX_INPUTS, MAX_MEASURES
from snowball.errors import SettingError, brief, whole_number


def sides(game: str, names: Any) -> tuple[str, str]:
    with contextlib.suppress(TypeError, ValueError):
        first, second = names
        if all(isinstance(name, str) and name for name in (first, second)) and first != second:
            return first, second
    raise SettingError(f"{game}: sides must be two different names, not {brief(names)}")


def material(game: str, values: Any) -> np.ndarray:
    with contextlib.suppress(TypeError, ValueError, OverflowError), np.errstate(over="ignore"):
        worth = np.array(values, np.float32)
        if worth.ndim == 1 and 1 <= len(worth) <= MAX_INPUTS and np.isfinite(worth).all():
            return worth
    raise SettingError(f"{game}: material needs one finite number for each of 1 to {MAX_INPUTS} inputs")


def patterns(game: str, sets: Any) -> dict[str, Any]:
    with contextlib.suppress(TypeError, AttributeError):
        places = [place for each in sets.values() for pattern in each for place in pattern]
        for number in {number for place in places for number in place}:
            whole_number(f"{game}: an input in a pattern", number, 0, MAX_INPUTS - 1)
        if all(map(len, [*sets.values(), *places])):
            return dict(sets)
    raise SettingError(f"{game}: patterns maps names to lists of patterns, each a list of lists of inputs")


def measures(game: str, given: Any) -> dict[str, Any]:
    """By name, as a formula prints them."""
    functions = given if isinstance(given, list | tuple) else [None]
    named = {getattr(function, "__name__", ""): function for function in functions}
    if not (len(named) == len(functions) <= MAX_MEASURES and all(map(str.isidentifier, named))):
        raise SettingError(
            f"{game}: measures must be a list of up to {MAX_MEASURES} functions, each with a name of its own"
        )
    return named
