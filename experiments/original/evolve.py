"""Evolve players into a new run, from nothing or from a saved player or run."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import snowball
from snowball.app.cli import evolve
from snowball.players.player import architecture
from snowball.support.console import Parser, run_command


def recipe_for(saved: str) -> snowball.Recipe:
    """The recipe of the run that a player comes from, or else the quick one with the player's network."""
    path = Path(os.path.expanduser(saved))
    inside = path.parent.parent if path.parent.name in ("best", "populations") else path
    for folder in (inside, Path(str(path).rpartition("@")[0] or path)):
        if os.path.isfile(folder / "run.json"):
            return snowball.Recipe(**snowball.load_run(folder).recipe)
    evaluator = snowball.load_player(saved).evaluator
    return snowball.Recipe(base="quick", **architecture(evaluator))


def run(options: Namespace) -> None:
    if options.start_from and not options.recipe:
        options.recipe = recipe_for(options.start_from)
    if options.depth is not None:
        options.set.append(f"search.depth={options.depth}")
    evolve.run(options)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    evolve.configure(parser)
    parser.add_argument("--wFile", dest="start_from", metavar="PLAYER", help="the same as --from")
    parser.add_argument("--depth", type=int, metavar="D", help="plies searched in the training games")
    parser.set_defaults(run=run, imports=[])
    # With no arguments at all, a command would only print its help.
    sys.exit(run_command(parser, sys.argv[1:] or ["quick"]))
