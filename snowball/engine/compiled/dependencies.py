"""A digest of all that goes into a kernel: its code, the functions that it calls, and the values they read.

Numba freezes each global and closure variable into the machine code. Following the same objects finds
them however they were imported or computed.
"""

import contextlib
import dis
import enum
import functools
import sys
import weakref
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.typing.templates import builtin_registry

from snowball.support.digests import digest_of

# What these hold is known by its name, as the cache has a folder for each set of their versions.
_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_PLAIN = (int, float, complex, str, bytes, range, type(None), type(...))
# What each function or module first gave for each name.
_first_read: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()


def is_library(thing: object) -> bool:
    home = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    if not isinstance(home, str):
        home = type(thing).__module__ if not isinstance(thing, FunctionType) else ""
    return home.partition(".")[0] in _LIBRARIES


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.cache
def names_read(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals that the code reads, and all the names that it may read as attributes."""
    variables: set[str] = set()
    for part in _nested(code):
        # An instruction is two bytes. This is many times faster than `dis.get_instructions`.
        steps = zip(part.co_code[::2], part.co_code[1::2], strict=True)
        loaded = (part.co_names[argument >> 1] for operation, argument in steps if operation == _LOAD_GLOBAL)
        variables.update(loaded if len(part.co_names) <= 128 else part.co_names)
    return sorted(variables), sorted({name for part in _nested(code) for name in part.co_names})


def copy_function(
    function: FunctionType, convert: Callable[[str, Any], Any], copies: dict[Any, Any]
) -> FunctionType:
    """A copy that reads `convert(name, value)` for each of its globals, closure variables and defaults.

    It is in `copies` before any is converted, as a helper may lead back to it.
    """
    code, names = function.__code__, dict(function.__globals__)
    cells = tuple(CellType() for _ in code.co_freevars)
    copy = copies[function] = FunctionType(code, names, function.__name__, None, cells)
    copy.__module__, copy.__qualname__ = function.__module__, function.__qualname__
    copy.__defaults__ = tuple(convert("a default", each) for each in function.__defaults__ or ())
    copy.__kwdefaults__ = function.__kwdefaults__
    # A name that is not yet defined stays so, and Numba reports it.
    names |= {name: convert(name, names[name]) for name in names_read(code)[0] if name in names}
    for name, cell, original in zip(code.co_freevars, cells, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            cell.cell_contents = convert(name, original.cell_contents)
    return copy


class _Walk:
    """Describes functions in the order in which it meets them."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.is_exact = True
        self._functions: list[FunctionType] = []
        self._namespaces: list[Any] = []
        self._attributes: set[str] = set()
        self._overloads: dict[int, list[Any]] = {}
        for function, kind in builtin_registry.globals:
            if isinstance(function, FunctionType):
                self._overloads.setdefault(id(function), []).extend(getattr(kind, "templates", ()))

    def _meet(self, thing: Any, met: list[Any]) -> None:
        if thing not in met:
            met.append(thing)
        self.lines.append(str(met.index(thing)))

    def _text(self, value: Any) -> str:
        if isinstance(value, np.ndarray | np.generic):
            return f"{value.dtype}{value.shape}{value.strides}{digest_of(value.tobytes())}"
        if isinstance(value, enum.Enum):
            return f"{value.name}={self._text(value.value)}"
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, tuple | list):
            return f"{getattr(value, '_fields', '')}{[self._text(each) for each in value]}"
        if isinstance(value, set | frozenset):
            return str(sorted(map(self._text, value)))
        if isinstance(value, dict):
            return self._text(list(value.items()))
        if isinstance(value, CodeType):
            shape = value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
            return digest_of(self._text((shape, value.co_argcount, value.co_freevars, value.co_consts)))
        if isinstance(value, Dispatcher):
            fixed = [] if value._can_compile else value.nopython_signatures
            return self._text((value.py_func, value.targetoptions, value.locals, fixed))
        if isinstance(value, _Intrinsic):
            return self._text(value._defn)
        return self._named(value)

    def _named(self, value: Any) -> str:
        if isinstance(value, FunctionType) and not is_library(value):
            self._meet(value, self._functions)
            return value.__qualname__ + self._text(value.__code__)
        if isinstance(value, ModuleType | type):
            if not is_library(value):
                self._meet(value, self._namespaces)
            tables = [dict(getattr(value, name, {})) for name in ("_field_defaults", "__members__")]
            return value.__name__ + self._text((getattr(value, "_fields", ()), tables))
        homes = [base.__module__ for base in type(value).__mro__]
        if any(home.startswith(("numba.core.typ", "llvmlite.ir", "numpy.dtypes")) for home in homes):
            return str(value)
        # Numba's other wrappers, such as `vectorize`, hide a user's code.
        is_function = isinstance(value, FunctionType | BuiltinFunctionType | np.ufunc | type(np.sum))
        if is_function and is_library(value):
            return f"{getattr(value, '__module__', '')}.{value.__name__}"
        self.is_exact = False
        return ""

    def _read(self, owner: Any, name: str, value: object) -> None:
        text = self._text(value)
        self.lines.append(f"{name}={text}")
        # Numba compiles a helper once in a process, so it may still hold a value that has changed since.
        if _first_read.setdefault(owner, {}).setdefault(name, text) != text:
            self.is_exact = False

    def _describe(self, function: FunctionType) -> None:
        variables, attributes = names_read(function.__code__)
        self._attributes.update(attributes)
        self._read(function, "(defaults)", (function.__defaults__, function.__kwdefaults__))
        for name in variables:
            if name in function.__globals__:
                self._read(function, name, function.__globals__[name])
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            try:
                self._read(function, name, cell.cell_contents)
            except ValueError:  # not yet defined, which Numba reports
                self.is_exact = False
        # What is compiled for a function may be another one, registered with `overload`.
        templates = [
            each for each in self._overloads.get(id(function), ()) if hasattr(each, "_overload_func")
        ]
        self.lines += sorted({self._text((each._overload_func, each._jit_options)) for each in templates})

    def follow(self, root: object) -> None:
        self.lines.append(self._text(root))
        described, looked_up = 0, set()
        while True:
            while described < len(self._functions):
                self._describe(self._functions[described])
                described += 1
            # A module can be passed from one function to another, so any attribute may be read from any.
            pairs = [(owner, name) for owner in self._namespaces for name in sorted(self._attributes)]
            if not (pairs := [pair for pair in pairs if pair not in looked_up]):
                return
            looked_up.update(pairs)
            for owner, name in pairs:
                # A class is used in a kernel only to make tuples or name constants.
                if hasattr(owner, name) and not (isinstance(owner, type) and issubclass(owner, tuple)):
                    self._read(owner, name, getattr(owner, name))


def fingerprint(function: Callable[..., Any], *settings: object) -> str | None:
    """None if the function reads something that cannot be told from another, and so must not be cached."""
    walk = _Walk()
    walk.follow((function, settings))
    return digest_of("\n".join(walk.lines)) if walk.is_exact else None
