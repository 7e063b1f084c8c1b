"""Portable Draughts Notation: lines become tokens, then written games, then transcripts."""

import os
import re
from collections.abc import Iterator

from snowball.checkers.pdn.reading import read_games
from snowball.engine.game.transcript import Transcript
from snowball.engine.game.transcript import write_transcripts as write_pdn
from snowball.errors import SettingError, brief
from snowball.support.files.text import read_lines, split_lines

__all__ = ["parse_pdn", "read_pdn", "write_pdn"]


def read_pdn(path: str | os.PathLike[str]) -> Iterator[Transcript]:
    """The games, or the FENs, of a file, one at a time. A game that cannot be replayed has `errors`."""
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"read_pdn takes a file's path, not {brief(path)}")
    if isinstance(path, str) and re.search(r"\n|\d[-x]\d+ +\d", path) and not os.path.exists(path):
        raise SettingError("read_pdn takes a file's path; give the text of games to parse_pdn")
    return read_games(read_lines(path), os.fspath(path))


def parse_pdn(text: str) -> Iterator[Transcript]:
    """As `read_pdn`, for text that is pasted from a file, a book or a web page."""
    if not isinstance(text, str):
        raise SettingError(f"parse_pdn takes text, not {brief(text)}; read_pdn reads a file")
    return read_games(split_lines(text, "the text"), "the text")
