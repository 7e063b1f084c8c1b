"""The Othello board as people see it, and games in the compact form."""

import re
from collections.abc import Iterator

from snowball import kit
from snowball.errors import PositionError, SettingError, brief
from snowball.kit import Diagram, Move, Position
from snowball.othello.geometry import SQUARES
from snowball.othello.guide import OthelloGuide
from snowball.othello.obf import format_obf, parse_obf
from snowball.othello.rules import PASS, signed

_PLACES = {name: (square % 8, square // 8) for square, name in enumerate(SQUARES)}
_SHADES = {"X": "dark", "O": "light"}
_PASSES = ("pass", "pa", "ps", "--")
# Whatever is neither a move nor punctuation is kept too, to be refused.
_WRITTEN_MOVE = re.compile(rf"{'|'.join(_PASSES)}|[a-z][0-9]+|[^-.,;!?\"']+")


class Board(kit.Board):
    """A position of Othello. Its text is OBF: X is Black, which moves first, and O is White."""

    start = "-" * 27 + "OX" + "-" * 6 + "XO" + "-" * 27 + " X"
    parse = staticmethod(parse_obf)

    def fen(self) -> str:
        return format_obf(self.position, self.turn)

    def notation(self, code: int) -> str:
        return "pass" if code == PASS else SQUARES[code]

    def parse_move(self, move: Move | str) -> Move:
        return super().parse_move("pass" if str(move).strip().lower() in _PASSES else move)

    def parse_moves(self, word: str) -> Iterator[Move]:
        """Moves may be run together, and passes left out."""
        board = self
        if not (written := _WRITTEN_MOVE.findall(word.lower())):
            raise PositionError(f"{brief(word)} is not a move")
        for text in written:
            for each in ["pass", text] if text not in _PASSES and board.legal_moves == ["pass"] else [text]:
                yield (move := board.parse_move(each))
                board = board.play(move)

    @property
    def discs(self) -> tuple[int, int]:
        """How many Black has, and how many White."""
        marks = self.fen()[:64]
        return marks.count("X"), marks.count("O")

    def _caption(self) -> str:
        state = self.outcome or f"{self.game.sides[self.turn]} to move"
        return "{}; Black {}, White {}".format(state, *self.discs)

    def diagram(self) -> Diagram:
        marks = zip(SQUARES, self.fen()[:64], strict=True)
        pieces = {name: _SHADES[mark] for name, mark in marks if mark != "-"}
        return Diagram(_PLACES, pieces, caption=self._caption(), guide=OthelloGuide)

    def additions(self) -> dict[tuple[str, str], Position]:
        """By kind and square, each position in which the side to move has one more disc, and flips none."""
        own, foe, turn = self.position
        empty = (square for square in range(64) if not (own | foe) >> square & 1)
        return {("disc", SQUARES[at]): Position(own | signed(1 << at), foe, turn) for at in empty}

    def __str__(self) -> str:
        marks = self.fen()
        rows = (f"{rank + 1} {' '.join(marks[8 * rank : 8 * rank + 8])}" for rank in range(8))
        return "\n".join(["  a b c d e f g h", *rows, self._caption()])


def compact(game: kit.Transcript) -> str:
    """A game on one line, such as `f5d6c3`, with no passes. Any start but the usual one goes before it."""
    if not (isinstance(game, kit.Transcript) and isinstance(game.start, Board)):
        raise SettingError(f"compact takes the Transcript of a game of Othello, not {brief(game)}")
    moves = "".join(str(move) for move in game.moves if move != "pass")
    return moves if moves and game.start == Board() else f"{game.start.fen()} {moves}".strip()
