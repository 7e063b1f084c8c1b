"""A position of the whole game, as people see it."""

import re
from typing import ClassVar

from morris.boards.files import DEFAULT
from morris.boards.geometry import Geometry
from morris.boards.picture import picture
from morris.guide import MorrisGuide
from morris.letters import letters, move_name, read_letters, unpacked
from morris.rules import in_hand, swap
from snowball import kit
from snowball.errors import PositionError, brief

_FEN = re.compile(r"(.+) ([WB]) ([0-9]{1,2}) ([0-9]{1,2}) ?\.?", re.IGNORECASE)
_SHADES = {"W": "light", "B": "dark"}


def _start(geometry: Geometry) -> str:
    return f"{'x' * geometry.size} W {geometry.pieces} {geometry.pieces}"


def _read(fen: str, geometry: Geometry) -> tuple[kit.Position, int]:
    if not (found := _FEN.fullmatch(" ".join(unpacked(fen).split()))):
        raise PositionError(f"it needs the board, the side to move and each hand, as in {_start(geometry)}")
    (white, black), turn = read_letters(found[1], geometry), "WB".index(found[2].upper())
    white_hand, black_hand = int(found[3]), int(found[4])
    if max(white.bit_count() + white_hand, black.bit_count() + black_hand) > geometry.pieces:
        raise PositionError(f"a side has more than {geometry.pieces} pieces")
    if (white_hand or black_hand) and black_hand != white_hand + turn:
        raise PositionError(
            "while placing, the hands are equal on White's turn, and Black has one more on its own"
        )
    position = kit.Position(white, black, white_hand | (black_hand << 4))
    return swap(position) if turn else position, turn


class MorrisBoard(kit.Board):
    """Its text is a letter for each point, the side to move, and White's and Black's pieces in hand.

    Each board's game has a subclass of its own, so that no player takes another board's positions.
    """

    geometry: ClassVar[Geometry]

    @classmethod
    def parse(cls, fen: str) -> tuple[kit.Position, int]:
        try:
            return _read(fen, cls.geometry)
        except PositionError as error:
            raise PositionError(f"bad Morris position {brief(fen)}: {error}") from None

    @classmethod
    def position_in(cls, text: str) -> kit.Position:
        return read_board(cls, text).position

    def fen(self) -> str:
        white = swap(self.position) if self.turn else self.position
        mover = "B" if self.turn else "W"
        return (
            f"{letters(white.own, white.foe, self.geometry)} {mover} {in_hand(white)} {in_hand(swap(white))}"
        )

    def notation(self, code: int) -> str:
        return move_name(code >> 10, (code >> 5) & 31, code & 31, self.geometry)

    def diagram(self) -> kit.Diagram:
        board, _, white, black = self.fen().split()
        names = self.geometry.names
        lines = tuple((names[a], names[b]) for a, b in self.geometry.edges)
        pieces = {name: _SHADES[letter] for name, letter in zip(names, board, strict=True) if letter != "x"}
        hands = f"; in hand: White {white}, Black {black}" if self.position.extra else ""
        caption = str(self.outcome or f"{self.game.sides[self.turn]} to move{hands}")
        return kit.Diagram(self.geometry.places, pieces, lines=lines, caption=caption, guide=MorrisGuide)

    def additions(self) -> dict[tuple[str, str], kit.Position]:
        """By kind and point, each position in which the side to move has one more piece."""
        own, foe, hands = self.position
        if own.bit_count() + in_hand(self.position) >= self.geometry.pieces:
            return {}
        empty = (
            (point, name) for point, name in enumerate(self.geometry.names) if not ((own | foe) >> point) & 1
        )
        return {("piece", name): kit.Position(own | (1 << point), foe, hands) for point, name in empty}

    def __str__(self) -> str:
        board, _, white, black = self.fen().split()
        mover = self.game.sides[self.turn]
        return f"{picture(board, self.geometry)}\n{mover} to move; in hand: White {white}, Black {black}"


class Board(MorrisBoard):
    """A position on the 18 points: the letters, the side to move, and White's and Black's pieces in hand."""

    geometry = DEFAULT
    start = _start(DEFAULT)


def board_class(geometry: Geometry) -> type[MorrisBoard]:
    return type(
        "Board", (MorrisBoard,), {"geometry": geometry, "start": _start(geometry), "__module__": __name__}
    )


def read_board(kind: type[MorrisBoard], text: str) -> MorrisBoard:
    """The letters alone are a game program's position: White to move, and no piece in hand."""
    if any(map(str.isdigit, text)):
        return kind(text)
    return kind.from_position((*read_letters(text, kind.geometry), 0), 0)
