"""`record.jsonl`, a run's own account: a line that says what made the run, then a line for each generation.

Lines are only added, and a later one for a generation replaces an earlier. So a kill can cut only the last.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from snowball.errors import FileError
from snowball.players.runs.log import Row
from snowball.support.files.atomic import replacing
from snowball.support.files.formats import RECORD
from snowball.support.files.text import cannot


def _line(table: dict[str, Any]) -> bytes:
    return msgspec.json.encode(table, enc_hook=lambda numpy_value: numpy_value.tolist()) + b"\n"


def as_stored(row: Row) -> Row:
    """In plain Python's types, with None for a figure that is not finite."""
    return msgspec.json.decode(_line(row))


@contextlib.contextmanager
def _opened(path: Path, mode: Any) -> Iterator[BinaryIO]:
    try:
        with path.open(mode) as file:
            yield file
    except OSError as error:
        raise cannot("read" if mode == "rb" else "write", path, error) from None


def _table(line: bytes) -> dict[str, Any]:
    """Empty for a damaged line."""
    try:
        return msgspec.json.decode(line, type=dict)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return {}


def _origin(path: Path, file: BinaryIO) -> dict[str, Any]:
    header = _table(file.readline())
    if not RECORD.describes(header) or not isinstance(RECORD.check(path, header).get("origin"), dict):
        raise FileError(f"{path} is damaged: remove it, and the run's figures are taken from log.csv")
    return header["origin"]


def read_origin(path: Path) -> dict[str, Any]:
    with _opened(path, "rb") as file:
        return _origin(path, file)


def read_rows(path: Path) -> dict[int, Row]:
    """By generation. Generation 0 has only its score."""
    with _opened(path, "rb") as file:
        _origin(path, file)
        return {row["generation"]: row for row in map(_table, file) if type(row.get("generation")) is int}


def write_record(path: Path, origin: dict[str, Any], rows: Iterable[Row]) -> None:
    with replacing(path, durable=True) as file:
        file.writelines(map(_line, [RECORD.stamped({"origin": origin}), *rows]))


def add_row(path: Path, row: Row) -> None:
    with _opened(path, "ab") as file:
        file.write(_line(row))


def make_durable(path: Path) -> None:
    with _opened(path, "ab") as file:
        os.fsync(file.fileno())
