"""What the board in the browser says about Othello."""

from collections.abc import Mapping, Sequence
from typing import Any

from snowball import kit
from snowball.othello.geometry import SQUARES

_MARKS = {"dark": "X", "light": "O"}


class OthelloGuide(kit.Guide[Any]):
    brushes = ("dark", "light")

    def prompt(self, clicks: Sequence[str]) -> str:
        if self.board.legal_moves == ["pass"]:
            return f"{self.board.game.sides[self.board.turn]} can flip no disc, and must pass."
        return "Place a disc on a square with a dot."

    def refusal(self, clicks: Sequence[str], place: str) -> str:
        if self.board.legal_moves == ["pass"]:
            return self.prompt(clicks)
        return f"{place} is taken." if place in self.diagram.pieces else f"A disc on {place} would flip none."

    def tally(self, side: int) -> str:
        discs = self.board.discs[side]
        return f"{discs} disc{'s' * (discs != 1)}"

    def ending(self) -> str:
        cause = "The board is full" if sum(self.board.discs) == len(SQUARES) else "Neither side can move"
        return "{}: Black has {}, and White {}.".format(cause, *self.board.discs)

    def fen_of(self, pieces: Mapping[str, str], turn: int, hands: Sequence[int]) -> str:
        return "".join(_MARKS.get(pieces.get(square, ""), "-") for square in SQUARES) + " " + "XO"[turn]
