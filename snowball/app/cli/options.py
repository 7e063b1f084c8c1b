"""Flags that several commands share, and the check that their outputs leave their inputs alone."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from snowball.support.files.outputs import check_writable
from snowball.support.files.text import user_path
from snowball.support.importing import import_reference

RECIPE_HELP = (
    "quick (the default), blondie24, champion, checkers-champion, neat, morris, morris-champion, "
    "morris-formula, othello, othello-champion, search, a TOML file, or MODULE:NAME"
)
PLAYER_HELP = (
    "a built-in name, a run folder, RUN@GENERATION, a player file or MODULE:NAME; "
    "add :DEPTH, :0.5s or :20000n for its own limit"
)


def add_budget(parser: ArgumentParser, default: str = "1 s a move") -> None:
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


def _player_files(spec: str, game: str | None) -> Iterator[str | os.PathLike[str]]:
    from snowball.engine.evaluators.catalogue import built_in_games, find_game
    from snowball.players.runs.folder import Folder
    from snowball.players.specs import parse_spec

    parsed = parse_spec(spec, game)
    assert parsed
    games = [*built_in_games(), *([find_game(game)] if game else [])]
    yield from (each.players[parsed.name] for each in games if parsed.name in each.players)
    if parsed.kind == "code":
        import_reference(parsed.name)  # its file, and those that it imports, now count as inputs
    path = user_path(parsed.path or parsed.name)
    if parsed.kind == "run":
        # Only the run's own files. A result that the user keeps beside them may be written again.
        for part in set(vars(Folder(path)).values()) - {path}:
            yield from (part, *part.glob("*"))
    else:
        yield path


def check_outputs(
    outputs: Sequence[str | None], players: Sequence[str], games_file: str | None, game: str | None
) -> None:
    """Refuse an output that cannot be written, or that holds a player, the games or the game's board."""
    if any(outputs):
        inputs = [file for spec in players for file in _player_files(spec, game)]
        boards = [game] if game and game.lower().endswith(".toml") else []
        check_writable(outputs, [*inputs, *map(user_path, filter(None, [games_file, *boards]))])
