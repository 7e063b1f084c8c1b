"""The 18 letters of a board: reading them as people type them, writing them, and drawing them."""

import re
import unicodedata

from morris.geometry import POINTS
from snowball.errors import PositionError

# What a spreadsheet, a word processor or Markdown puts between and around the letters.
_PACKING = re.compile(r"^```\w*$|[,;\"'`\u2018\u2019\u201c\u201d\u200b\u200e\u200f\ufeff]", re.MULTILINE)
# What a program prints around its board.
_PRINTED = re.compile(
    r"Board Position *:|(?:Positions evaluated by static estimation|MINIMAX estimate) *:[ \t]*\S*", re.I
)
_PICTURE = r"""
6 {15}-----------{16}-----------{17}
  | \         |         / |
5 |   {12}-------{13}-------{14}   |
  |   | \     |     / |   |
4 |   |   {9}---{10}---{11}   |   |
  |   |   |       |   |   |
3 |   |   |       {6}---{7}---{8}
  |   |   |       |   |   |
2 |   |   {4}-------{5}   |   |
  |   | /           \ |   |
1 |   {2}---------------{3}   |
  | /                   \ |
0 {0}-----------------------{1}
  a   b   c   d   e   f   g
"""


def unpacked(text: str) -> str:
    """Pasted text in a keyboard's characters, with spaces for what is no part of a position."""
    return _PACKING.sub(" ", unicodedata.normalize("NFKC", text).replace("×", "x"))


def read_letters(text: str) -> tuple[int, int]:
    """White's and Black's points. Blank space, commas, quotes and letter case do not matter."""
    text = _PRINTED.sub(lambda found: " " * len(found[0]), unpacked(text))
    white = black = count = 0
    for row, line in enumerate(text.splitlines(), 1):
        for column, letter in enumerate(line, 1):
            if letter.isspace():
                continue
            if letter not in "WwBbXx":
                raise PositionError(f"{letter!r} at line {row}, column {column} is not W, B or x")
            if count < len(POINTS):
                white |= (letter in "Ww") << count
                black |= (letter in "Bb") << count
            elif count == len(POINTS):
                first_extra = f"the first extra one is at line {row}, column {column}"
            count += 1
    if count != len(POINTS):
        place = first_extra if count > len(POINTS) else f"it ends before point {count} ({POINTS[count]})"
        raise PositionError(f"a board has {len(POINTS)} letters, and this has {count}: {place}")
    return white, black


def letters(white: int, black: int) -> str:
    return "".join("W" if (white >> p) & 1 else "B" if (black >> p) & 1 else "x" for p in range(len(POINTS)))


def picture(board: str) -> str:
    return _PICTURE.format(*board.replace("x", ".")).strip("\n")


def move_name(origin: int, target: int, removed: int) -> str:
    """`d6` places, `a0-g0` moves, and `xb1` after either removes. A number past 17 stands for no point."""
    names = [POINTS[point] if point < len(POINTS) else "" for point in (origin, target, removed)]
    return "-".join(filter(None, names[:2])) + (f"x{names[2]}" if names[2] else "")
