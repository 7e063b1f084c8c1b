"""Reading games back. Each record names its board in a `Variant` tag."""

import os
from collections.abc import Iterator

from snowball import kit
from snowball.errors import FileError, brief

TAG = "Variant"


def board_named(game: kit.Transcript) -> str:
    return next((value.strip().lower() for name, value in game.tags.items() if name.title() == TAG), "")


def read_records(board: type[kit.Board], path: str | os.PathLike[str]) -> Iterator[kit.Transcript]:
    """A game with no such tag, or with one that names no board, is taken to be of this one."""
    for number, game in enumerate(kit.read_transcripts(board, path), 1):
        if (named := board_named(game)).partition("-")[0] == "morris" and named != board.game.name:
            raise FileError(f"{path}: game {number} is of {brief(named)}, not {board.game.name}")
        yield game
