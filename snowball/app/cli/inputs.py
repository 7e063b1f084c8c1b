"""The files that a command reads, which its outputs must leave alone."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from snowball.engine.evaluators.catalogue import built_in_games, find_game
from snowball.players.runs.folder import Folder
from snowball.players.specs import parse_spec
from snowball.support.files.outputs import check_writable
from snowball.support.files.text import user_path
from snowball.support.importing import import_reference


def _run_files(path: Path) -> Iterator[Path]:
    """The run's own files. A result that the user keeps beside them may be written again."""
    folder = Folder(path)
    for part in set(vars(folder).values()) - {path}:
        yield part
        yield from part.glob("*")


def _player_files(spec: str, game: str | None) -> Iterator[str | os.PathLike[str]]:
    parsed = parse_spec(spec, game)
    assert parsed
    games = [*built_in_games(), *([find_game(game)] if game else [])]
    yield from (each.players[parsed.name] for each in games if parsed.name in each.players)
    if parsed.kind == "code":
        import_reference(parsed.name)  # its file, and those that it imports, now count as inputs
    path = user_path(parsed.path or parsed.name)
    yield from _run_files(path) if parsed.kind == "run" else [path]


def check_outputs(
    outputs: Sequence[str | None], players: Sequence[str], games_file: str | None, game: str | None
) -> None:
    """Refuse an output that cannot be written, or that holds a player, the games or the game's board."""
    if any(outputs):
        inputs = [file for spec in players for file in _player_files(spec, game)]
        boards = [game] if game and game.lower().endswith(".toml") else []
        check_writable(outputs, [*inputs, *map(user_path, filter(None, [games_file, *boards]))])
