"""Flags that several commands share."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

RECIPE_HELP = (
    "quick (the default), blondie24, champion, checkers-champion, neat, morris, morris-champion, "
    "morris-formula, othello, othello-champion, search, a TOML file, or MODULE:NAME"
)
PLAYER_HELP = (
    "a built-in name, a run folder, RUN@GENERATION, a player file or MODULE:NAME; "
    "add :DEPTH, :0.5s or :20000n for its own limit"
)


def add_budget(parser: ArgumentParser, default: str) -> None:
    """Sets `depth`, `seconds` and `nodes`, each None unless given."""
    add = parser.add_argument
    add("--depth", type=int, metavar="D", help=f"plies searched (default, with no limit given: {default})")
    add("--time", dest="seconds", type=float, metavar="S", help="seconds a move")
    add("--nodes", type=int, metavar="N", help="positions searched a move; unlike time, this repeats")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_threads(parser: ArgumentParser, default: str = "all cores") -> None:
    text = f"never changes a result (default: {default})"
    parser.add_argument("--threads", type=int, metavar="T", help=text)


def add_executor(parser: ArgumentParser) -> None:
    add_threads(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")


def add_game(parser: ArgumentParser) -> None:
    text = (
        "checkers, morris, morris-21, morris-21-diagonals, morris-23, morris-nine, a Morris board's "
        ".toml file, othello or your own; default: a saved player's game, or checkers"
    )
    parser.add_argument("--game", metavar="G", help=text)


def values_of(options: Namespace, *names: str) -> dict[str, Any]:
    """The flags that the library takes under the same names."""
    return {name: getattr(options, name) for name in names}


def print_json(table: dict[str, Any]) -> None:
    print(json.dumps(table, allow_nan=False))
