"""A recipe's tables as frozen dataclasses, checked against the bounds that their fields declare."""

import dataclasses
import numbers
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from snowball.errors import SettingError, brief, unknown, whole_number

T = TypeVar("T")
BACKSLASH_HINT = "write a path with / or in single quotes"


def setting(default: Any, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"bounds": (low, high)})


def checked_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise SettingError(f"{name} must be text, not {brief(value)}")
    # TOML reads the \b of "runs\best" as a backspace.
    if re.search(r"[\x00-\x1f]", value):
        raise SettingError(f"{name} has a control character in {brief(value)}: {BACKSLASH_HINT}")
    return value


def _checked(name: str, value: Any, field: dataclasses.Field[Any]) -> Any:
    if isinstance(field.default, str):
        return checked_text(name, value)
    if isinstance(field.default, bool):
        if not isinstance(value, bool):
            raise SettingError(f"{name} must be true or false, not {brief(value)}")
        return value
    if isinstance(field.default, tuple):
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not items or not all(isinstance(i, str) for i in items):
            raise SettingError(f"{name} must be a list of names, not {brief(value)}")
        return tuple(checked_text(name, item) for item in items)
    low, high = field.metadata["bounds"]
    if isinstance(field.default, int):
        return whole_number(name, value, low, high)
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= value <= high:
        raise SettingError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")
    return float(value)


def read_table(cls: type[T], section: str, table: object) -> T:
    if not isinstance(table, Mapping):
        raise SettingError(f"{section} must be a table, not {brief(table)}")
    fields = {field.name: field for field in dataclasses.fields(cls)}  # type: ignore[arg-type]
    kind = getattr(cls, "kind", None)
    for key in table:
        if key not in fields:
            what = f"key of the {kind} {section}" if kind else f"key in [{section}]"
            raise unknown(what, key, [*fields, "kind"] if kind else fields)
    return cls(**{key: _checked(f"{section}.{key}", value, fields[key]) for key, value in table.items()})


def read_kind(kinds: Mapping[str, type[T]], section: str, table: object, default: str) -> T:
    """From a kind's name, or from a table with a `kind` and that kind's settings."""
    if isinstance(table, str):
        table = {"kind": table}
    if not isinstance(table, Mapping):
        raise SettingError(f"{section} must be a name or a table, not {brief(table)}")
    options = dict(table)
    kind = options.pop("kind", default)
    if not isinstance(kind, str) or kind not in kinds:
        raise unknown(section, kind, kinds)
    return read_table(kinds[kind], section, options)


def as_table(section: Any) -> dict[str, Any]:
    values = {key: list(v) if isinstance(v, tuple) else v for key, v in dataclasses.asdict(section).items()}
    return {"kind": section.kind, **values} if hasattr(section, "kind") else values
