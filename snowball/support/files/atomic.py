"""Writes that a reader sees whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from snowball.support.files.text import cannot

PARTIAL, LOCK = ".partial", ".lock"


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str], durable: bool = False, backup: Path | None = None
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. `durable` also outlasts a power cut, and
    `backup` gets the file that was there."""
    partial = Path(f"{os.fspath(path)}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if backup and os.path.exists(path):
            os.replace(path, backup)
        partial.replace(path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            raise cannot("write", path, error) from None
        raise


def write_text(path: str | os.PathLike[str], text: str, durable: bool = False) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())
