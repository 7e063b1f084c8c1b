"""Evolve a player from a recipe, or go on with a run."""

from __future__ import annotations

import functools
import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import snowball
from snowball.app.cli.options import RECIPE_HELP, add_executor, add_json, print_json, values_of
from snowball.app.cli.recipe_options import add_length, callbacks_of, import_flags, recipe_of, resume_command
from snowball.errors import SettingError
from snowball.support.console import resumes_with
from snowball.support.limits import DEFAULT_GAMES


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("recipe", nargs="?", metavar="RECIPE", help=RECIPE_HELP)
    add("--out", metavar="DIR", help="a new or empty folder (default: a new one under generations/)")
    add_length(parser)
    add("--seed", type=int, metavar="S", help="default: the recipe's, or 1")
    add(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting: strategy.sigma=0.1"
    )
    add("--from", dest="start_from", metavar="PLAYER", help="start from a saved player or population file")
    add("--resume", metavar="DIR", help="go on with this run from its checkpoint")
    add_executor(parser)
    add_json(parser)


def _announce(options: Namespace, run: snowball.Run) -> None:
    resumes_with(resume_command("evolve", options, run.path))
    recipe = run.recipe
    print(f"Evolving {recipe['name']} with seed {recipe['seed']} in {run.path}", file=sys.stderr, flush=True)


def _as_player(run: snowball.Run) -> str:
    """A bare name may also be a built-in player's."""
    return str(run.path) if os.path.dirname(run.path) else os.path.join(os.curdir, run.path)


def _last_match(run: snowball.Run, summary: dict[str, Any]) -> str:
    """The command that plays the run's last match again."""
    from snowball.players.runs.display import special_terms
    from snowball.players.runs.folder import Folder, named_yardsticks
    from snowball.players.specs import load_player, parse_spec

    game, field = run.best().game, []
    for file, against in named_yardsticks(run.recipe).items():
        spec = parse_spec(against, game)
        assert spec
        # A file or a run may since have changed, and a stored budget need not be the one that was used.
        if spec.kind != "built-in" or load_player(spec.name, game=game).stored_budget:
            against = str(Folder(run.path).inputs / file) + against.removeprefix(spec.name)
        field.append(against)
    terms = {key: value for key, value in special_terms(summary).items() if key != "nodes"}
    if summary["games"] != DEFAULT_GAMES or "book" in terms or len(field) > 1:
        terms["games"] = summary["games"]
    flags = [word for key, value in terms.items() for word in (f"--{key.replace('_', '-')}", str(value))]
    command = ["match"] if len(field) == 1 else ["tournament", "--gauntlet"]
    return shlex.join(["snowball", *command, _as_player(run), *field, *flags])


def _print_summary(run: snowball.Run, summary: dict[str, Any], options: Namespace) -> None:
    from snowball.engine.cluster.executor import Executor
    from snowball.engine.compiled.threads import thread_count
    from snowball.evolution.summary import in_words
    from snowball.players.runs.display import describe_field, describe_terms

    (low, high), each = summary["interval"], " against each" * isinstance(summary["against"], list)
    print(
        f"{'A callback stopped it at' if 'stopped' in summary else 'Reached'} "
        f"generation {summary['generations']:,}: {summary['training_games']:,} games in "
        f"{summary['seconds']:.0f} s\n"
        f"Score against {describe_field(summary['against'])} at {describe_terms(summary)}: "
        f"{summary['score']:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}, {summary['games']} games{each})"
    )
    for caveat in summary["caveats"]:
        print(f"Note: {caveat}")
    if "search" in summary:
        print(f"{'setting':20}{'start':>8}{'now':>8}")
        for name, (start, now) in summary["search"].items():
            print(f"{name:20}{start:8.3g}{now:8.3g}")
    if "formula" in summary:
        print(f"Formula: {summary['formula']}")
    folder, imports = shlex.quote(_as_player(run)), import_flags(options)
    print(
        f"{in_words(run, Executor(thread_count(options.threads)))}\n"
        f"Learning curve: {summary['learning_curve']}\n"
        f"Play it: snowball play {folder}{imports}\n"
        f"Go on: {resume_command('evolve', options, run.path)} --generations {2 * summary['generations']}\n"
        f"Next: {_last_match(run, summary)}{imports}"
    )


def run(options: Namespace) -> None:
    from snowball.evolution.summary import summarise

    if options.resume and (options.set or (options.game and not options.recipe)):
        raise SettingError("a resumed run keeps its settings: give only --generations or a budget")
    recipe = recipe_of(options.recipe, options) if options.recipe or options.set or options.game else None
    given = values_of(options, "out", "seed", "threads", "scheduler", "start_from", "resume")
    given |= values_of(options, "generations", "games", "cpu_seconds", "accept_changes")
    announce = functools.partial(_announce, options)
    finished = snowball.evolve(recipe, callback=callbacks_of(options), on_start=announce, **given)
    summary = summarise(finished)
    if options.json:
        print_json(summary)
    else:
        _print_summary(finished, summary, options)
