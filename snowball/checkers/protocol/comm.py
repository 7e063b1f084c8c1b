"""The files of a `comm` folder: what they hold, and how to read them while another program writes.

A board is 32 digits. The protocol's red is our Black, and its diagram is the mirror image of ours.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Container
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from snowball.checkers.board import Board
from snowball.checkers.fen import MAX_PIECES, to_position, to_squares
from snowball.checkers.rules import row_and_column, visited_squares
from snowball.engine.game.interface import Move
from snowball.errors import FileError, PositionError, SettingError, brief
from snowball.support.files.atomic import make_folder, patiently, write_text
from snowball.support.files.outputs import try_lock
from snowball.support.files.text import cannot, decoded, user_path

if TYPE_CHECKING:
    from filelock import BaseFileLock

COLOURS = ("red", "black")
# The standard square at each index.
SQUARES = tuple(4 * (index // 4) + 4 - index % 4 for index in range(32))
_DIGITS = {"b": "1", "w": "2", "B": "3", "W": "4"}
# By the way in our diagram, whose left is the protocol's right.
_WAYS = {("up", "right"): "0", ("up", "left"): "1", ("down", "right"): "2", ("down", "left"): "3"}

SPELLINGS = {"boardstate": "boardstate{}.txt", "currentgame": "currentgame/turn{}.txt"}
POLL_SECONDS = 0.01
# How long a wrong file must stay as it is before it counts as wrong, and not as half-written.
SETTLE_SECONDS = 1.0
_MAX_BYTES = 4096
T = TypeVar("T")


def format_board(board: Board) -> str:
    pieces = board.pieces()
    return "".join(_DIGITS[pieces[square]] if square in pieces else "0" for square in SQUARES)


def is_unfinished(text: str) -> bool:
    """Whether more writing could still make this text a board."""
    return re.fullmatch(r"\s*[0-4]{0,31}", text) is not None


def digits_in(text: str) -> str:
    digits = text.strip()
    if not re.fullmatch("[0-4]{32}", digits):
        raise PositionError(f"{brief(digits)} is not 32 digits from 0 to 4")
    return digits


def parse_start(text: str) -> Board:
    """A position with red to move."""
    digits = digits_in(text)
    red, black, kings = (
        {square for square, digit in zip(SQUARES, digits, strict=True) if digit in kinds}
        for kinds in ("13", "24", "34")
    )
    for is_wrong, reason in (
        (not red | black, "it is empty"),
        (max(len(red), len(black)) > MAX_PIECES, f"a side has more than {MAX_PIECES} pieces"),
        ("1" in digits[28:], "a red man is on its crowning row; a red king is 3"),
        ("2" in digits[:4], "a black man is on its crowning row; a black king is 4"),
    ):
        if is_wrong:
            raise PositionError(f"{digits} is not a position: {reason}")
    return Board.from_position(to_position(red, black, kings, 0), 0)


def parse_move(board: Board, text: str) -> Move:
    """The legal move that leads to the board in this text."""
    digits, legal = digits_in(text), board.legal_moves
    for move in legal:
        if format_board(board.play(move)) == digits:
            return move
    hint = ", who must jump as far as the piece can" if any("x" in str(move) for move in legal) else ""
    raise PositionError(
        f"{digits} does not follow {format_board(board)} by a legal move of {COLOURS[board.turn]}{hint}"
    )


def shadow_state(board: Board) -> str:
    """`shadowstate.txt`: the ways in which each piece could go, if its side were to move."""
    ways: dict[int, set[str]] = {square: set() for square in SQUARES}
    squares = to_squares(board.position, board.turn)
    for turn in (0, 1):
        for move in Board.from_position(to_position(*squares, turn), turn).legal_moves:
            origin, landing = visited_squares(move.code, turn)[:2]
            (row, column), (next_row, next_column) = row_and_column(origin - 1), row_and_column(landing - 1)
            ways[origin].add(
                _WAYS["down" if next_row > row else "up", "left" if next_column < column else "right"]
            )
    return "".join(
        f"{piece} {''.join(sorted(ways[square])) or -1}\n"
        for piece, square in zip(format_board(board), SQUARES, strict=True)
    )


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
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        data = b""  # just deleted, or on Windows still held by its writer
    # A program in C may write the zero that ends its string.
    return Sight(decoded(data).rstrip("\0"), status.st_mtime_ns, status.st_ino)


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
        """The lock that lets only one interface, or one engine, act at a time. None if another has it."""
        return try_lock(self.path / f".{role}.lock")


class Watch(Generic[T]):
    """Waits for a board file, and tells a half-written one from a wrong one.

    `problem` says what is wrong with the file so far. `stale` is what an earlier game left.
    """

    def __init__(self, path: Path, parse: Callable[[str], T], stale: Container[Sight] = ()) -> None:
        self.path, self._parse, self._stale = path, parse, stale
        self.sight: Sight | None = None
        self.problem = ""
        self._since = time.monotonic()

    @property
    def has_settled(self) -> bool:
        return time.monotonic() - self._since >= SETTLE_SECONDS

    def poll(self) -> T | None:
        """What the file holds, None if it is not ready, or `PositionError` if it stays wrong."""
        sight = look(self.path)
        if sight != self.sight:
            self.sight, self.problem, self._since = sight, "", time.monotonic()
            if sight is None or sight in self._stale:
                return None
            try:
                return self._parse(sight.text)
            except PositionError as error:
                self.problem = f"{self.path}: {error}"
        elif sight and self.problem and self.has_settled and not is_unfinished(sight.text):
            raise PositionError(self.problem)
        return None
