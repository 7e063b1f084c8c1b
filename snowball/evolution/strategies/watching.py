"""The faults of a user's operator that raise nothing, and would spoil a run in silence."""

import copy
import random
import warnings
from typing import Any

import numpy as np

from snowball.errors import SettingError
from snowball.evolution.own_code import OwnCode

_IDLE_CALLS = 100


def _numbers(thing: object) -> bytes:
    if isinstance(thing, list | tuple):
        return b"".join(map(_numbers, thing))
    return np.asarray(thing).tobytes() if isinstance(thing, np.ndarray | np.generic | float) else b""


class Watched:
    """Calls the operator. As in a toolbox's own entries, `func` is the bare function."""

    def __init__(self, name: str, code: OwnCode) -> None:
        self.name, self.code, self.func = name, code, getattr(code.thing, "func", code.thing)
        self._calls, self._is_idle = 0, name == "mutate"

    def _twice(self, *arguments: Any) -> Any:
        """A rehearsal on copies, with the same random numbers, must come to the same."""
        copies, states = copy.deepcopy(arguments), (random.getstate(), np.random.get_state())
        rehearsed = self.code.thing(*copies)
        random.setstate(states[0])
        np.random.set_state(states[1])
        returned = self.code.thing(*arguments)
        if _numbers((copies, rehearsed)) != _numbers((arguments, returned)):
            warnings.warn(
                f"{self.code} has a generator or other state of its own, which cannot be saved, so a resumed "
                "run would differ: draw from np.random or random, which the run seeds",
                stacklevel=1,
            )
        return returned

    def __call__(self, *arguments: Any) -> Any:
        self._calls += 1
        before = _numbers(arguments) if self._is_idle else b""
        returned = (self._twice if self._calls == 1 else self.code.thing)(*arguments)
        if self._is_idle:
            self._is_idle = _numbers(arguments) == before and _numbers(returned) in (before, b"")
            if self._is_idle and self._calls == _IDLE_CALLS:
                warnings.warn(
                    f"{self.code} has changed no weight in {_IDLE_CALLS} calls: return the new weights, "
                    "or assign to individual[:], as a slice of it is a copy",
                    stacklevel=1,
                )
        if self.name != "select" and _has_nan((arguments[0], returned)):
            raise SettingError(
                f"{self.code} made a weight NaN, as DEAP's bounded operators do outside their bounds"
            )
        return returned


def _has_nan(thing: object) -> bool:
    if isinstance(thing, list | tuple):
        return any(map(_has_nan, thing))
    return isinstance(thing, np.ndarray) and thing.dtype.kind == "f" and bool(np.isnan(thing).any())
