"""Keeping what we write from harming what is there: checks before the work, locks, and edited tables."""

import contextlib
import itertools
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from snowball.errors import FileError, WriteError
from snowball.support.files.atomic import LOCK, is_stream, make_folder, replacing
from snowball.support.files.text import cannot

PathLike = str | os.PathLike[str]


def _identity(path: PathLike) -> object:
    """The same under every name and link that a file has, even before it exists."""
    if not os.path.exists(path):
        return os.path.normcase(os.path.realpath(path))
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _imported_files() -> list[str]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return [file for file in files if isinstance(file, str)]


def _objection(path: str, used: set[object]) -> str | None:
    if os.path.isdir(path):
        return "it is a folder"
    # A terminal or a pipe holds nothing that could be lost.
    if _identity(path) in used and (os.path.isfile(path) or not os.path.exists(path)):
        return "this command also uses that file"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return "it is read-only"
    if is_stream(path):
        return None
    folder = os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path) or "."
    if not os.path.isdir(folder):
        return f"there is no folder {folder!r}"
    return None if os.access(folder, os.W_OK) else "its folder is read-only"


def check_writable(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a file that cannot be written or that the command also uses.

    All the code that has been imported counts as an input, so import the user's first.
    """
    used = set(map(_identity, [*inputs, *_imported_files()]))
    for path in (os.fspath(output) for output in outputs if output):
        if reason := _objection(path, used):
            raise WriteError(f"cannot write {path!r}: {reason}")
        if not is_stream(path):
            used.add(_identity(path))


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


def keep_edited(path: Path, data: bytes) -> None:
    """Keep what `log.csv`, say, held as `log-edited-1.csv`, or under the next free number."""
    copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in itertools.count(1))
    copy = next(each for each in copies if not each.exists())
    with replacing(copy) as file:
        file.write(data)
    warnings.warn(f"{path} was edited, and is written again; yours is now {copy}", stacklevel=1)
