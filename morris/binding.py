"""One estimate for every board: a copy of it calls that board's measures.

What it takes from `morris.measures` is replaced by the board's function or constant of the same name. Its
helpers are copied in the same way, and every other value stays the user's own.
"""

import dis
import functools
import itertools
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from morris import measures
from morris.boards import DEFAULT
from morris.geometry import Geometry
from snowball.engine.compiled.dependencies import copy_function, is_library, names_read
from snowball.engine.compiled.kernel import inline
from snowball.engine.evaluators.custom import FunctionEvaluator
from snowball.errors import SettingError


def _package(code: Any) -> str:
    return str(code.__name__ if isinstance(code, ModuleType) else code.__module__).partition(".")[0]


def _loaded_before(code: CodeType, name: str) -> set[str]:
    """What comes just before each use of a variable or a number: `len`, for `len(name)`."""
    steps = itertools.pairwise(str(step.argval) for step in dis.get_instructions(code) if step.argrepr)
    inner = (_loaded_before(each, name) for each in code.co_consts if isinstance(each, CodeType))
    return {before for before, loaded in steps if loaded == name}.union(*inner)


def _misfits(code: CodeType, name: str, value: object, board: Geometry) -> bool:
    """Whether the code reads a table of the default board's points or lines, or counts through its points."""
    has_other_size = board.size != DEFAULT.size
    if isinstance(value, tuple | list | range) or (isinstance(value, np.ndarray) and value.ndim):
        is_lines = any(np.array_equal(value, each) for each in (DEFAULT.lines, DEFAULT.mills))
        has_other_lines = not np.array_equal(board.lines, DEFAULT.lines)
        is_wrong = (is_lines and has_other_lines) or (len(value) == DEFAULT.size and has_other_size)
        return is_wrong and _loaded_before(code, name) != {"len"}
    is_wrong = isinstance(value, int) and value == DEFAULT.size and has_other_size
    # As in range(18), range(0, 18) and range(sizes.POINTS). A weight of 18 is the user's own affair.
    before = _loaded_before(code, name) if is_wrong and "range" in code.co_names else set()
    return bool(before & {"range", "0"}) or any("range" in _loaded_before(code, each) for each in before)


class _Binder:
    def __init__(self, board: Geometry) -> None:
        self.board, self.copies = board, dict[object, Any]()

    def _check(self, reader: FunctionType, name: str, value: object) -> None:
        """No copy can mend what was worked out from the default board before the function ran."""
        if _misfits(reader.__code__, name, value, self.board):
            raise SettingError(
                f"{name} in {reader.__name__} is made for the 18-point board, and this is "
                f"{self.board.game_name}: read measures.POINTS and measures.LINES inside the function"
            )

    def value(self, reader: FunctionType, name: str, value: Any) -> Any:
        """What the copy of `reader` gets for a variable."""
        if getattr(value, "__module__", None) == measures.__name__ and value.__name__ in measures.__all__:
            return getattr(measures.measures_on(self.board), value.__name__)
        self._check(reader, name, value)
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
        self._check(function, str(DEFAULT.size), DEFAULT.size)
        copy = inline(copy_function(function, functools.partial(self.value, function), self.copies))
        # Numba names its symbols after this.
        copy.__qualname__ = f"{function.__qualname__}_{self.board.game_name.replace('-', '_')}"
        return copy


def bound(function: FunctionType, board: Geometry) -> FunctionType:
    """The function as it is on this board."""
    return _Binder(board).function(function)
