"""Writing without harm to what is there: no output replaces an input, another writer's work or an edit."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from snowball.errors import FileError, WriteError
from snowball.support.files.atomic import LOCK, is_stream, make_folder, replacing
from snowball.support.files.text import cannot

if TYPE_CHECKING:
    from filelock import BaseFileLock

PathLike = str | os.PathLike[str]
_START_BYTES = 16_384  # enough for a game's tags


def _identity(path: PathLike) -> object:
    """The same under every name and link that a file has, even before it exists."""
    if not os.path.exists(path):
        return os.path.normcase(os.path.realpath(path))
    status = os.stat(path)
    return status.st_dev, status.st_ino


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
    """Refuse, before any long work, a file that cannot be written or that the command also uses."""
    used = set(map(_identity, inputs))
    for path in (os.fspath(output) for output in outputs if output):
        if reason := _objection(path, used):
            raise WriteError(f"cannot write {path!r}: {reason}")
        if not is_stream(path):
            used.add(_identity(path))


def check_replaceable(path: PathLike | None, kind: str, start: str) -> None:
    """An output replaces only an empty file, or one of its own `kind`, which begins with the pattern `start`.

    That keeps every player, script and run safe, even one that only another engine's program reads.
    """
    if path and os.path.isfile(path) and not is_stream(path):
        with open(path, "rb") as file:
            found = file.read(_START_BYTES).decode("utf-8-sig", "replace").strip()
        if found and not re.match(start, found):
            advice = "delete it first, or give another name"
            raise WriteError(
                f"cannot write {os.fspath(path)!r}: it holds something other than {kind}; {advice}"
            )


def try_lock(path: Path) -> BaseFileLock | None:
    """A lock to release, or None if another has it. The system frees it if this process dies."""
    import filelock  # slow to import, and many commands lock nothing

    make_folder(path.parent)
    lock = filelock.FileLock(path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        return None
    except OSError as error:
        raise cannot("write to", path.parent, error) from None
    return lock


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other writers out."""
    if not (lock := try_lock(folder / LOCK)):
        raise FileError(f"{folder} is being written by another process")
    try:
        yield
    finally:
        lock.release()


def keep_edited(path: Path, data: bytes) -> None:
    """Keep a user's edits before we write their file again: `log.csv` is copied to `log-edited-1.csv`."""
    copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in itertools.count(1))
    copy = next(each for each in copies if not each.exists())
    with replacing(copy) as file:
        file.write(data)
    warnings.warn(f"{path} was edited, and is written again; yours is now {copy}", stacklevel=1)
