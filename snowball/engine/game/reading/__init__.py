"""Records of any game: lines become tokens, then written games, then transcripts."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from snowball.engine.game.interface import Board
from snowball.engine.game.reading.dialect import Dialect
from snowball.engine.game.reading.grouping import Grouping
from snowball.engine.game.transcript import Transcript
from snowball.support.files.text import read_lines, user_path

_dialect_of = functools.lru_cache(maxsize=16)(Dialect)


def transcripts_in(lines: Iterable[str], source: str, dialect: Dialect) -> Iterator[Transcript]:
    """`source` goes in messages."""
    return (written.transcript() for written in Grouping(lines, source, dialect))


def read_transcripts(
    board: type[Board],
    path: str | os.PathLike[str],
    translate: Callable[[Path, Iterable[str]], Iterable[str]] | None = None,
) -> Iterator[Transcript]:
    """The games and positions of a file, one at a time. A game that cannot be replayed has `errors`.

    For other formats, `translate(path, lines)` gives the lines to read in place of the file's own.
    """
    file = user_path(path)
    lines = translate(file, read_lines(file)) if translate else read_lines(file)
    return transcripts_in(lines, os.fspath(path), _dialect_of(board))
