"""A position as people see it: its text, its diagram, and its guide in the browser."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from morris.boards import DEFAULT
from morris.geometry import Geometry, picture
from morris.letters import letters, move_name, read_letters, unpacked
from morris.measures import position_on
from morris.rules import in_hand, swap
from morris.tablebase import Tables, may_have_tables, ranked_moves
from snowball import kit
from snowball.errors import PositionError, brief

_FEN = re.compile(r"(.+) ([WB]) ([0-9]{1,2}) ([0-9]{1,2}) ?\.?", re.IGNORECASE)
_NAMED_POINT, _NUMBERED_POINT = "[a-z][0-9]{1,2}", r"[0-9]{1,2}(?![0-9/:.]|\s[a-z]{3})"
_DASHES = r"[-\u2010-\u2015\u2212]+"
_SHADES = ("light", "dark")
_LETTERS = {"light": "W", "dark": "B"}


def _start(geometry: Geometry) -> str:
    return f"{'x' * geometry.size} W {geometry.pieces} {geometry.pieces}"


def _move_pattern(geometry: Geometry) -> str:
    point = f"(?:{_NAMED_POINT}|{_NUMBERED_POINT})" if _has_numbers(geometry) else _NAMED_POINT
    return rf"{point}(?:\s?(?:{_DASHES}|[x×])\s?{point})*"


def _has_numbers(geometry: Geometry) -> bool:
    """Records of Nine Men's Morris may number the points from 1 to 24, by rows from the top left."""
    return geometry.built_in == "nine"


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
    return position_on(geometry, swap(position) if turn else position), turn


class MorrisBoard(kit.Board):
    """Its text is a letter for each point, the side to move, and White's and Black's pieces in hand.

    Each board's game has a subclass of its own, so that no player takes another board's positions.
    """

    geometry: ClassVar[Geometry]
    position_pattern = "[WBx]{12}"

    @classmethod
    def parse(cls, fen: str) -> tuple[kit.Position, int]:
        try:
            return _read(fen, cls.geometry)
        except PositionError as error:
            raise PositionError(f"bad Morris position {brief(fen)}: {error}") from None

    @classmethod
    def from_position(cls, position: Sequence[int], turn: int, past: tuple[kit.Position, ...] = ()) -> Self:
        board = super().from_position(position, turn, past)
        board.position = position_on(cls.geometry, board.position)
        return board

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

    def parse_move(self, move: kit.Move | str) -> kit.Move:
        text = re.sub(_DASHES, "-", "".join(unpacked(str(move)).split())).rstrip(".")
        if _has_numbers(self.geometry) and text[:1].isdigit():
            names = {str(number): name for number, name in enumerate(self.geometry.names, 1)}
            text = re.sub("[0-9]+", lambda number: names.get(number[0], number[0]), text)
        return super().parse_move(text)

    def diagram(self) -> kit.Diagram:
        board, _, white, black = self.fen().split()
        names = self.geometry.names
        lines = tuple((names[a], names[b]) for a, b in self.geometry.edges)
        taken = ((name, letter) for name, letter in zip(names, board, strict=True) if letter != "x")
        pieces = {name: _SHADES["WB".index(letter)] for name, letter in taken}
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
    move_pattern = _move_pattern(DEFAULT)


def board_class(geometry: Geometry) -> type[MorrisBoard]:
    attributes = {"geometry": geometry, "start": _start(geometry), "move_pattern": _move_pattern(geometry)}
    return type("Board", (MorrisBoard,), attributes | {"__module__": __name__})


def read_board(kind: type[MorrisBoard], text: str) -> MorrisBoard:
    """The letters alone are a game program's position: White to move, and no piece in hand."""
    if any(map(str.isdigit, text)):
        return kind(text)
    return kind.from_position((*read_letters(text, kind.geometry), 0), 0)


class MorrisGuide(kit.Guide[Any]):
    """A move's clicks are the piece to move, unless one is placed; its point; and any piece to remove."""

    brushes = _SHADES

    def in_hand(self, side: int) -> int:
        return int(self.board.fen().split()[2 + side])

    def _on_board(self, side: int) -> int:
        return list(self.diagram.pieces.values()).count(_SHADES[side])

    @property
    def _places(self) -> bool:
        return self.in_hand(self.board.turn) > 0

    def _has_closed_a_mill(self, clicks: Sequence[str]) -> bool:
        return len(clicks) == (1 if self._places else 2)

    def prompt(self, clicks: Sequence[str]) -> str:
        if self._has_closed_a_mill(clicks):
            return "A mill! Remove a piece with a red ring."
        if self._places:
            return "Place a piece on an empty point."
        if self._on_board(self.board.turn) == 3:
            return "With three left, a piece with a ring may hop to any empty point."
        return "Slide a piece with a ring along a line, to the next point."

    def refusal(self, clicks: Sequence[str], place: str) -> str:
        shade, foe = self.diagram.pieces.get(place), 1 - self.board.turn
        if self._has_closed_a_mill(clicks):
            if shade == _SHADES[foe]:
                return f"The piece on {place} is in a mill, which protects it."
            return "First remove a piece with a red ring."
        if self._places:
            is_own = shade == _SHADES[self.board.turn]
            return f"{place} is taken." + " No piece moves until all are placed." * is_own
        if not clicks and shade == _SHADES[self.board.turn]:
            return f"The piece on {place} is blocked."
        if clicks and not shade:
            return f"{place} is not next to {clicks[0]}, and only a side with three pieces may hop."
        return ""

    def tally(self, side: int) -> str:
        held = self.in_hand(side)
        return f"{held} in hand" if held else ""

    def ending(self) -> str:
        game, outcome = self.board.game, self.board.outcome
        if outcome.winner:
            loser = 1 - game.sides.index(outcome.winner)
            lack = "has fewer than three pieces" if self._on_board(loser) < 3 else "cannot move"
            return f"{game.sides[loser]} {lack}."
        if outcome.reason == "lack of progress":
            return f"{game.quiet_limit // 2} moves each with no capture."
        return ""

    def values_note(self) -> str:
        note = "A number counts the plies to the next capture or the end."
        return note if may_have_tables(self.board.geometry) else ""

    def values(self) -> Mapping[str, tuple[str, str]]:
        ranked = ranked_moves(self.board, Tables(board=self.board.geometry))
        return {each["move"]: (each["value"], str(each["distance"] or "")) for each in ranked}

    def fen_of(self, pieces: Mapping[str, str], turn: int, hands: Sequence[int]) -> str:
        letters = "".join(_LETTERS.get(pieces.get(point, ""), "x") for point in self.diagram.places)
        return f"{letters} {'WB'[turn]} {hands[0]} {hands[1]}"
