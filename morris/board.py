"""A position of the whole game, as people see it."""

import re

from morris.geometry import EDGES, POINTS
from morris.letters import letters, move_name, picture, read_letters, unpacked
from morris.rules import PIECES, in_hand, swap
from snowball import kit
from snowball.errors import PositionError, brief

_FEN = re.compile(r"(.+) ([WB]) ([0-9]) ([0-9]) ?\.?", re.IGNORECASE)
_PLACES = {name: ("abcdefg".index(name[0]), 6 - int(name[1])) for name in POINTS}
_LINES = tuple((POINTS[a], POINTS[b]) for a, b in EDGES)
_SHADES = {"W": "light", "B": "dark"}


def _read(fen: str) -> tuple[kit.Position, int]:
    if not (found := _FEN.fullmatch(" ".join(unpacked(fen).split()))):
        raise PositionError(f"it needs the board, the side to move and each hand, as in {Board.start}")
    (white, black), turn = read_letters(found[1]), "WB".index(found[2].upper())
    white_hand, black_hand = int(found[3]), int(found[4])
    if max(white.bit_count() + white_hand, black.bit_count() + black_hand) > PIECES:
        raise PositionError(f"a side has more than {PIECES} pieces")
    if (white_hand or black_hand) and black_hand != white_hand + turn:
        raise PositionError(
            "while placing, the hands are equal on White's turn, and Black has one more on its own"
        )
    position = kit.Position(white, black, white_hand | (black_hand << 4))
    return swap(position) if turn else position, turn


class Board(kit.Board):
    """Its text is the 18 letters, the side to move, and White's and Black's pieces in hand."""

    start = "xxxxxxxxxxxxxxxxxx W 8 8"

    @staticmethod
    def parse(fen: str) -> tuple[kit.Position, int]:
        try:
            return _read(fen)
        except PositionError as error:
            raise PositionError(f"bad Morris position {brief(fen)}: {error}") from None

    @classmethod
    def position_in(cls, text: str) -> kit.Position:
        return read_board(text).position

    def fen(self) -> str:
        white = swap(self.position) if self.turn else self.position
        mover = "B" if self.turn else "W"
        return f"{letters(white.own, white.foe)} {mover} {in_hand(white)} {in_hand(swap(white))}"

    def notation(self, code: int) -> str:
        return move_name(code >> 10, (code >> 5) & 31, code & 31)

    def diagram(self) -> kit.Diagram:
        board, _, white, black = self.fen().split()
        pieces = {name: _SHADES[letter] for name, letter in zip(POINTS, board, strict=True) if letter != "x"}
        hands = f"; in hand: White {white}, Black {black}" if self.position.extra else ""
        caption = str(self.outcome or f"{self.game.sides[self.turn]} to move{hands}")
        return kit.Diagram(_PLACES, pieces, lines=_LINES, caption=caption)

    def additions(self) -> dict[tuple[str, str], kit.Position]:
        """By kind and point, each position in which the side to move has one more piece."""
        own, foe, hands = self.position
        if own.bit_count() + in_hand(self.position) >= PIECES:
            return {}
        empty = (point for point in range(len(POINTS)) if not ((own | foe) >> point) & 1)
        return {("piece", POINTS[point]): kit.Position(own | (1 << point), foe, hands) for point in empty}

    def __str__(self) -> str:
        board, _, white, black = self.fen().split()
        mover = self.game.sides[self.turn]
        return f"{picture(board)}\n{mover} to move; in hand: White {white}, Black {black}"


def read_board(text: str) -> Board:
    """The 18 letters alone are a game program's position: White to move, and no piece in hand."""
    return Board(text) if any(map(str.isdigit, text)) else Board.from_position((*read_letters(text), 0), 0)
