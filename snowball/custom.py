"""Evaluators written as plain functions."""

import inspect
import re
import types
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from snowball.catalogue import DEFAULT_GAME, evaluator_kinds, find_game
from snowball.compiled.kernel import Kernel
from snowball.compiled.memory import floats
from snowball.errors import KernelError, SettingError, brief, whole_number
from snowball.evaluator import Evaluator, Layout
from snowball.game import Game
from snowball.limits import MAX_WEIGHTS
from snowball.position import POSITION_TYPE, VALUE, Position

# A user's code may allocate, and a bad index must raise and not corrupt memory.
_OPTIONS = {"error_model": "numpy", "boundscheck": True, "_nrt": True}
_NUMBA_NOISE = ("Failed in nopython", "During:", "Pass ")


def _make_jitable(function: types.FunctionType, seen: set[object]) -> None:
    """The function, and the plain functions of its own module that it calls."""
    seen.add(function)
    register_jitable(forceinline=True, **_OPTIONS)(function)
    names = inspect.getclosurevars(function)
    for helper in (*names.globals.values(), *names.nonlocals.values()):
        is_own = isinstance(helper, types.FunctionType) and helper.__module__ == function.__module__
        if is_own and helper not in seen:
            _make_jitable(helper, seen)


def _guarded(function: Callable[..., Any], size: int) -> Callable[[Position, int], np.float32]:
    """An exception cannot leave a kernel, so it becomes NaN, which the search reports."""

    def with_weights(position: Position, memory: int) -> np.float32:
        try:
            return np.float32(function(position, numba.carray(floats(memory), size)))
        except Exception:
            return np.float32(np.nan)

    def without_weights(position: Position, memory: int) -> np.float32:
        try:
            return np.float32(function(position))
        except Exception:
            return np.float32(np.nan)

    wrapper = with_weights if size else without_weights
    # Numba names the symbol, and its cache file, after these.
    wrapper.__qualname__ = re.sub(r"\W", "_", f"guarded_{function.__module__}_{function.__qualname__}")
    return wrapper


class FunctionEvaluator(Evaluator):
    """What `evaluator` makes of a function. The function itself is `.function`."""

    def __init__(self, game: Game, function: Any, name: str, start: np.ndarray, cache: bool) -> None:
        super().__init__(game)
        self.function, self.kind, self.size = function, name, len(start)
        self._start = self.checked(start)
        self.source = f" ({function.__code__.co_filename}, line {function.__code__.co_firstlineno})"
        self._kernel = Kernel(
            _guarded(function, self.size), VALUE, cache, depends_on=function, allocates=True
        )
        self._address = 0

    @property
    def value(self) -> Kernel:  # type: ignore[override]
        self.verify()
        return self._kernel

    def verify(self) -> None:
        # Not at decoration: the helpers that the function calls may be defined below it.
        if not self._address:
            _make_jitable(self.function, set())
            try:
                self._address = self._kernel.address
            except (NumbaError, UnsupportedBytecodeError, TypeError, NotImplementedError):
                raise KernelError(
                    f"the evaluator {self.kind} does not compile: {self._diagnosis()}"
                ) from None

    def _diagnosis(self) -> str:
        """Compile the function alone, as the error then points into it and not at the wrapper."""
        arguments = (POSITION_TYPE, numba.float32[::1])[: 2 if self.size else 1]
        try:
            alone = numba.njit(arguments, **_OPTIONS)(self.function)
        except Exception as error:
            text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
            lines = [line.strip() for line in text.splitlines() if not line.startswith(_NUMBA_NOISE)]
            cause = " ".join(filter(None, lines[:4])).split("File ")[0].strip()[:300]
            places = re.findall(r'File "([^"]+)", line (\d+)', text)
            return f"{cause} ({places[0][0]}, line {places[0][1]})" if places else cause + self.source
        return f"it must return one number, not {alone.nopython_signatures[0].return_type}{self.source}"

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        return self._start.copy()

    def lay_out(self) -> Layout:
        return Layout.blank(self.size, np.arange(self.size))


def evaluator(
    function: Callable[..., Any] | None = None,
    /,
    *,
    game: str | Game = DEFAULT_GAME,
    weights: int | ArrayLike = 0,
    name: str | None = None,
    cache: bool = False,
) -> Any:
    """Turn `f(position)` or `f(position, weights)` into an evaluator that runs in the compiled search.

    It returns the position's value for the side to move. `weights` is their number, or their starting
    values. The evaluator is known from then on by the function's name, in recipes and in saved files.
    `cache` keeps the compiled code on disk, which is safe if all that it uses is in its own package.
    """

    def decorate(function: Any) -> FunctionEvaluator:
        function, chosen = getattr(function, "py_func", function), find_game(game)
        if not isinstance(function, types.FunctionType):
            raise SettingError(
                f"evaluator decorates a function, and takes settings by name, not {brief(function)}"
            )
        kind = name or function.__name__
        is_count = np.ndim(weights) == 0
        start = (
            np.zeros(whole_number("weights", weights, 0, MAX_WEIGHTS)) if is_count else np.asarray(weights)
        )
        if function.__code__.co_argcount != (2 if len(start) else 1):
            raise SettingError(f"{kind} must take (position), or (position, weights) if weights= is given")
        earlier = evaluator_kinds(chosen).get(kind)
        # A notebook cell may be run again, but a built-in name keeps its meaning.
        if earlier is not None and getattr(earlier, "__module__", None) != function.__module__:
            raise SettingError(f"{chosen.name} already has an evaluator called {kind}: choose another name")
        made = FunctionEvaluator(chosen, function, kind, start, cache)

        def make(game: Game) -> Evaluator:
            return made

        make.__module__ = function.__module__
        chosen.evaluators[kind] = make
        return made

    return decorate if function is None else decorate(function)
