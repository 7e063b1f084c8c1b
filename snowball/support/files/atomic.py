"""Writes that a reader sees whole or not at all."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from snowball.support.files.text import cannot

PARTIAL, LOCK = ".partial", ".lock"


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise cannot("make", path, error) from None


def patiently(action: Callable[[], object]) -> None:
    """Windows refuses to replace or delete a file while another program reads it."""
    for _ in range(50):
        with contextlib.suppress(PermissionError):
            action()
            return
        time.sleep(0.01)
    action()


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str],
    durable: bool = False,
    backup: Path | None = None,
    partial: Path | None = None,
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. `durable` also outlasts a power cut, and
    `backup` gets the file that was there."""
    partial = partial or Path(f"{os.fspath(path)}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if backup and os.path.exists(path):
            os.replace(path, backup)
        patiently(lambda: partial.replace(path))
    except BaseException as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            raise cannot("write", path, error) from None
        raise


def write_text(path: str | os.PathLike[str], text: str, durable: bool = False) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())
