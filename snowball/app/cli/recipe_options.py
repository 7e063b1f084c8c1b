"""What `evolve` and `study` share: recipes, settings, budgets, and the user's own code in them."""

from __future__ import annotations

import contextlib
import re
import shlex
import tomllib
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import snowball
from snowball.errors import SettingError, brief
from snowball.support.files.text import as_typed
from snowball.support.importing import TAKES_CODE, import_reference, is_reference


def add_length(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--game", metavar="NAME", help="the game to train for (default: the recipe's, or checkers)")
    add(
        "--generations",
        type=int,
        metavar="N",
        help="a run's total, also when resuming (default: the recipe's)",
    )
    add("--games", type=int, metavar="N", help="a budget for a run's training games, in place of generations")
    add(
        "--cpu-seconds",
        type=float,
        metavar="S",
        help="a budget for a run's training time, added over all cores",
    )
    add(
        "--callback",
        action="append",
        default=[],
        metavar="MODULE:NAME",
        help="your own function of each generation",
    )
    add("--accept-changes", action="store_true", help="resume even though your own code has changed")


def _import(reference: str, options: Namespace) -> object:
    """What is typed on the command line may run code. The command that resumes must import it too."""
    found = import_reference(reference)
    options.imports = list(dict.fromkeys([*options.imports, reference.rpartition(":")[0]]))
    return found


def import_any_code(key: str, value: object, options: Namespace) -> None:
    if isinstance(value, dict):
        for name, each in value.items():
            import_any_code(f"{key}.{name}", each, options)
    elif isinstance(value, str) and TAKES_CODE.fullmatch(key):
        reference = re.sub(r"(:\w+)\.(select|mate|mutate)$", r"\1", value)  # a toolbox's operator
        if is_reference(reference):
            _import(reference, options)


def callbacks_of(options: Namespace) -> list[Any]:
    return [import_reference(reference) for reference in options.callback]


def recipe_of(name: str | snowball.Recipe | None, options: Namespace) -> snowball.Recipe:
    """A recipe, or its built-in name, file or MODULE:NAME, with the changes of `--set`."""
    settings = parse_settings(options.set)
    if options.game and settings.setdefault("game", options.game) != options.game:
        raise SettingError("--game and --set game name different games")
    for key, value in settings.items():
        import_any_code(key, value, options)
    spec: Any = _import(name, options) if isinstance(name, str) and is_reference(name) else name
    return snowball.Recipe.load(spec or {"base": "quick"}).replace(settings)


def _toml(text: str) -> Any:
    return tomllib.loads(f"value = {text}")["value"]


def parse_value(text: str) -> Any:
    """A value is read as TOML, or as a number, list or truth value in another spelling, or else as text."""
    typed = as_typed(text).strip()
    for read, spelling in ((_toml, text), (_toml, typed), (int, typed), (float, typed)):
        with contextlib.suppress(ValueError, RecursionError):
            return read(spelling)
    if re.fullmatch(r"[0-9]{1,9}( *, *[0-9]{1,9})+", typed):
        return [int(part) for part in typed.split(",")]
    return {"true": True, "false": False}.get(typed.lower(), text.strip())


def split_assignment(assignment: str, usage: str) -> tuple[str, str]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise SettingError(f"{usage}, not {brief(assignment)}")
    return key.strip(), value


def parse_settings(assignments: list[str]) -> dict[str, Any]:
    pairs = (split_assignment(assignment, "--set takes KEY=VALUE") for assignment in assignments)
    return {key: parse_value(value) for key, value in pairs}


def import_flags(options: Namespace) -> str:
    """A suggested command needs the same code of the user's as this one."""
    return "".join(f" --import {shlex.quote(module)}" for module in options.imports)


def resume_command(command: str, options: Namespace, path: Path) -> str:
    cluster = f" --scheduler {shlex.quote(options.scheduler)}" if options.scheduler else ""
    callbacks = "".join(f" --callback {shlex.quote(reference)}" for reference in options.callback)
    return f"snowball {command}{import_flags(options)}{callbacks}{cluster} --resume {shlex.quote(str(path))}"
