"""Text files as people really save them: any common encoding, any line end."""

import codecs
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from snowball.errors import FileError, WriteError, brief
from snowball.support.limits import MAX_TEXT_BYTES

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TYPOGRAPHY = str.maketrans(
    "\u2010\u2011\u2012\u2013\u2014\u2212\u201c\u201d\u201e\u2018\u2019×",
    '------"""\'\'x',
    "\u00ad\u200b\u200e\u200f\u2060\ufeff",
)
_FENCE = re.compile(r"^[ \t]*+```\w*+[ \t]*+$", re.MULTILINE)


def as_typed(text: str) -> str:
    """Pasted text in a keyboard's characters, and with Markdown's fences as empty lines.

    Word processors and web pages swap in their own dashes, quotes and spaces, and add invisible marks.
    """
    return _FENCE.sub("", unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY))


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


# An error handler that reads what is not UTF-8 as Windows-1252, which covers Latin-1.
LENIENT = "snowball-windows-1252"
codecs.register_error(LENIENT, _as_windows_text)


def guess_encoding(start: bytes) -> str:
    """From a file's first bytes. UTF-16 without a mark shows itself by its zeros."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0:200:2], start[1:200:2]
    if odd and odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if odd and even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    return "utf-8-sig"


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder."""
    if "\0" in os.fspath(path):
        raise FileError(f"{brief(os.fspath(path))} cannot be a path")
    return Path(os.path.expanduser(path))


def cannot(action: str, path: str | os.PathLike[str], error: Exception) -> FileError:
    reason = getattr(error, "strerror", None) or str(error)
    kind = FileError if action == "read" else WriteError
    return kind(f"cannot {action} {os.fspath(path)!r}: {reason[:1].lower()}{reason[1:]}")


def read_text(path: str | os.PathLike[str], limit: int = MAX_TEXT_BYTES) -> str:
    """A small file's text, with `\\n` for every line end."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise cannot("read", path, error) from None
    if len(data) > limit:
        raise FileError(f"{path} is larger than the limit of {limit:,} bytes")
    text = data.decode(guess_encoding(data), LENIENT)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\0\x1a")


def _lines(stream: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_TEXT_BYTES + 1), ""), 1):
        line = line.removesuffix("\n")
        if len(line) > MAX_TEXT_BYTES:
            raise FileError(f"{name}, line {number}: longer than the limit of {MAX_TEXT_BYTES:,} characters")
        # Old programs pad a file's end, and joined files have a byte order mark inside.
        line = line.strip("\0\x1a").replace("\ufeff", "")
        if "\0" in line:
            raise FileError(f"{name}, line {number}: this is binary data, not text")
        yield line


def split_lines(text: str, name: str) -> Iterator[str]:
    """Pasted text's lines, as `read_lines` would give them. `name` goes in messages."""
    return _lines(io.StringIO(text, newline=None), name)


def read_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """The lines of a file of any size, one at a time and without their ends."""
    try:
        with Path(path).open("rb") as file:
            encoding = guess_encoding(file.peek(200))
            with io.TextIOWrapper(file, encoding, LENIENT) as stream:
                yield from _lines(stream, os.fspath(path))
    except (OSError, ValueError) as error:
        raise cannot("read", path, error) from None
