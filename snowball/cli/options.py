"""Flags that several commands share."""

import json
from argparse import ArgumentParser
from typing import Any

PLAYER_HELP = (
    "a built-in name, a run folder, RUN@GENERATION, a player file or MODULE:NAME; add :DEPTH for its own"
)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_threads(parser: ArgumentParser, default: str = "all cores") -> None:
    parser.add_argument(
        "--threads", type=int, metavar="T", help=f"never changes a result (default: {default})"
    )


def add_game(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--game", metavar="G", help="checkers or morris; default: a saved player's game, or checkers"
    )


def print_json(table: dict[str, Any]) -> None:
    print(json.dumps(table, allow_nan=False))
