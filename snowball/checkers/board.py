"""The checkers board as people see it: numbered squares, FEN, standard notation and its picture."""

import functools
import re
from collections.abc import Mapping, Sequence

from snowball.checkers.fen import MAX_PIECES, format_fen, parse_fen, to_squares
from snowball.checkers.rules import row_and_column, square_number, unpack, visited_squares
from snowball.engine.game import interface as game
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.guide import Guide
from snowball.engine.game.position import Position
from snowball.support.files.text import as_typed

_PLACES = {str(square + 1): (x, y) for square, (y, x) in enumerate(map(row_and_column, range(32)))}


@functools.lru_cache(maxsize=4096)
def _notation(code: int, turn: int) -> str:
    return ("x" if code & 1 else "-").join(map(str, visited_squares(code, turn)))


class Board(game.Board):
    """A position of English draughts. Black starts on squares 1 to 12 and moves first."""

    start = "B:W21-32:B1-12"
    parse = staticmethod(parse_fen)

    def fen(self) -> str:
        return format_fen(self.position, self.turn)

    def notation(self, code: int) -> str:
        return _notation(code, self.turn)

    def parse_move(self, move: game.Move | str) -> game.Move:
        """A jump may also be given by its ends alone, where only one has them."""
        squares = re.split(r"[-x:\s]+", as_typed(str(move)).strip().lower().rstrip("!?.,"))
        ends = [square.removeprefix("0") for square in squares]
        paths = {legal: re.split("[-x]", legal.notation) for legal in self.legal_moves}
        fitting = [legal for legal, path in paths.items() if ends == path]
        fitting = fitting or [legal for legal, path in paths.items() if ends == [path[0], path[-1]]]
        return fitting[0] if len(fitting) == 1 else super().parse_move(move)

    def pieces(self) -> dict[int, str]:
        """What stands on each occupied square: `b` or `w` for a man, `B` or `W` for a king."""
        black, white, kings = to_squares(self.position, self.turn)
        colours = {number: "b" if number in black else "w" for number in sorted(black | white)}
        return {number: colour.upper() if number in kings else colour for number, colour in colours.items()}

    def diagram(self) -> Diagram:
        pieces = {str(square): piece for square, piece in self.pieces().items()}
        return Diagram(
            _PLACES,
            {name: "dark" if piece in "bB" else "light" for name, piece in pieces.items()},
            crowned=[name for name, piece in pieces.items() if piece.isupper()],
            caption=str(self.outcome or f"{self.game.sides[self.turn]} to move"),
            guide=CheckersGuide,
        )

    def additions(self) -> dict[tuple[str, str], Position]:
        """By kind and square, each position in which the side to move has one more piece."""
        own, foe, kings = self.position
        if own.bit_count() >= MAX_PIECES:
            return {}
        found = {}
        for square in range(32):
            bit, name = unpack(1 << square), str(square_number(square, self.turn))
            if not (own | foe) & bit:
                if square < 28:  # a man on the last row would have been crowned
                    found["man", name] = Position(own | bit, foe, kings)
                found["king", name] = Position(own | bit, foe, kings | bit)
        return found

    def __str__(self) -> str:
        rows, pieces = [[" "] * 8 for _ in range(8)], self.pieces()
        for square in range(32):
            row, column = row_and_column(square)
            rows[row][column] = pieces.get(square + 1, ".")
        return "\n".join(" ".join(row).rstrip() for row in rows)


class CheckersGuide(Guide[Board]):
    brushes = ("dark", "dark king", "light", "light king")

    @property
    def _must_capture(self) -> bool:
        return any("x" in move.notation for move in self.board.legal_moves)

    def _pieces_of(self, side: int) -> list[str]:
        return [place for place, shade in self.diagram.pieces.items() if shade == ("dark", "light")[side]]

    def _next_places(self, clicks: Sequence[str]) -> list[str]:
        paths = (list(self.clicks(move)) for move in self.board.legal_moves)
        return list(dict.fromkeys(p[len(clicks)] for p in paths if p[: len(clicks)] == list(clicks)))

    def prompt(self, clicks: Sequence[str]) -> str:
        if len(clicks) > 1:
            return "Choose which way to jump next." if self._next_places(clicks)[1:] else "Keep jumping."
        return "A capture is forced, by a piece with an amber ring." if self._must_capture else ""

    def refusal(self, clicks: Sequence[str], place: str) -> str:
        if len(clicks) > 1:
            return f"The jump must go on, to {' or '.join(self._next_places(clicks))}."
        if not clicks and place in self._pieces_of(self.board.turn):
            if self._must_capture:
                return f"A capture is forced, by the piece on {' or '.join(self._next_places([]))}."
            return f"The piece on {place} is blocked."
        if not clicks or place in self.diagram.pieces:
            return ""
        (origin,), places = clicks, self.diagram.places
        rows_forward = (places[place][1] - places[origin][1]) * (-1 if self.board.turn else 1)
        if rows_forward < 0 and origin not in self.diagram.crowned:
            return "A man cannot go backwards. Only a king can."
        if self._must_capture:
            return f"A capture is forced: jump to {' or '.join(self._next_places(clicks))}."
        return "A piece moves one square diagonally, unless it jumps a foe."

    def tally(self, side: int) -> str:
        pieces = self._pieces_of(side)
        counts = {"piece": len(pieces), "king": len(set(pieces) & set(self.diagram.crowned))}
        return " · ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())

    def ending(self) -> str:
        game, outcome = self.board.game, self.board.outcome
        assert outcome
        if outcome.winner:
            lack = "move" if self._pieces_of(self.board.turn) else "pieces"
            return f"{game.sides[self.board.turn]} has no {lack} left."
        if outcome.reason == "lack of progress":
            return f"{game.quiet_limit // 2} moves each with no capture and no move of a man."
        return ""

    def fen_of(self, pieces: Mapping[str, str], turn: int, hands: Sequence[int]) -> str:
        def listed(shade: str) -> str:
            own = (place for place in self.diagram.places if pieces.get(place, "").startswith(shade))
            return ",".join("K" * pieces[place].endswith("king") + place for place in own)

        return f"{'BW'[turn]}:W{listed('light')}:B{listed('dark')}"
