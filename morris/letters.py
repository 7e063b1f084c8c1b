"""The letters of a position, one for each point: reading them as people type them, and writing them."""

import functools
import re
import unicodedata

from morris.boards import DEFAULT, built_in_boards
from morris.geometry import Geometry
from snowball.errors import PositionError

# What a spreadsheet, a word processor or Markdown puts between and around the letters.
_PACKING = re.compile(r"^```\w*$|[,;\"'`\u2018\u2019\u201c\u201d\u200b\u200e\u200f\ufeff]", re.MULTILINE)
# What a program prints around its board.
_PRINTED = re.compile(
    r"Board Position *:|(?:Positions evaluated by static estimation|MINIMAX estimate) *:[ \t]*\S*", re.I
)


def unpacked(text: str) -> str:
    """Pasted text in a keyboard's characters, with spaces for what is no part of a position."""
    return _PACKING.sub(" ", unicodedata.normalize("NFKC", text).replace("×", "x"))


def _boards_that_fit(count: int, flag: str) -> str:
    names = [f"{flag} {b.built_in}" if flag else b.game_name for b in built_in_boards() if b.size == count]
    if names:
        return f"; {count} letters fit {' or '.join(names)}"
    return f"; for a board of your own, give {flag} FILE" if flag and count else ""


def read_letters(text: str, geometry: Geometry = DEFAULT, flag: str = "") -> tuple[int, int]:
    """White's and Black's points. Blank space, commas, quotes and letter case do not matter.

    `flag` is how a command is given another board.
    """
    text = _PRINTED.sub(lambda found: " " * len(found[0]), unpacked(text))
    white = black = count = 0
    for row, line in enumerate(text.splitlines(), 1):
        for column, letter in enumerate(line, 1):
            if letter.isspace():
                continue
            if letter not in "WwBbXx":
                raise PositionError(f"{letter!r} at line {row}, column {column} is not W, B or x")
            if count < geometry.size:
                white |= (letter in "Ww") << count
                black |= (letter in "Bb") << count
            elif count == geometry.size:
                first_extra = f"the first extra one is at line {row}, column {column}"
            count += 1
    if count != geometry.size:
        place = (
            first_extra
            if count > geometry.size
            else f"it ends before point {count} ({geometry.names[count]})"
        )
        others = _boards_that_fit(count, flag)
        raise PositionError(f"a board has {geometry.size} letters, and this has {count}: {place}{others}")
    return white, black


def letters(white: int, black: int, geometry: Geometry = DEFAULT) -> str:
    return "".join("W" if (white >> p) & 1 else "B" if (black >> p) & 1 else "x" for p in geometry.points)


@functools.cache
def move_name(origin: int, target: int, removed: int, geometry: Geometry) -> str:
    """`d6` places, `a0-g0` moves, and `xb1` after either removes. A number past the last is no point."""
    names = [geometry.names[point] if point < geometry.size else "" for point in (origin, target, removed)]
    return "-".join(filter(None, names[:2])) + (f"x{names[2]}" if names[2] else "")
