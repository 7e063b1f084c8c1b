"""A digest of a user's code: its instructions, the helpers that it calls, and the values that they read.

Comments, docstrings, and the file that the code stands in make no difference. A library is known by its names
alone. The kernels' cache has a stricter digest of its own, which changes with every version of Snowball.
"""

import contextlib
import dataclasses
import dis
import enum
import functools
import hashlib
import importlib.util
import numbers
import os
import random
import sys
from collections.abc import Iterator, Mapping, Set
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from snowball.support.importing import is_ours

# Libraries whose objects are values. Any other object, such as a logger or a plot, counts only by its type.
_OF_VALUES = {
    "argparse",
    "builtins",
    "collections",
    "deap",
    "functools",
    "itertools",
    "numpy",
    "operator",
    "pandas",
    "scipy",
    "types",
}
# Where Numba's wrappers, Snowball's kernels and evaluators, and the standard decorators hold a function.
_WRAPPED = ("py_func", "function", "__wrapped__", "pyfunc", "fget", "func")
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
# A run seeds these itself.
_GLOBAL_GENERATORS = (np.random.random.__self__, random.random.__self__)  # type: ignore[attr-defined]
_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")


def digest_of(text: str | bytes) -> str:
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:16]


class _Code(NamedTuple):
    """What a function does, with the functions inside it."""

    text: str
    reads: frozenset[str]  # its globals and closure, less any list that it only adds to
    attributes: frozenset[str]
    imports: frozenset[str]


@functools.cache
def _read(code: CodeType) -> _Code:
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("NOP", "EXTENDED_ARG")]
    lines, attributes = [repr(code.co_varnames[: code.co_argcount])], set(code.co_names)
    reads: set[str] = set()
    imports: set[str] = set()
    for step, following in zip(steps, [*steps[1:], steps[0]], strict=True):
        argument = step.argval
        if isinstance(argument, CodeType):
            argument, *inner = _read(argument)
            for found, more in zip((reads, attributes, imports), inner, strict=True):
                found.update(more)
        elif isinstance(argument, Set):
            argument = sorted(map(repr, argument))
        elif step.opcode in dis.hasjrel:
            argument = sum(other.offset < argument for other in steps)
        elif step.opcode in dis.haslocal:
            argument = step.arg
        elif step.opname in _LOADS and following.argval != "append" and not argument.startswith("__"):
            reads.add(argument)
        elif step.opname == "IMPORT_NAME":
            imports.add(argument)
        lines.append(f"{step.opname} {argument!r}")
    return _Code("\n".join(lines), frozenset(reads), frozenset(attributes), frozenset(imports))


def _package(thing: Any) -> str:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(module or type(thing).__module__).partition(".")[0].removeprefix("_")


def _state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state()


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state)


def _is_installed(file: str | None) -> bool:
    return bool({"site-packages", "dist-packages"} & set((file or "").split(os.sep)))


class _Walk:
    """Describes things in the order in which it meets them, so that no name of a file or address shows."""

    def __init__(self, root: Any) -> None:
        # The user's own package may be installed as a library is.
        self._own = {_package(getattr(root, "func", root))} - _OF_VALUES - {"numba"}
        self.met: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._attributes: set[str] = set()
        self.lines = [self._text(root)]
        described, looked_up = 0, set()
        while True:
            while described < len(self.met):
                self.lines.append(self._text(self._parts(self.met[described])))
                described += 1
            # A module can be passed from one function to another, so any name may be read from any.
            modules = [each for each in self.met if isinstance(each, ModuleType)]
            reads = [
                (each, name) for each in modules for name in sorted(self._attributes & vars(each).keys())
            ]
            if not (
                reads := [read for read in reads if read not in looked_up and not read[1].startswith("__")]
            ):
                break
            looked_up.update(reads)
            self.lines += [self._text((name, vars(module)[name])) for module, name in reads]

    def _is_users(self, thing: Any) -> bool:
        package = _package(thing)
        if package in sys.stdlib_module_names or is_ours(package):
            return False
        return package in self._own or not _is_installed(getattr(sys.modules.get(package), "__file__", None))

    def _later(self, thing: Any) -> str:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self.met)
            self.met.append(thing)
        return f"#{self._numbers[id(thing)]}"

    def _text(self, value: Any) -> str:
        if isinstance(value, np.ndarray | np.generic):
            contents = self._text(value.tolist()) if value.dtype.hasobject else digest_of(value.tobytes())
            return f"{value.dtype}{value.shape}{contents}"
        if isinstance(value, numbers.Number | str | bytes | range | enum.Enum | os.PathLike | None):
            return repr(value)
        if isinstance(value, tuple):
            return f"{self._text(type(value))}({', '.join(map(self._text, value))})"
        if isinstance(value, Set):
            return str(sorted(map(self._text, value)))
        if any(value is generator for generator in _GLOBAL_GENERATORS):
            return "the global generator"
        if isinstance(value, ModuleType | type):
            return self._later(value) if self._is_users(value) else value.__name__
        if self._is_users(value if isinstance(value, FunctionType) else type(value)):
            return self._later(value)
        for name in () if isinstance(value, functools.partial | MethodType) else _WRAPPED:
            if callable(inner := getattr(value, name, None)):
                return self._text(inner)
        if isinstance(value, MethodType | BuiltinMethodType):
            return self._text((getattr(value, "__func__", value.__name__), value.__self__))
        is_value = _package(type(value)) in _OF_VALUES or (
            dataclasses.is_dataclass(value) and not callable(value)
        )
        if isinstance(value, (Mapping, *_GENERATORS)) or (is_value and not isinstance(value, FunctionType)):
            return self._later(value)
        # One of Snowball's players counts by its weights.
        weights = self._text(getattr(value, "weights", None)) if is_ours(_package(type(value))) else ""
        return str(getattr(value, "__name__", type(value).__name__)) + weights

    def _parts(self, thing: Any) -> tuple[Any, ...]:
        if isinstance(thing, FunctionType):
            return self._function_parts(thing)
        if isinstance(thing, ModuleType):
            return ()
        if isinstance(thing, _GENERATORS):
            return (_state_of(thing),)
        if isinstance(thing, functools.partial):
            return thing.func, thing.args, tuple(sorted(thing.keywords.items()))
        if isinstance(thing, type):
            members = vars(thing).items()
            return thing.__bases__, *((k, v) for k, v in members if callable(v) or not k.startswith("__"))
        if isinstance(thing, Mapping | list):
            items = thing.items() if isinstance(thing, Mapping) else thing
            return type(thing), tuple(items), *getattr(thing, "__dict__", {}).items()
        try:
            # What `copy` would take from it. Nothing is pickled or loaded.
            parts = thing.__reduce_ex__(2)
        except TypeError:
            parts = (getattr(thing, "__dict__", None),)
        return type(thing), *(tuple(part) if isinstance(part, Iterator) else part for part in parts)

    def _function_parts(self, function: FunctionType) -> tuple[Any, ...]:
        code, values = _read(function.__code__), dict(function.__globals__)
        self._attributes.update(code.attributes)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not yet defined
                values[name] = cell.cell_contents
        read = [values[name] for name in sorted(code.reads & values.keys())]
        for name in sorted(code.imports - sys.stdlib_module_names):
            with contextlib.suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(name.partition(".")[0])
                if spec and not _is_installed(spec.origin):
                    read.append(importlib.import_module(name))
        return code.text, function.__defaults__, function.__kwdefaults__, *vars(function).items(), *read


def describe(thing: object) -> str:
    """All that goes into the digest. It names each function of a library that the code may call."""
    return "\n".join(_Walk(thing).lines)


def code_digest(thing: object) -> str:
    return digest_of(describe(thing).encode(errors="backslashreplace"))


@contextlib.contextmanager
def generators_restored(code: object) -> Iterator[None]:
    """Put back any random generator of the code's own afterwards, so that each run of it starts alike."""
    states = [(each, _state_of(each)) for each in _Walk(code).met if isinstance(each, _GENERATORS)]
    try:
        yield
    finally:
        for generator, state in states:
            _set_state(generator, state)
