"""One writer at a time in a folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from snowball.errors import FileError
from snowball.support.files.atomic import LOCK, make_folder
from snowball.support.files.text import cannot


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other writers out. The system frees the lock if this process dies."""
    lock = filelock.FileLock(folder / LOCK, blocking=False)
    make_folder(folder)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise FileError(f"{folder} is being written by another process") from None
    except OSError as error:
        raise cannot("write to", folder, error) from None
    try:
        yield
    finally:
        lock.release()
