"""The Othello board as people see it: its text, its picture, and games in the compact form."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from snowball import kit
from snowball.errors import PositionError, SettingError, brief
from snowball.kit import Diagram, Move, Position
from snowball.othello.rules import PASS, SQUARES, signed

_PLACES = {name: (square % 8, square // 8) for square, name in enumerate(SQUARES)}
_SHADES = {"X": "dark", "O": "light"}
_MARKS = {"dark": "X", "light": "O"}
_PASSES = ("pass", "pa", "ps", "--")
# Whatever is neither a move nor punctuation is kept too, to be refused.
_WRITTEN_MOVE = re.compile(rf"{'|'.join(_PASSES)}|[a-z][0-9]+|[^-.,;!?\"']+")
# Edax's other marks, the dashes of word processors, and what may stand between rows or round the text.
_SPELLINGS = str.maketrans(
    "*BW._\u2010\u2011\u2013\u2212", "XXO------", "/|,\"'`\u201c\u201d\u2018\u2019\u200b\ufeff"
)
_MOVER = re.compile(r"\b(?:(B)LACK|(W)HITE)(?: TO MOVE)?\b")
# As in chess: rank 8 comes first, a digit counts empty squares, and the clocks may follow.
_BY_RANKS = re.compile(r"((?:[pP1-8]{1,8}/){7}[pP1-8]{1,8})\s+([bw])(?:\s+-){0,2}(?:\s+[0-9]+){0,2}")
_OUR_VARIANT = re.compile(
    r"(?:(?:standard|normal|othello|reversi|flipello|from position|xot|8x8|\?)\s*)*", re.I
)


def _from_ranks(ranks: str, mover: str) -> str:
    rows = [re.sub("[1-8]", lambda run: "-" * int(run[0]), rank) for rank in reversed(ranks.split("/"))]
    if any(len(row) != 8 for row in rows):
        raise PositionError("each rank needs 8 squares")
    return "".join(rows).replace("p", "X").replace("P", "O") + mover


def _marks(text: str) -> str:
    if by_ranks := _BY_RANKS.fullmatch(text.strip()):
        text = _from_ranks(*by_ranks.groups())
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


def _parse_obf(fen: str) -> tuple[Position, int]:
    """Edax's OBF has a mark for each square from a1 to h8, and then the mover's."""
    try:
        marks = _marks(fen)
    except PositionError as error:
        raise PositionError(f"bad Othello position {brief(fen, 72)}: {error}") from None
    turn = "XO".index(marks[64])
    discs = [signed(sum(1 << square for square in range(64) if marks[square] == mark)) for mark in "XO"]
    return Position(discs[turn], discs[1 - turn], turn), turn


class Board(kit.Board):
    """A position of Othello. Its text is OBF: X is Black, which moves first, and O is White."""

    start = "-" * 27 + "OX" + "-" * 6 + "XO" + "-" * 27 + " X"
    parse = staticmethod(_parse_obf)
    # A square before a colon has one of Edax's scores, and is not played.
    move_pattern = r"'?(?:[a-z][0-9](?!:)|(?:pass|pa|ps)(?![a-z]{2})(?![a-z]\b)|--(?!-))"
    position_pattern = r"(?=.*[XO])[-XO*._]{24}|(?:[p1-8]+/){5}"

    @classmethod
    def check_tag(cls, name: str, value: str) -> None:
        if name.lower() == "variant" and not _OUR_VARIANT.fullmatch(value.strip()):
            raise PositionError(f"it is of {brief(value)}, not of standard Othello on 8x8")

    def fen(self) -> str:
        (own, foe, _), mine, theirs = self.position, "XO"[self.turn], "OX"[self.turn]
        marks = (mine if own >> at & 1 else theirs if foe >> at & 1 else "-" for at in range(64))
        return f"{''.join(marks)} {mine}"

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


class OthelloGuide(kit.Guide[Board]):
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
