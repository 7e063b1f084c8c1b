"""Writes that a reader sees whole or not at all."""

import contextlib
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from snowball.support.files.text import cannot

PARTIAL, LOCK = ".partial", ".lock"
_TAG_DIGITS = 12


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


def _standard_stream(path: str | os.PathLike[str]) -> int | None:
    """The descriptor of standard output or error, if `path` leads to the same place."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: str | os.PathLike[str]) -> bool:
    """A pipe, a device or our own output, which is written to and never replaced."""
    return os.path.exists(path) and (not os.path.isfile(path) or _standard_stream(path) is not None)


def _open_stream(path: str | os.PathLike[str]) -> BinaryIO:
    if descriptor := _standard_stream(path):
        # To open it afresh would empty a file that the shell has redirected us to.
        sys.stdout.flush()
        return open(descriptor, "wb", closefd=False)
    return open(path, "wb")


def _copy_permissions(source: Path, copy: Path) -> None:
    # Only root may give a file away, and some file systems have no owners or modes.
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.chown(copy, -1, source.stat().st_gid)
            os.chown(copy, source.stat().st_uid, -1)
    with contextlib.suppress(OSError):
        shutil.copymode(source, copy)


@contextlib.contextmanager
def _swapping(path: str | os.PathLike[str], durable: bool, backup: Path | None) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    # A name of its own, so that it is neither a user's file nor another writer's.
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(_TAG_DIGITS // 2)}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            _copy_permissions(target, partial)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if backup and target.exists():
            move = shutil.move if os.path.islink(path) else os.replace  # a link may lead to another disk
            patiently(lambda: move(target, backup))
        patiently(lambda: os.replace(partial, target))
    except BaseException:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str], durable: bool = False, backup: Path | None = None
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. `durable` also outlasts a power cut, and
    `backup` gets the file that was there.

    As with a shell's `>`, symbolic links are followed, permissions are kept, and a pipe is written to.
    """
    try:
        with _open_stream(path) if is_stream(path) else _swapping(path, durable, backup) as file:
            yield file
    except BrokenPipeError:
        raise  # the reader has seen enough, which is no fault
    except OSError as error:
        raise cannot("write", path, error) from None


def clear_partials(folder: Path) -> None:
    """Delete what killed writers left half-written. Only the folder's sole writer may."""
    for partial in folder.glob(f".*.{'[0-9a-f]' * _TAG_DIGITS}{PARTIAL}"):
        with contextlib.suppress(OSError):
            partial.unlink()


def write_text(path: str | os.PathLike[str], text: str, durable: bool = False) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())
