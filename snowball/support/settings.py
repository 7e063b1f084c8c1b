"""The one schema for settings: a parameter's annotation says what it may be, and msgspec checks that."""

import dataclasses
import functools
import inspect
import itertools
import numbers
import re
import tomllib
from collections.abc import Callable, Mapping, Set
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta
from msgspec import inspect as schema

from snowball.errors import FileError, SettingError, brief, unknown
from snowball.support import limits
from snowball.support.files.text import as_typed, read_text
from snowball.support.importing import is_ours

T = TypeVar("T")
BACKSLASH_HINT = "write a path with / or in single quotes"
_ANY_KEY = "**"
_PLAIN_TYPES: dict[Any, type] = {bool: bool, numbers.Integral: int, numbers.Real: float, str: str}


def between(low: float, high: float) -> Meta:
    return Meta(ge=low, le=high)


# TOML reads the \b of "runs\best" as a backspace.
Text = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]*\Z", description="text with no control character")]
Names = Annotated[
    Text | Annotated[tuple[Text, ...], Meta(min_length=1)], Meta(description="a name, or a list of names")
]
Chance = Annotated[float, between(0, 1)]
Depth = Annotated[int, between(1, limits.MAX_DEPTH)]
GameCount = Annotated[int, between(1, limits.MAX_GAMES)]
Generations = Annotated[int, between(1, limits.MAX_GENERATIONS)]
Individuals = Annotated[int, between(1, limits.MAX_POPULATION)]
StepSize = Annotated[float, between(1e-6, 100)]


def _in_words(kind: schema.Type) -> str:
    match kind:
        case schema.Metadata(extra_json_schema={"description": description}):
            return description
        case schema.IntType():
            return "a whole number" if kind.ge is None else f"a whole number from {kind.ge} to {kind.le}"
        case schema.FloatType():
            return "a number" if kind.ge is None else f"a number from {kind.ge:g} to {kind.le:g}"
        case schema.UnionType():
            return _in_words(kind.types[0])
    words = {schema.BoolType: "true or false", schema.StrType: "text", schema.DictType: "a table"}
    return words.get(type(kind), "of another type")


def plain(value: Any) -> Any:
    """In Python's own types, which are all that msgspec takes."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Set):
        raise TypeError("a set has no order")
    for family, kind in _PLAIN_TYPES.items():
        if isinstance(value, family):
            return kind(value)
    return value


def checked(name: str, value: object, annotation: Any) -> Any:
    """The value as its annotation's type, or a `SettingError` that says what it must be."""
    if annotation is Any:
        return value
    try:
        return msgspec.convert(plain(value), annotation)
    except (ValueError, TypeError, RecursionError, msgspec.ValidationError):
        wanted = _in_words(schema.type_info(annotation))
        hint = f": {BACKSLASH_HINT}" if re.search(r"\\(x0|[tnr])", brief(value, 1000)) else ""
        raise SettingError(f"{name} must be {wanted}, not {brief(value)}{hint}") from None


@functools.lru_cache(maxsize=128)
def _annotations(maker: Callable[..., Any]) -> dict[str, Any]:
    """A user's annotations were not written as a schema, so only their parameters' names are checked."""
    is_schema = is_ours(maker.__module__)
    parameters = inspect.signature(maker, eval_str=is_schema).parameters.values()
    names = (_ANY_KEY if each.kind is each.VAR_KEYWORD else each.name for each in parameters)
    return dict(zip(names, (each.annotation if is_schema else Any for each in parameters), strict=True))


def check_fields(instance: Any, prefix: str = "") -> None:
    """For a frozen dataclass that is made by a plain call."""
    for name, annotation in _annotations(instance.__class__).items():
        object.__setattr__(instance, name, checked(prefix + name, getattr(instance, name), annotation))


def read_table(maker: Callable[..., T], section: str, table: object, *given: object, kind: str = "") -> T:
    """Call `maker` with the `given` arguments, and the table's keys as the rest."""
    if not isinstance(table, Mapping):
        raise SettingError(f"{section} must be a table, not {brief(table)}")
    keys = dict(itertools.islice(_annotations(maker).items(), len(given), None))
    for key in table:
        if key not in keys and _ANY_KEY not in keys:
            what = f"key of the {kind} {section}" if kind else f"key in [{section}]"
            raise unknown(what, key, [*keys, "kind"] if kind else keys)
    return maker(
        *given, **{key: checked(f"{section}.{key}", table[key], keys.get(key, Any)) for key in table}
    )


def split_kind(section: str, table: object, default: str) -> tuple[Any, dict[str, Any]]:
    """From a kind's name, or from a table with a `kind` and that kind's settings."""
    if isinstance(table, str):
        return table, {}
    if not isinstance(table, Mapping):
        raise SettingError(f"{section} must be a name or a table, not {brief(table)}")
    options = dict(table)
    return options.pop("kind", default), options


def read_kind(kinds: Mapping[str, Callable[..., T]], section: str, table: object, default: str) -> T:
    kind, options = split_kind(section, table, default)
    if not isinstance(kind, str) or kind not in kinds:
        raise unknown(section, kind, kinds)
    return read_table(kinds[kind], section, options, kind=kind)


def as_table(section: Any) -> dict[str, Any]:
    """A dataclass's settings, without those that are None."""
    values = {field.name: getattr(section, field.name) for field in dataclasses.fields(section)}
    table = {key: plain(value) for key, value in values.items() if value is not None}
    return {"kind": section.kind, **table} if hasattr(section, "kind") else table


def _in_context(problem: str, text: str) -> str:
    """With the line that TOML's message points to."""
    if not (found := re.search(r"at line ([0-9]+)", problem)):
        return problem
    line = text.split("\n")[int(found[1]) - 1].strip()
    return f"{problem} in {brief(line)}" + (f"; {BACKSLASH_HINT}" if "\\" in line else "")


def read_toml(path: Path, limit: int = limits.MAX_TEXT_BYTES) -> dict[str, Any]:
    text = read_text(path, limit)
    for attempt in (text, as_typed(text)):
        try:
            return tomllib.loads(attempt)
        except ValueError as error:
            problem = _in_context(str(error), attempt)
        except RecursionError:
            problem = "it is nested too deeply"
    raise FileError(f"{path} is not valid TOML: {problem}")
