"""What the board in the browser says about Morris."""

from collections.abc import Mapping, Sequence
from typing import Any

from morris.tablebase.tables import Tables, may_have_tables
from morris.tablebase.values import ranked_moves
from snowball import kit

_LETTERS = {"light": "W", "dark": "B"}
_SHADES = ("light", "dark")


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
        if shade == _SHADES[self.board.turn]:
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
