"""A position's text, in Edax's OBF: a mark for each square from a1 to h8, and then the mover's."""

import re
import unicodedata

from snowball.errors import PositionError, brief
from snowball.kit import Position
from snowball.othello.rules import signed

# Edax's other marks, the dashes of word processors, and what may stand between rows or round the text.
_SPELLINGS = str.maketrans(
    "*BW._\u2010\u2011\u2013\u2212", "XXO------", "/|,\"'`\u201c\u201d\u2018\u2019\u200b\ufeff"
)
_MOVER = re.compile(r"\b(?:(B)LACK|(W)HITE)(?: TO MOVE)?\b")


def _marks(text: str) -> str:
    # Edax's scores follow a semicolon.
    typed = re.split("[;%]", unicodedata.normalize("NFKC", text))[0].upper()
    marks = "".join(_MOVER.sub(r"\1\2", typed).translate(_SPELLINGS).split())
    if stray := re.search("[^XO-]", marks):
        raise PositionError(f"a square is X, O or -, not {stray[0]!r}")
    if len(marks) != 65:
        raise PositionError(f"it needs 64 squares and then the mover, and has {len(marks)} marks in all")
    if marks[64] == "-":
        raise PositionError("the mover, which follows the 64 squares, is X or O")
    return marks


def parse_obf(fen: str) -> tuple[Position, int]:
    try:
        marks = _marks(fen)
    except PositionError as error:
        raise PositionError(f"bad Othello position {brief(fen, 72)}: {error}") from None
    turn = "XO".index(marks[64])
    discs = [signed(sum(1 << square for square in range(64) if marks[square] == mark)) for mark in "XO"]
    return Position(discs[turn], discs[1 - turn], turn), turn


def format_obf(position: Position, turn: int) -> str:
    own, foe = "XO"[turn], "OX"[turn]
    marks = (own if position.own >> at & 1 else foe if position.foe >> at & 1 else "-" for at in range(64))
    return f"{''.join(marks)} {own}"
