"""Players in other programs' files, which a game reads with its `player_formats`."""

import os
from typing import NamedTuple

from snowball.engine.evaluators.catalogue import built_in_games
from snowball.engine.game.interface import Game
from snowball.errors import FileError, SettingError
from snowball.players.player import Player
from snowball.support.files.text import as_typed, read_text, user_path
from snowball.support.importing import is_reference
from snowball.support.limits import MAX_BOOK_BYTES


class ForeignFile(NamedTuple):
    game: Game
    format: str
    path: str

    def read(self, name: str) -> Player:
        path = user_path(self.path)
        text = as_typed(read_text(path, MAX_BOOK_BYTES))
        try:
            evaluator, weights = self.game.player_formats[self.format](path, text)
            return Player(evaluator, weights, name=name, game=self.game)
        except (FileError, SettingError) as error:
            raise FileError(f"{self.path}: {error}") from None


def foreign_file(spec: str, game: Game) -> ForeignFile | None:
    """What `FORMAT:PATH` or a file's ending names, in this game or else in a built-in one."""
    scheme, _, rest = spec.partition(":")
    named = []
    if rest and scheme.isidentifier() and (os.path.isfile(rest) or not is_reference(spec)):
        named.append((scheme, rest))
    if (ending := os.path.splitext(spec)[1].lower()) not in ("", ".npz") and os.path.isfile(user_path(spec)):
        named.append((ending, spec))
    # With no name to look up, the other games are not even imported.
    found = (ForeignFile(each, *name) for name in named for each in (game, *built_in_games()))
    return next((file for file in found if file.format in file.game.player_formats), None)
