"""A user's strategy, operator or fitness function in a recipe. A run stores its name, and never its code."""

import functools
import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deap.base import Toolbox

from snowball.errors import SettingError, brief, unknown
from snowball.support.importing import imported_by_user


def _module_name(module: str) -> str:
    """A script is known by its file, as `--import` will find it."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).stem if module == "__main__" and file else module


def _reference(thing: object) -> str:
    named: Any = thing
    if "<" not in getattr(thing, "__qualname__", "<"):
        return f"{_module_name(named.__module__)}:{named.__qualname__}"
    for module, contents in list(sys.modules.items()):
        for name, value in list(getattr(contents, "__dict__", {}).items()):
            if value is thing and not name.startswith("_"):
                return f"{_module_name(module)}:{name}"
    named = thing if hasattr(thing, "__name__") else type(thing)
    return f"{_module_name(named.__module__)}:{named.__name__}"


def _call(operator: functools.partial[Any]) -> str:
    def shown(value: object) -> str:
        # Anything else may print its address, which changes from process to process.
        return repr(value) if isinstance(value, int | float | str | None) else "..."

    arguments = [*map(shown, operator.args), *(f"{key}={shown(v)}" for key, v in operator.keywords.items())]
    return f"{getattr(operator.func, '__name__', type(operator.func).__name__)}({', '.join(arguments)})"


@dataclass(frozen=True)
class OwnCode:
    """`reference` is `module:name`. Its `str` is what a run stores."""

    thing: Any
    reference: str

    @classmethod
    def of(cls, setting: str, given: object) -> "OwnCode":
        """From the thing itself, or from its name in a module that the user has imported."""
        if isinstance(given, OwnCode):
            return given
        if not isinstance(given, str):
            return cls(given, _reference(given))
        module, colon, path = given.partition(" = ")[0].rpartition(":")
        if not colon:
            raise SettingError(f"{setting} is your own code or its MODULE:NAME, not {brief(given)}")
        if (found := imported_by_user(module)) is None:
            raise SettingError(
                f"{setting} is {brief(given)}, and a file runs no code: add --import {module}, "
                "or in Python give a recipe that holds the object itself"
            )
        name, _, operator = path.partition(".")
        if name not in vars(found):
            raise unknown(f"name in {module}", name, [key for key in vars(found) if not key.startswith("_")])
        code = cls(vars(found)[name], f"{found.__name__}:{name}")
        return code.operator(operator) if operator else code

    def operator(self, name: str) -> "OwnCode":
        if not isinstance(self.thing, Toolbox) or name not in vars(self.thing):
            raise SettingError(f"{self.reference} is not a DEAP toolbox with {brief(name)} registered")
        return OwnCode(vars(self.thing)[name], f"{self.reference}.{name}")

    def __str__(self) -> str:
        is_partial = isinstance(self.thing, functools.partial)
        return f"{self.reference} = {_call(self.thing)}" if is_partial else self.reference


def check_arguments(what: str, function: Any, arguments: tuple[str, ...]) -> None:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:  # some compiled functions have no signature
        return
    try:
        signature.bind(*arguments)
    except TypeError as error:
        raise SettingError(f"{what} is called with only ({', '.join(arguments)}): {error}") from None


def own_function(
    setting: str, given: object, arguments: tuple[str, ...], optional: str = ""
) -> OwnCode | None:
    """It gets the `optional` argument too if it has a parameter of that name."""
    if given is None:
        return None
    code = OwnCode.of(setting, given)
    if isinstance(code.thing, type) or not callable(code.thing):
        raise SettingError(f"{setting} must be a function, not {brief(code.thing)}")
    if optional and optional in inspect.signature(code.thing).parameters:
        arguments += (optional,)
    check_arguments(f"{setting}, {code},", code.thing, arguments)
    return code
