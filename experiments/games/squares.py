"""Text and pictures for games on a board whose column c and row r is bit 8r + c of each side's word."""

import re
from typing import ClassVar

import numpy as np

from snowball import kit
from snowball.errors import PositionError


def square_name(bit: int) -> str:
    return f"{'abcdefgh'[bit % 8]}{bit // 8 + 1}"


class SquareBoard(kit.Board):
    """The text is each row from the first, and then the mover, such as `x../.../..o x`."""

    side: ClassVar[int]

    @classmethod
    def parse(cls, fen: str) -> tuple[kit.Position, int]:
        if not re.fullmatch("/".join([f"[xo.]{{{cls.side}}}"] * cls.side) + " [xo]", fen):
            raise PositionError(f"{fen!r} is not {cls.side} rows of x, o and . and then the mover")
        marks, turn = "".join(row.ljust(8) for row in fen[:-2].split("/")), "xo".index(fen[-1])
        words = [sum(1 << bit for bit, mark in enumerate(marks) if mark == each) for each in "xo"]
        signed = np.array(words, np.uint64).view(np.int64).tolist()
        return kit.Position(signed[turn], signed[1 - turn], 0), turn

    def _mark(self, bit: int) -> str:
        own, foe, _ = self.position
        return "xo"[self.turn] if own >> bit & 1 else "ox"[self.turn] if foe >> bit & 1 else "."

    def fen(self) -> str:
        span = range(self.side)
        return "/".join("".join(self._mark(8 * r + c) for c in span) for r in span) + f" {'xo'[self.turn]}"

    def diagram(self) -> kit.Diagram:
        bits = [8 * row + column for row in range(self.side) for column in range(self.side)]
        places = {square_name(bit): (bit % 8, self.side - 1 - bit // 8) for bit in bits}
        shades = {"x": "dark", "o": "light"}
        pieces = {square_name(bit): shades[mark] for bit in bits if (mark := self._mark(bit)) in shades}
        return kit.Diagram(places, pieces)
