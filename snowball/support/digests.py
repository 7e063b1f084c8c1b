"""A digest of a user's code: its instructions, the helpers that it calls, and the values that they read.

Comments, docstrings, and the file that the code stands in make no difference. A library is known by its names
alone. The kernels' cache has a stricter digest of its own, which changes with every version of Snowball.
"""

import contextlib
import dis
import enum
import functools
import hashlib
import numbers
import os
import random
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from snowball.support.importing import is_ours

# Libraries whose objects are plain holders of settings.
_HOLDERS = ("deap", "types", "argparse", "functools")
# For each digest that code has come to by running, the one that it began with.
_began_as: dict[str, str] = {}


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@functools.cache
def _instructions(code: CodeType) -> tuple[str, list[str]]:
    """The code as text, and every name in it, with those of the functions inside it."""
    lines, names = [repr(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])], set(code.co_names)
    for step in dis.get_instructions(code):
        argument = step.argval
        if isinstance(argument, CodeType):
            argument, inner_names = _instructions(argument)
            names.update(inner_names)
        lines.append(
            f"{step.opname} {sorted(map(repr, argument)) if isinstance(argument, Set) else argument!r}"
        )
    return "\n".join(lines), sorted(names)


def _package(thing: Any) -> str:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(module or type(thing).__module__).partition(".")[0]


class _Walk:
    """Describes things in the order in which it meets them, so that no name of a file or address shows."""

    def __init__(self, root: Any) -> None:
        # The user's own package may be installed as a library is.
        self._own = {_package(getattr(root, "func", root))} - {"deap", "numpy", "numba"}
        self._met: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._names: set[str] = set()
        self.lines = [self._text(root)]
        described, looked_up = 0, set()
        while True:
            while described < len(self._met):
                self.lines.append(self._text(self._parts(self._met[described])))
                described += 1
            # A module can be passed from one function to another, so any name may be read from any.
            modules = [each for each in self._met if isinstance(each, ModuleType)]
            reads = [(each, name) for each in modules for name in sorted(self._names & vars(each).keys())]
            if not (reads := [read for read in reads if read not in looked_up]):
                break
            looked_up.update(reads)
            self.lines += [self._text((name, vars(module)[name])) for module, name in reads]

    def _is_users(self, thing: Any) -> bool:
        package = _package(thing)
        if package in sys.stdlib_module_names or is_ours(package):
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package in self._own | {"__main__"} or not {"site-packages", "dist-packages"} & {
            *file.split(os.sep)
        }

    def _later(self, thing: Any) -> str:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self._met)
            self._met.append(thing)
        return f"#{self._numbers[id(thing)]}"

    def _text(self, value: Any) -> str:
        if isinstance(value, np.ndarray | np.generic):
            contents = self._text(value.tolist()) if value.dtype.hasobject else _hash(value.tobytes())
            return f"{value.dtype}{value.shape}{contents}"
        if isinstance(value, numbers.Number | str | bytes | range | enum.Enum | os.PathLike | None):
            return repr(value)
        if isinstance(value, tuple):
            return f"({', '.join(map(self._text, value))})"
        if isinstance(value, Set):
            return str(sorted(map(self._text, value)))
        if isinstance(value, np.random.Generator):
            return self._text(value.bit_generator.state)
        if isinstance(value, np.random.RandomState | random.Random):
            return self._text(value.getstate() if isinstance(value, random.Random) else value.get_state())
        # Numba's wrappers, Snowball's kernels and evaluators, and the standard decorators hold a function.
        if not (isinstance(value, ModuleType | type) or self._is_users(type(value))):
            for name in ("py_func", "function", "__wrapped__", "fget", "func"):
                inner = getattr(value, name, None) if not isinstance(value, functools.partial) else None
                if callable(inner) and not (isinstance(value, FunctionType) and self._is_users(value)):
                    return self._text(inner)
        if isinstance(value, FunctionType | ModuleType | type):
            return self._later(value) if self._is_users(value) else value.__name__
        if isinstance(value, MethodType):
            return self._later(value) if self._is_users(value.__func__) else value.__name__
        if isinstance(value, list | dict) or self._is_users(type(value)) or _package(type(value)) in _HOLDERS:
            return self._later(value)
        return str(getattr(value, "__name__", type(value).__name__))

    def _parts(self, thing: Any) -> tuple[Any, ...]:
        if isinstance(thing, FunctionType):
            return self._function_parts(thing)
        if isinstance(thing, ModuleType):
            return ()
        if isinstance(thing, MethodType):
            return thing.__func__, thing.__self__
        if isinstance(thing, functools.partial):
            return thing.func, thing.args, tuple(sorted(thing.keywords.items()))
        if isinstance(thing, type):
            members = vars(thing).items()
            return thing.__bases__, *((k, v) for k, v in members if callable(v) or not k.startswith("__"))
        items = thing.items() if isinstance(thing, Mapping) else thing if isinstance(thing, list) else ()
        return type(thing), tuple(items), *getattr(thing, "__dict__", {}).items()

    def _function_parts(self, function: FunctionType) -> tuple[Any, ...]:
        text, names = _instructions(function.__code__)
        self._names.update(names)
        # A name may be an attribute's and not a global's, which the instructions tell.
        read = [name for name in names if f"LOAD_GLOBAL {name!r}" in text and name in function.__globals__]
        parts = [
            text,
            function.__defaults__,
            function.__kwdefaults__,
            *(function.__globals__[n] for n in read),
        ]
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # not yet defined
                parts.append(cell.cell_contents)
        return tuple(parts)


def describe(thing: object) -> str:
    """All that goes into the digest. It names each function of a library that the code may call."""
    return "\n".join(_Walk(thing).lines)


def code_digest(thing: object) -> str:
    digest = _hash(describe(thing).encode(errors="backslashreplace"))
    return _began_as.get(digest, digest)


@contextlib.contextmanager
def running(things: Iterable[object]) -> Iterator[None]:
    """What code changes as it runs, such as a list that it notes figures in, is no edit to it."""
    before = [(thing, code_digest(thing)) for thing in things]
    try:
        yield
    finally:
        for thing, began in before:
            if (ended := code_digest(thing)) != began:
                _began_as[ended] = began
