"""Portable Draughts Notation, read by the reader that all games share."""

import functools
import os
import re
from collections.abc import Iterator

from snowball.checkers.board import Board
from snowball.checkers.pdn.dialect import Pdn
from snowball.engine.game.reading import transcripts_in
from snowball.engine.game.transcript import Transcript
from snowball.engine.game.transcript import write_transcripts as write_pdn
from snowball.errors import SettingError, brief
from snowball.support.files.text import read_lines, split_lines, user_path

__all__ = ["parse_pdn", "read_pdn", "write_pdn"]

_dialect = functools.cache(lambda: Pdn(Board))


def read_pdn(path: str | os.PathLike[str]) -> Iterator[Transcript]:
    """The games, or the FENs, of a file, one at a time. A game that cannot be replayed has `errors`."""
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"read_pdn takes a file's path, not {brief(path)}")
    if isinstance(path, str) and re.search(r"\n|\d[-x]\d+ +\d", path) and not os.path.exists(path):
        raise SettingError("read_pdn takes a file's path; give the text of games to parse_pdn")
    return transcripts_in(read_lines(user_path(path)), os.fspath(path), _dialect())


def parse_pdn(text: str) -> Iterator[Transcript]:
    """As `read_pdn`, for text that is pasted from a file, a book or a web page."""
    if not isinstance(text, str):
        raise SettingError(f"parse_pdn takes text, not {brief(text)}; read_pdn reads a file")
    return transcripts_in(split_lines(text, "the text"), "the text", _dialect())
