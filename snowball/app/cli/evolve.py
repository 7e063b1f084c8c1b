"""Evolve a player from a recipe, or go on with a run."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shlex
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snowball.app.cli.options import RECIPE_HELP, add_json, add_venue, print_json, values_of
from snowball.errors import SettingError, brief
from snowball.support.console import resumes_with
from snowball.support.files.text import as_typed

if TYPE_CHECKING:
    from snowball.players.runs.reader import Run


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("recipe", nargs="?", metavar="RECIPE", help=RECIPE_HELP)
    add("--out", metavar="DIR", help="a new or empty folder (default: a new one under generations/)")
    add("--generations", type=int, metavar="N", help="the total, also when resuming (default: the recipe's)")
    add("--seed", type=int, metavar="S", help="default: the recipe's, or 1")
    add(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting: strategy.sigma=0.1"
    )
    add("--from", dest="start_from", metavar="PLAYER", help="start from a saved player or population file")
    add("--resume", metavar="DIR", help="go on with this run from its checkpoint")
    add_venue(parser)
    add_json(parser)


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


def offer_resuming(command: str, options: Namespace, path: Path) -> None:
    cluster = f" --scheduler {shlex.quote(options.scheduler)}" if options.scheduler else ""
    resumes_with(f"snowball {command}{import_flags(options)}{cluster} --resume {shlex.quote(str(path))}")


def _announce(options: Namespace, run: Run) -> None:
    offer_resuming("evolve", options, run.path)
    recipe = run.recipe
    print(f"Evolving {recipe['name']} with seed {recipe['seed']} in {run.path}", file=sys.stderr, flush=True)


def _print_summary(summary: dict[str, Any], imports: str) -> None:
    (low, high), folder = summary["interval"], summary["run"]
    # A bare name may also be a built-in player's.
    folder = shlex.quote(folder if os.path.dirname(folder) else os.path.join(os.curdir, folder))
    print(
        f"Reached generation {summary['generations']:,}: {summary['training_games']:,} games in "
        f"{summary['seconds']:.0f} s\n"
        f"Score against {summary['against']} at depth {summary['depth']}: {summary['score']:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}, {summary['games']} games)"
    )
    for caveat in summary["caveats"]:
        print(f"Note: {caveat}")
    print(f"Learning curve: {summary['learning_curve']}")
    against = shlex.quote(summary["against"])
    print(f"Next: snowball match {folder} {against} --depth {summary['depth'] + 2}{imports}")


def run(options: Namespace) -> None:
    from snowball.evolution.loop import evolve
    from snowball.evolution.recipe import Recipe
    from snowball.evolution.summary import summarise

    recipe = options.recipe
    if options.set:
        recipe = Recipe.load(recipe or "quick").replace(parse_settings(options.set))
    given = values_of(options, "out", "generations", "seed", "threads", "scheduler", "start_from", "resume")
    summary = summarise(evolve(recipe, on_start=functools.partial(_announce, options), **given))
    if options.json:
        print_json(summary)
    else:
        _print_summary(summary, import_flags(options))
