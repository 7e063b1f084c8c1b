"""Evaluators written as plain functions."""

import contextlib
import dataclasses
import functools
import io
import os
import pickle
import re
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.core import serialize
from numpy.typing import ArrayLike

from snowball.engine.compiled.diagnosis import raised, source_of
from snowball.engine.compiled.kernel import Kernel
from snowball.engine.evaluators.base import Evaluator, Gradient, Layout
from snowball.engine.evaluators.catalogue import DEFAULT_GAME, evaluator_kinds, find_game, own_kinds
from snowball.engine.evaluators.slopes import check_gradient
from snowball.engine.evaluators.wrapping import inputs_on, layout_for, wrapped
from snowball.engine.game.features import Features
from snowball.engine.game.interface import Board, Game, Rules
from snowball.engine.game.position import Position
from snowball.engine.game.registry import import_again
from snowball.errors import PositionError, SettingError, brief, whole_number
from snowball.support.importing import is_ours
from snowball.support.limits import MAX_WEIGHTS

_FORMS = (
    "(position), or (position, weights) if weights= is given, "
    "or (position, weights, inputs) if inputs=True is given too"
)


class FunctionEvaluator(Evaluator):
    """What `evaluator` makes of a function. Calling it runs the function in plain Python."""

    def __init__(self, game: Game, function: Any, name: str, start: np.ndarray, cache: bool) -> None:
        super().__init__(game)
        self.function, self.kind, self.size = function, name, len(start)
        self._arity = function.__code__.co_argcount
        if self._arity not in ((2, 3) if self.size else (1,)):
            raise SettingError(f"{name} must take {_FORMS}")
        self.start = self.checked(start)
        self.source = source_of(function)
        self._cache, self._variants = cache, dict[Game, FunctionEvaluator]()
        self._is_verified = False

    @property
    def gradient_function(self) -> Any:
        """As it was written, or None. See `_carrying`."""
        return getattr(self.function, "snowball_gradient", None)

    def _adapt(self, function: Any) -> Any:
        return self.game.adapt(function) if self.game.adapt else function

    @functools.cached_property
    def adapted(self) -> Any:
        """The function as it runs in this game. `function` stays as it was written."""
        return self._adapt(self.function)

    def for_game(self, game: Game) -> "FunctionEvaluator":
        if game.original is self.game and game not in self._variants:
            self._variants[game] = FunctionEvaluator(game, self.function, self.kind, self.start, self._cache)
        return self._variants.get(game, self)

    def __call__(
        self, board: object, weights: ArrayLike | None = None, inputs: ArrayLike | None = None
    ) -> Any:
        """The value of a board, its text or its position; with the starting weights, unless given.

        `inputs` is for another evaluator's function, which passes on its own.
        """
        if isinstance(board, Board) and (fitted := self.for_game(board.game)) is not self:
            return fitted(board, weights, inputs)
        if isinstance(board, str):
            board = self.game.board.position_in(board)
        elif isinstance(board, self.game.board):
            board = board.position
        if not isinstance(board, Position):
            raise PositionError(f"{self} takes a {self.game.name} Board or its text, not {brief(board)}")
        return self.adapted(*self._arguments(board, weights, inputs))

    def _arguments(
        self, position: Position, weights: ArrayLike | None, inputs: ArrayLike | None = None
    ) -> tuple[Any, ...]:
        chosen = self.start.copy() if weights is None else self.checked(weights)
        if inputs is None and self._arity == 3:
            inputs = inputs_on(self.game, position)
        return (position, chosen, inputs)[: self._arity]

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

    def _gradient_failure(self, position: Position, weights: np.ndarray) -> str:
        slopes, gradient = np.zeros(self.size, np.float32), self._adapt(self.gradient_function)
        try:
            with np.errstate(all="ignore"):
                gradient(*self._arguments(position, weights), slopes, np.float32(1))
        except Exception as error:
            return f"raised {raised(error)}"
        return "raised an error when compiled, though not in plain Python: look for a division by zero"

    # Not at decoration: the helpers that the function calls may be defined below it.
    @functools.cached_property
    def value(self) -> Kernel:  # type: ignore[override]
        title = f"the evaluator {self.kind}"
        return wrapped(self.adapted, title, self._arity, self.size, self._cache, is_gradient=False)

    @functools.cached_property
    def gradient(self) -> Gradient | None:  # type: ignore[override]
        if self.gradient_function is None:
            return None
        function, title = self._adapt(self.gradient_function), f"the gradient of {self.kind}"
        return Gradient(
            self.value, wrapped(function, title, self._arity, self.size, self._cache, is_gradient=True)
        )

    def verify(self) -> None:
        _ = self.value
        if self.gradient and not self._is_verified:
            title = f"the gradient of {self.kind}{source_of(self.gradient_function)}"
            check_gradient(self, title, self._gradient_failure)
            self._is_verified = True

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        return self.start.copy()

    def lay_out(self) -> Layout:
        return layout_for(self.game, self._arity, self.size)

    def __reduce__(self) -> tuple[Any, ...]:
        """By name. A user's takes its code along too, in case no import makes it again, as in a notebook."""
        name = self.kind if _registered(self.game, self.kind) is self else ""
        module, whole = self.function.__module__, None
        if not (name and is_ours(module)):
            with contextlib.suppress(pickle.PicklingError, TypeError), io.BytesIO() as file:
                _CodePickler(file, protocol=4).dump((self.function, self.kind, self.start))
                whole = file.getvalue()
        return _restored, (self.game, name, module, whole)


class _CodePickler(serialize.NumbaPickler):
    """A gradient may call its own evaluator, whose `__reduce__` would start pickle after pickle."""

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, FunctionEvaluator) and thing.gradient_function:
            return FunctionEvaluator, (thing.game, thing.function, thing.kind, thing.start, False)
        return super().reducer_override(thing)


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
        code["game"] = (game.start, *(getattr(game, name) for name in parts))
    if isinstance(evaluator, FunctionEvaluator) and not is_ours(evaluator.function.__module__):
        gradient = evaluator.gradient_function
        code["evaluator"] = (evaluator.function, gradient) if gradient else evaluator.function
    return code


def _starting_weights(weights: Any) -> np.ndarray:
    if np.isscalar(weights) or weights is None:
        return np.zeros(whole_number("weights", weights, 0, MAX_WEIGHTS))
    with contextlib.suppress(ValueError):
        if (start := np.array(weights)).ndim == 1 and len(start) <= MAX_WEIGHTS:
            return start
    raise SettingError(f"weights is their number or one flat list of starting values, not {brief(weights)}")


def _carrying(function: types.FunctionType, gradient: Any, kind: str) -> types.FunctionType:
    """A copy that holds its gradient, which so goes wherever it goes: to variants, pickles and workers."""
    gradient, code = getattr(gradient, "py_func", gradient), function.__code__
    if not isinstance(gradient, types.FunctionType) or gradient.__code__.co_argcount != code.co_argcount + 2:
        arguments = ", ".join(code.co_varnames[: code.co_argcount])
        raise SettingError(f"{kind}: gradient must be a function that takes ({arguments}, slopes, factor)")
    copy = types.FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    copy.__module__, copy.__qualname__ = function.__module__, function.__qualname__
    vars(copy).update(vars(function), snowball_gradient=gradient)
    return copy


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
    inputs: bool = False,
    gradient: Callable[..., Any] | None = None,
    name: str | None = None,
    cache: bool = False,
    formerly: str = "",
) -> Any:
    """Turn `f(position)` or `f(position, weights)` into an evaluator that runs in the compiled search.

    It returns the position's value for the side to move. `weights` is their number, or their starting
    values. The evaluator is known from then on by the function's name, in recipes and in saved files.
    `cache` keeps the compiled code on disk. `formerly` is an earlier name, as saved files may have it.

    With `inputs`, it is `f(position, weights, inputs)`, and gets the numbers of the game's inputs that are
    on. `gradient` takes the same arguments and then `slopes, factor`. It adds `factor` times the value's
    slope in each weight to `slopes`.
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
        if bool(inputs) != (function.__code__.co_argcount == 3):
            raise SettingError(f"{kind} must take {_FORMS}")
        if gradient is not None:
            if not len(start):
                raise SettingError(f"{kind} has no weights, so it can have no gradient: give weights= too")
            function = _carrying(function, gradient, kind)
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
