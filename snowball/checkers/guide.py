"""What the board in the browser says about checkers."""

from collections.abc import Mapping, Sequence
from typing import Any

from snowball.engine.game.guide import Guide


class CheckersGuide(Guide[Any]):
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
        if place in self._pieces_of(self.board.turn):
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
