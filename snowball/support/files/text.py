"""Text files as people really save them: any common encoding, any line end."""

import io
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from snowball.errors import FileError, WriteError, brief
from snowball.support.limits import MAX_TEXT_BYTES

# Latin-1 comes last, for the five bytes that Windows-1252 leaves out.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# The first encoding that fits must win: judged by how much it looks like prose, a list of moves is noise.
_FIRST_THAT_FITS: dict[str, Any] = {
    "chunk_size": 1,
    "steps": 1,
    "threshold": 99,
    "preemptive_behaviour": False,
}
_SAMPLE_BYTES = 1 << 23
_TYPOGRAPHY = str.maketrans(
    "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u201c\u201d\u201e\u2018\u2019×",
    '-------"""\'\'x',
    "\u00ad\u200b\u200e\u200f\u2060\ufeff",
)
_FENCE = re.compile(r"^[ \t]*+```\w*+[ \t]*+$", re.MULTILINE)


def as_typed(text: str) -> str:
    """Pasted text in a keyboard's characters, and with Markdown's fences as empty lines.

    Word processors and web pages swap in their own dashes, quotes and spaces, and add invisible marks.
    """
    return _FENCE.sub("", unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY))


def _encoding(data: bytes) -> str:
    import charset_normalizer  # here, as many commands read no text

    found = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, **_FIRST_THAT_FITS)[0].encoding
    return "utf_8_sig" if found == "utf_8" else found  # the same, but that it skips a byte order mark


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder."""
    if "\0" in os.fspath(path):
        raise FileError(f"{brief(os.fspath(path))} cannot be a path")
    return Path(os.path.expanduser(path))


def cannot(action: str, path: str | os.PathLike[str], error: Exception) -> FileError:
    reason = getattr(error, "strerror", None) or str(error)
    kind = FileError if action == "read" else WriteError
    return kind(f"cannot {action} {os.fspath(path)!r}: {reason[:1].lower()}{reason[1:]}")


def decoded(data: bytes) -> str:
    """With `\\n` for every line end."""
    return io.StringIO(data.decode(_encoding(data)), newline=None).read()


def _not_text(place: object) -> FileError:
    """For text with a zero in it."""
    return FileError(f"{place}: this is binary data, or UTF-16 with no byte order mark; save it as UTF-8")


def read_text(path: str | os.PathLike[str], limit: int = MAX_TEXT_BYTES) -> str:
    """A small file's text."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise cannot("read", path, error) from None
    if len(data) > limit:
        raise FileError(f"{path} is larger than the limit of {limit:,} bytes")
    text = decoded(data)
    # Zeros further on are damage, as after a power cut, and the caller may still read the rest.
    if "\0" in text[:2]:
        raise _not_text(path)
    return text


def _lines(stream: TextIO, name: str) -> Iterator[str]:
    lines = iter(lambda: stream.readline(MAX_TEXT_BYTES + 2), "")
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        if len(line) > MAX_TEXT_BYTES:
            raise FileError(f"{name}, line {number}: longer than the limit of {MAX_TEXT_BYTES:,} characters")
        if "\0" in line:
            raise _not_text(f"{name}, line {number}")
        yield line


def split_lines(text: str, name: str) -> Iterator[str]:
    """Pasted text's lines, as `read_lines` would give them. `name` goes in messages."""
    return _lines(io.StringIO(text, newline=""), name)


def read_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """The lines of a file of any size, one at a time and without their ends."""
    try:
        with io.BufferedReader(io.FileIO(path), _SAMPLE_BYTES) as file:
            # The file may not fit in memory, so its start decides. Half a character would fit no Unicode.
            sample = file.peek()
            while len(sample) > _SAMPLE_BYTES - 1024 and not sample[-4:].isascii():
                sample = sample[:-4]
            with io.TextIOWrapper(file, _encoding(sample), "replace", newline="") as stream:
                yield from _lines(stream, os.fspath(path))
    except (OSError, ValueError) as error:
        raise cannot("read", path, error) from None
