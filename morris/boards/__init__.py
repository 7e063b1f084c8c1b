"""Reading a board from its TOML file, and saying what is wrong with one."""

import collections
import functools
import itertools
import math
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from morris.geometry import Geometry, place_of
from morris.names import BUILT_IN
from snowball.engine.game.position import MAX_MOVES
from snowball.errors import SettingError, brief, unknown
from snowball.support.files.text import as_typed, user_path
from snowball.support.settings import between, checked, read_toml

# A move's code has five bits for a point, and a position has four for a hand.
MAX_POINTS, FEWEST_PIECES, MAX_PIECES = 30, 3, 15
_MAX_LINES, _MAX_BYTES = 100, 20_000
_KEYS = ("points", "mills", "pieces", "lines", "removes_from_mills")
_Line = tuple[int, ...]


def _words(what: str, given: object, between_words: str) -> list[Any]:
    """A list, which may be written as one text."""
    if isinstance(given, str):
        return [word for word in re.split(between_words, as_typed(given)) if word]
    if not isinstance(given, list | tuple):
        raise SettingError(f"{what} must be a list or text, not {brief(given)}")
    return list(given)


def _names(given: object) -> tuple[str, ...]:
    if len(words := _words("points", given, r"[\s,;]+")) > MAX_POINTS:
        raise SettingError(f"it has {len(words)} points, and the limit is {MAX_POINTS}")
    names: dict[tuple[int, int], str] = {}
    for word in words:
        if not (isinstance(word, str) and re.fullmatch(r"[a-sA-S][01]?[0-9]", word.strip())):
            raise SettingError(
                f"{brief(word)} cannot name a point: give its file (a to s) and rank (0 to 19), such as d6"
            )
        if (place := place_of(name := word.strip().lower())) in names:
            twice = "comes twice in points" if names[place] == name else f"is at the place of {names[place]}"
            raise SettingError(f"the point {name} {twice}")
        names[place] = name
    return tuple(names.values())


def _point(given: object, names: tuple[str, ...], where: str) -> int:
    for point, name in enumerate(names):
        if str(given).strip().lower() in (name, str(point)):
            return point
    raise SettingError(
        f"{where} has {brief(given)}, which is no name in points, nor a number from 0 to {len(names) - 1}"
    )


def _lies_between(a: tuple[int, int], b: tuple[int, int], c: tuple[int, int]) -> bool:
    is_straight = (b[0] - a[0]) * (c[1] - a[1]) == (b[1] - a[1]) * (c[0] - a[0])
    return is_straight and min(a, c) < b < max(a, c)


def _line(kind: str, given: object, length: int, names: tuple[str, ...]) -> _Line:
    """Its points, in their order along it, from the end with the lower number."""
    where, places = f"the {kind} {brief(given)}", [place_of(name) for name in names]
    line = [_point(word, names, where) for word in _words(f"a {kind}", given, r"[\s,;-]+")]
    if len(line) != length:
        raise SettingError(f"a {kind} has {length} points, joined by -, and {brief(given)} has {len(line)}")
    if len(set(line)) < length:
        raise SettingError(f"{where} has a point twice")
    if length == 3 and not _lies_between(*(places[point] for point in line)):
        line.sort(key=places.__getitem__)
        if not _lies_between(*(places[point] for point in line)):
            raise SettingError(f"{where} is not straight: it joins {', '.join(names[p] for p in line)}")
    for a, b in itertools.pairwise(line):
        for name, place in zip(names, places, strict=True):
            if _lies_between(places[a], place, places[b]):
                raise SettingError(f"{where} passes over {name}, between {names[a]} and {names[b]}")
    return tuple(line if line[0] < line[-1] else reversed(line))


def _lines(kind: str, given: object, length: int, names: tuple[str, ...]) -> tuple[_Line, ...]:
    """Sorted, so that a board is the same however its file is arranged."""
    if len(words := _words(f"{kind}s", given, r"[\s,;]+")) > _MAX_LINES:
        raise SettingError(f"it has {len(words)} {kind}s, and the limit is {_MAX_LINES}")
    lines: dict[frozenset[int], _Line] = {}
    for word in words:
        line = _line(kind, word, length, names)
        # A table of neighbours gives each line from both ends, but a second mill stands for a missing one.
        if lines.setdefault(frozenset(line), line) is not line and kind == "mill":
            raise SettingError(f"the mill {brief(word)} comes twice")
    return tuple(sorted(lines.values()))


def most_moves(board: Geometry) -> int:
    """No position of the whole game has more."""
    degrees = sorted((near.bit_count() for near in board.neighbours.tolist()), reverse=True)
    pairs = collections.Counter(
        frozenset(two) for line in board.lines for two in itertools.combinations(line, 2)
    )
    most = 0
    for own, foe in itertools.product(range(1, board.pieces + 1), repeat=2):
        empty = board.size - own - foe
        open_mills = min(empty, math.comb(own, 2) * max(pairs.values()))
        slides = min(sum(degrees[:own]), sum(degrees[:empty]))
        # One neighbour of an open mill's empty point is in the mill, and cannot close it.
        closing_slides = min(slides, sum(degrees[:open_mills]) - open_mills)
        moves, closing = (3 * empty, open_mills) if own == 3 else (slides, closing_slides)
        most = max(most, moves + closing * (foe - 1), empty + open_mills * (foe - 1))
    return most


def _from_table(table: Mapping[str, Any], built_in: str = "") -> Geometry:
    for key in table:
        if key not in _KEYS:
            raise unknown("key of a board", key, _KEYS)
    for key in _KEYS[:3]:
        if table.get(key) in (None, "", []):
            raise SettingError(f"it gives no {key}: a board needs points, mills and pieces")
    names = _names(table["points"])
    mills = _lines("mill", table["mills"], 3, names)
    in_mills = {tuple(sorted(pair)) for mill in mills for pair in itertools.pairwise(mill)}
    return Geometry(
        names,
        mills,
        tuple(line for line in _lines("line", table.get("lines", ()), 2, names) if line not in in_mills),
        checked("pieces", table["pieces"], Annotated[int, between(FEWEST_PIECES, MAX_PIECES)]),
        checked("removes_from_mills", table.get("removes_from_mills", False), bool),
        built_in,
    )


@functools.cache
def _built_in(name: str) -> Geometry:
    return _from_table(tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8")), name)


def built_in_boards() -> list[Geometry]:
    return [_built_in(name) for name in BUILT_IN]


@functools.cache
def _playable(board: Geometry) -> Geometry:
    """One object for equal boards, which may be a built-in one."""
    if alone := [name for name, near in zip(board.names, board.neighbours, strict=True) if not near]:
        raise SettingError(f"the point {alone[0]} is in no mill and on no line")
    reached = {0}
    for _ in board.points:
        reached |= {end for edge in board.edges if reached & {*edge} for end in edge}
    if apart := [name for point, name in enumerate(board.names) if point not in reached]:
        raise SettingError(f"no way leads from {board.names[0]} to {apart[0]}: a mill or a line is missing")
    if 2 * board.pieces > board.size:
        raise SettingError(f"{board.pieces} pieces a side do not fit on {board.size} points")
    if (moves := most_moves(board)) > MAX_MOVES:
        raise SettingError(
            f"a position might have {moves} moves, and the limit is {MAX_MOVES}: give fewer pieces"
        )
    _ = board.symmetries
    return next((each for each in built_in_boards() if each == board), board)


def find_board(board: object) -> Geometry:
    """From a built-in name, a TOML file, or a table of such a file's keys."""
    if isinstance(board, Geometry):
        return board
    if isinstance(board, Mapping):
        return _playable(_from_table(board))
    if not isinstance(board, str | int | os.PathLike):
        raise SettingError(f"a Morris board is a name, a TOML file or a table, not {brief(board)}")
    if not isinstance(board, os.PathLike):
        board = "18" if board == "morris" else str(board)
        if (name := board.removeprefix("morris-")) in BUILT_IN:
            return _built_in(name)
        if re.fullmatch(r"morris-[0-9]+-[0-9a-f]{8}", board):
            raise SettingError(f"{board} is somebody's own Morris board: give its TOML file as the game")
        if not (os.path.exists(board) or re.search(r"[/\\.]", board)):
            raise SettingError(f"{unknown('Morris board', board, BUILT_IN)} (or give a board's TOML file)")
    table = read_toml(user_path(board), _MAX_BYTES)
    try:
        return find_board(table)
    except SettingError as error:
        raise SettingError(f"{board}: {error}") from None


DEFAULT = _built_in("18")
