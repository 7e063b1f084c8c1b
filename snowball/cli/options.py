"""Flags that several commands share."""

import json
import os
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from snowball.errors import FileError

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


def check_writable(outputs: Sequence[str | None], inputs: Sequence[str | None] = ()) -> None:
    """Refuse, before any long work, a file that cannot be made or that the command also uses."""
    used = [os.path.realpath(path) for path in inputs if path]
    for path in filter(None, outputs):
        folder = os.path.dirname(path) or "."
        for is_wrong, reason in (
            (os.path.realpath(path) in used, "this command also uses that file"),
            (os.path.isdir(path), "it is a folder"),
            (not os.path.isdir(folder), f"there is no folder {folder!r}"),
            (not os.access(folder, os.W_OK), "its folder is read-only"),
        ):
            if is_wrong:
                raise FileError(f"cannot write {path!r}: {reason}")
        used.append(os.path.realpath(path))


def print_json(table: dict[str, Any]) -> None:
    print(json.dumps(table, allow_nan=False))
