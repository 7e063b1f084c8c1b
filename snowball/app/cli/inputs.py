"""The files that a command reads, which its outputs must leave alone."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from snowball.engine.evaluators.catalogue import built_in_games, find_game
from snowball.players.runs.folder import Folder
from snowball.players.specs import foreign_file, outsider_game, own_budget
from snowball.support.files.outputs import check_writable
from snowball.support.files.text import user_path
from snowball.support.importing import import_reference, is_reference


def _run_files(path: Path) -> Iterator[Path]:
    """The run's own files. A result that the user keeps beside them may be written again."""
    folder = Folder(path)
    for part in set(vars(folder).values()) - {path}:
        yield part
        yield from part.glob("*")


def _player_files(spec: str, game: str | None) -> Iterator[str | os.PathLike[str]]:
    name = own_budget(spec)[0]
    games = [*built_in_games(), *([find_game(game)] if game else [])]
    yield from (each.players[name] for each in games if name in each.players)
    if file := foreign_file(name, games[-1]):
        yield user_path(file.path)
    elif is_reference(name) and not any(outsider_game(name, each) for each in games):
        import_reference(name)  # its file, and those that it imports, now count as inputs
    for place in filter(None, (name, name.rpartition("@")[0])):
        path = user_path(place)
        yield from _run_files(path) if os.path.isdir(path) else [path]


def check_outputs(
    outputs: Sequence[str | None], players: Sequence[str], games_file: str | None, game: str | None
) -> None:
    """Refuse an output that cannot be written, or that holds a player, the games or the game's board."""
    if any(outputs):
        inputs = [file for spec in players for file in _player_files(spec, game)]
        boards = [game] if game and game.lower().endswith(".toml") else []
        check_writable(outputs, [*inputs, *map(user_path, filter(None, [games_file, *boards]))])
