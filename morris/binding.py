"""One estimate for every board: a copy of it calls that board's measures.

What it takes from `morris.measures` is replaced by the board's function or constant of the same name. Its
helpers are copied in the same way, and every other value stays the user's own.
"""

import functools
import warnings
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from morris import measures
from morris.boards import DEFAULT
from morris.geometry import Geometry
from snowball.engine.compiled.dependencies import copy_function, is_library, names_read
from snowball.engine.compiled.kernel import inline
from snowball.engine.evaluators.custom import FunctionEvaluator


def _package(code: Any) -> str:
    return str(code.__name__ if isinstance(code, ModuleType) else code.__module__).partition(".")[0]


def _seems_made_for_the_default_board(value: object) -> bool:
    if isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim):
        is_mills = any(np.array_equal(value, mills) for mills in (DEFAULT.lines, DEFAULT.mills))
        return is_mills or len(value) == DEFAULT.size
    return isinstance(value, int) and value == DEFAULT.size


class _Binder:
    def __init__(self, board: Geometry) -> None:
        self.board, self.copies = board, dict[object, Any]()

    def _doubt(self, reader: FunctionType, what: str) -> None:
        """No copy can mend what was worked out from the default board before the function ran."""
        if self.board.size != DEFAULT.size:
            warnings.warn(
                f"{what} in {reader.__name__} seems made for the 18-point board, and this is "
                f"{self.board.game_name}: read measures.POINTS and measures.LINES inside the function",
                stacklevel=1,
            )

    def value(self, reader: FunctionType, name: str, value: Any) -> Any:
        """What the copy of `reader` gets for a variable."""
        if getattr(value, "__module__", None) == measures.__name__ and value.__name__ in measures.__all__:
            return getattr(measures.measures_on(self.board), value.__name__)
        if _seems_made_for_the_default_board(value):
            self._doubt(reader, name)
        code = value.function if isinstance(value, FunctionEvaluator) else getattr(value, "py_func", value)
        is_code = isinstance(code, FunctionType | ModuleType)
        if not is_code or is_library(code) or _package(code) == "snowball":
            return value
        return self.function(code) if isinstance(code, FunctionType) else self.module(reader, code)

    def module(self, reader: FunctionType, module: ModuleType) -> ModuleType:
        """A stand-in, with the attributes that the function names."""
        if (module, reader) not in self.copies:
            copy = self.copies[module, reader] = ModuleType(module.__name__)
            for name in names_read(reader.__code__)[1]:
                if hasattr(module, name):
                    setattr(copy, name, self.value(reader, name, getattr(module, name)))
        return self.copies[module, reader]

    def function(self, function: FunctionType) -> FunctionType:
        if function in self.copies:
            return self.copies[function]
        if "range" in function.__code__.co_names and DEFAULT.size in function.__code__.co_consts:
            self._doubt(function, f"the number {DEFAULT.size}")
        copy = inline(copy_function(function, functools.partial(self.value, function), self.copies))
        # Numba names its symbols after this.
        copy.__qualname__ = f"{function.__qualname__}_{self.board.game_name.replace('-', '_')}"
        return copy


def bound(function: FunctionType, board: Geometry) -> FunctionType:
    """The function as it is on this board."""
    return _Binder(board).function(function)
