"""The files of a `comm` folder, which another program may be writing or deleting at any moment."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from snowball.errors import FileError, SettingError, brief
from snowball.support.files.atomic import make_folder, patiently, write_text
from snowball.support.files.text import cannot, read_text, user_path

if TYPE_CHECKING:
    from filelock import BaseFileLock

SPELLINGS = {"boardstate": "boardstate{}.txt", "currentgame": "currentgame/turn{}.txt"}
POLL_SECONDS = 0.01
# How long a wrong file must stay as it is before it counts as wrong, and not as half-written.
SETTLE_SECONDS = 1.0
_MAX_BYTES = 4096


class Sight(NamedTuple):
    """A file at one moment. Two are equal only if it was not written in between."""

    text: str
    modified: int
    inode: int


def look(path: Path) -> Sight | None:
    """None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    if status.st_size > _MAX_BYTES:
        return Sight(f"{status.st_size:,} bytes", status.st_mtime_ns, status.st_ino)
    try:
        text = read_text(path, _MAX_BYTES) if path.is_file() else ""
    except FileError:
        text = ""  # just deleted, or on Windows still held by its writer
    return Sight(text, status.st_mtime_ns, status.st_ino)


def write(path: Path, text: str) -> None:
    make_folder(path.parent)
    write_text(path, text)


def delete(path: Path) -> None:
    try:
        patiently(lambda: path.unlink(missing_ok=True))
    except OSError as error:
        raise cannot("delete", path, error) from None


class Comm:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise SettingError(f"comm must be a folder's path, not {brief(path)}")
        self.path = user_path(path)
        if os.path.exists(self.path) and not os.path.isdir(self.path):
            raise FileError(f"{self.path} is a file, and the protocol needs a folder")
        self.offer = self.path / "handshake0.txt"
        self.answer = self.path / "handshake1.txt"
        self.shadow = self.path / "shadowstate.txt"

    def board(self, spelling: str, number: int) -> Path:
        return self.path / SPELLINGS[spelling].format(number)

    def boards(self, spelling: str) -> list[Path]:
        first = self.board(spelling, 0)
        name = re.escape(first.name).replace("0", "[0-9]+")
        try:
            return [path for path in first.parent.iterdir() if re.fullmatch(name, path.name)]
        except OSError:
            return []

    def clear(self) -> int:
        """Delete the game files and no others, and count them. The offer goes first, so nobody takes it."""
        boards = [path for spelling in SPELLINGS for path in self.boards(spelling)]
        files = [path for path in (self.offer, self.answer, *boards, self.shadow) if os.path.isfile(path)]
        for path in files:
            delete(path)
        return len(files)

    def claim(self, role: str) -> BaseFileLock | None:
        """A lock to release, or None if another has it. The system frees it if this process dies."""
        import filelock  # slow to import, and most users of checkers never need it

        make_folder(self.path)
        lock = filelock.FileLock(self.path / f".{role}.lock", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            return None
        except OSError as error:
            raise cannot("write to", self.path, error) from None
        return lock
