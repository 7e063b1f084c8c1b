"""Evaluators written as plain functions."""

import contextlib
import dataclasses
import functools
import os
import pickle
import re
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from snowball.engine.compiled.dependencies import copy_function
from snowball.engine.compiled.diagnosis import diagnose, raised, source_of, with_hint
from snowball.engine.compiled.kernel import Kernel, refuse_disabled_jit
from snowball.engine.compiled.memory import Address, floats
from snowball.engine.evaluators.base import Evaluator, Layout
from snowball.engine.evaluators.catalogue import DEFAULT_GAME, evaluator_kinds, find_game, own_kinds
from snowball.engine.game.features import Features
from snowball.engine.game.interface import Board, Game, Rules
from snowball.engine.game.position import POSITION_TYPE, VALUE, Position
from snowball.engine.game.registry import import_again
from snowball.errors import KernelError, PositionError, SettingError, brief, whole_number
from snowball.support.importing import is_ours
from snowball.support.limits import MAX_WEIGHTS

# A user's code may allocate, and a bad index or a division by zero must raise, as it does in Python.
_OPTIONS = {"error_model": "python", "boundscheck": True, "_nrt": True}


def _jitable_copy(function: types.FunctionType, copies: dict[object, Any]) -> types.FunctionType:
    """A copy that calls copies of the plain functions of its module, and of other evaluators' functions.

    Numba compiles a function once, with the globals and options of that moment. A copy sees the
    constants of a cell that was run again, and has its bounds checked even if it is marked `inline`.
    """

    def linked(name: str, value: Any) -> Any:
        if isinstance(value, FunctionEvaluator):
            return _jitable_copy(value.function, copies)
        is_helper = isinstance(value, types.FunctionType) and value.__module__ == function.__module__
        return _jitable_copy(value, copies) if is_helper else value

    if function not in copies:
        register_jitable(forceinline=True, **_OPTIONS)(copy_function(function, linked, copies))
    return copies[function]


# The two kernels below read these. Each evaluator has a copy of one, with its own values in their place.
_function: Any = None
_size = 0


def _with_weights(position: Position, memory: Address) -> np.float32:
    try:
        return np.float32(_function(position, numba.carray(floats(memory), _size)))
    except Exception:
        return np.float32(np.nan)


def _without_weights(position: Position, memory: Address) -> np.float32:
    try:
        return np.float32(_function(position))
    except Exception:
        return np.float32(np.nan)


def _guarded(function: types.FunctionType, size: int) -> types.FunctionType:
    """An exception cannot leave a kernel, so it becomes NaN, which the search reports.

    This is no closure, as Numba's cache would pickle the function to know it, and no two copies pickle alike.
    """
    names = globals() | {"_function": _jitable_copy(function, {}), "_size": size}
    return types.FunctionType((_with_weights if size else _without_weights).__code__, names)


class FunctionEvaluator(Evaluator):
    """What `evaluator` makes of a function. Calling it runs the function in plain Python."""

    def __init__(self, game: Game, function: Any, name: str, start: np.ndarray, cache: bool) -> None:
        super().__init__(game)
        self.function, self.kind, self.size = function, name, len(start)
        if function.__code__.co_argcount != (2 if self.size else 1):
            raise SettingError(f"{name} must take (position), or (position, weights) if weights= is given")
        self.start = self.checked(start)
        self.source = source_of(function)
        self._cache, self._variants = cache, dict[Game, FunctionEvaluator]()
        self._kernel: Kernel | None = None

    @functools.cached_property
    def adapted(self) -> Any:
        """The function as it runs in this game. `function` stays as it was written."""
        return self.game.adapt(self.function) if self.game.adapt else self.function

    def for_game(self, game: Game) -> "FunctionEvaluator":
        if game.original is self.game and game not in self._variants:
            self._variants[game] = FunctionEvaluator(game, self.function, self.kind, self.start, self._cache)
        return self._variants.get(game, self)

    def __call__(self, board: object, weights: ArrayLike | None = None) -> Any:
        """The value of a board, its text or its position; with the starting weights, unless given."""
        if isinstance(board, Board) and (fitted := self.for_game(board.game)) is not self:
            return fitted(board, weights)
        if isinstance(board, str):
            board = self.game.board.position_in(board)
        elif isinstance(board, self.game.board):
            board = board.position
        if not isinstance(board, Position):
            raise PositionError(f"{self} takes a {self.game.name} Board or its text, not {brief(board)}")
        chosen = self.start.copy() if weights is None else self.checked(weights)
        return self.adapted(board, chosen) if self.size else self.adapted(board)

    def failure(self, position: Position, weights: np.ndarray) -> str:
        """The kernel keeps no exception, so run the function again in plain Python."""
        try:
            with np.errstate(all="ignore"):
                value = self(position, weights)
                is_finite = np.isfinite(np.float32(value))
        except Exception as error:
            return f"raised {raised(error)}"
        if is_finite:
            return "raised an error or gave no finite value when compiled, though not in plain Python"
        return f"returned {value}, which is not a finite float32"

    @property
    def value(self) -> Kernel:  # type: ignore[override]
        # Not at decoration: the helpers that the function calls may be defined below it.
        if self._kernel is None:
            refuse_disabled_jit()
            kernel = Kernel(_guarded(self.adapted, self.size), VALUE, self._cache, allocates=True)
            try:
                _ = kernel.address
            except Exception as error:
                reason = self._diagnosis(error)
                raise KernelError(f"the evaluator {self.kind} does not compile: {reason}") from None
            self._kernel = kernel
        return self._kernel

    def verify(self) -> None:
        _ = self.value

    def _diagnosis(self, wrapped: Exception) -> str:
        """Compile the function alone, as the error then points into it and not at the wrapper."""
        arguments = (POSITION_TYPE, numba.float32[::1])[: 2 if self.size else 1]
        try:
            alone = numba.njit(arguments, **_OPTIONS)(_jitable_copy(self.adapted, {}))
        except Exception as error:
            return diagnose(error, self.source)
        returned = alone.nopython_signatures[0].return_type
        if isinstance(returned, numba.types.Integer | numba.types.Float | numba.types.Boolean):
            return diagnose(wrapped, self.source)
        return with_hint(f"it must return one number, not {returned}") + self.source

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        return self.start.copy()

    def lay_out(self) -> Layout:
        return Layout.blank(self.size, np.arange(self.size))

    def __reduce__(self) -> tuple[Any, ...]:
        """By name. A user's takes its code along too, in case no import makes it again, as in a notebook."""
        name = self.kind if _registered(self.game, self.kind) is self else ""
        module, whole = self.function.__module__, None
        if not (name and is_ours(module)):
            with contextlib.suppress(pickle.PicklingError, TypeError):
                whole = serialize.dumps((self.function, self.kind, self.start))
        return _restored, (self.game, name, module, whole)


@dataclass(eq=False)
class _Maker:
    """A function's entry among its game's evaluators."""

    made: FunctionEvaluator
    formerly: str

    def __call__(self, game: Game) -> Evaluator:
        return self.made.for_game(game)


def _registered(game: Game, kind: str) -> Evaluator | None:
    make = own_kinds(game).get(kind)
    return make(game) if isinstance(make, _Maker) else None


@functools.lru_cache(maxsize=64)
def _from_code(game: Game, whole: bytes) -> Evaluator:
    """Kept, so that a worker compiles the function once."""
    function, kind, start = pickle.loads(whole)
    return FunctionEvaluator(game, function, kind, start, cache=False)


def _restored(game: Game, kind: str, module: str, whole: bytes | None) -> Evaluator:
    if kind and not _registered(game, kind):
        import_again(module)
    if found := _registered(game, kind) or (whole and _from_code(game, whole)):
        return found
    raise SettingError(
        f"this process has no evaluator {kind}: make it at the top level of a module of its own"
    )


def users_code(evaluator: Evaluator) -> dict[str, object]:
    """Whatever of the user's decides how an evaluator plays, as its `game` and its `evaluator`."""
    game, code = evaluator.game, dict[str, object]()
    if not game.is_built_in:
        parts = (field.name for part in (Rules, Features) for field in dataclasses.fields(part))
        code["game"] = (game.board().position, *(getattr(game, name) for name in parts))
    if isinstance(evaluator, FunctionEvaluator) and not is_ours(evaluator.function.__module__):
        code["evaluator"] = evaluator.function
    return code


def _starting_weights(weights: Any) -> np.ndarray:
    if np.isscalar(weights) or weights is None:
        return np.zeros(whole_number("weights", weights, 0, MAX_WEIGHTS))
    with contextlib.suppress(ValueError):
        if (start := np.array(weights)).ndim == 1 and len(start) <= MAX_WEIGHTS:
            return start
    raise SettingError(f"weights is their number or one flat list of starting values, not {brief(weights)}")


def _origin(function: types.FunctionType) -> str:
    """Its file, which is the same for a script and its import; in a notebook, its module."""
    file = function.__globals__.get("__file__")
    return os.path.realpath(file) if file else str(function.__module__)


def evaluator(
    function: Callable[..., Any] | None = None,
    /,
    *,
    game: str | Game = DEFAULT_GAME,
    weights: int | ArrayLike = 0,
    name: str | None = None,
    cache: bool = False,
    formerly: str = "",
) -> Any:
    """Turn `f(position)` or `f(position, weights)` into an evaluator that runs in the compiled search.

    It returns the position's value for the side to move. `weights` is their number, or their starting
    values. The evaluator is known from then on by the function's name, in recipes and in saved files.
    `cache` keeps the compiled code on disk. `formerly` is an earlier name, as saved files may have it.
    """

    def decorate(function: Any) -> FunctionEvaluator:
        function, chosen = getattr(function, "py_func", function), find_game(game)
        if not isinstance(function, types.FunctionType):
            raise SettingError(
                f"evaluator decorates a function, and takes settings by name, not {brief(function)}"
            )
        kind, start = function.__name__ if name is None else name, _starting_weights(weights)
        if not isinstance(kind, str) or not re.fullmatch(r"[^\W\d][\w-]*", kind):
            raise SettingError(f"{brief(kind)} cannot name an evaluator: give name= a word")
        if not isinstance(formerly, str):
            raise SettingError(f"{kind}: formerly is a name, not {brief(formerly)}")
        earlier = evaluator_kinds(chosen).get(kind)
        if earlier and not isinstance(earlier, _Maker):
            raise SettingError(
                f"{chosen.name} already has a built-in evaluator called {kind}: rename yours, and give it "
                f"formerly={kind!r} to open what you saved under this name"
            )
        # A notebook cell may be run again, but another file's function keeps its name.
        if earlier and _origin(earlier.made.function) != _origin(function):
            raise SettingError(f"{chosen.name} already has an evaluator called {kind}: choose another name")
        made = FunctionEvaluator(chosen, function, kind, start, cache)
        chosen.evaluators[kind] = _Maker(made, formerly)
        return made

    return decorate if function is None else decorate(function)
