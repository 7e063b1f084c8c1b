"""What the board in the browser asks of a game, beyond its diagram."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from snowball.engine.compiled.diagnosis import raised
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.interface import Board, Move
from snowball.errors import SettingError, SnowballError

B = TypeVar("B", bound=Board)


def diagram_of(board: Board) -> Diagram:
    try:
        diagram = board.diagram()
    except Exception as error:
        cause = error if isinstance(error, SnowballError) else raised(error)
        raise SettingError(f"the diagram of {board.game.name} failed at {board.fen()}: {cause}") from None
    if not isinstance(diagram, Diagram):
        raise SettingError(
            f"{board.game.name} has no picture to play on: its Board needs a diagram() that gives a Diagram"
        )
    return diagram


def _named_places(notation: str, diagram: Diagram) -> list[str]:
    """The longest names first, and none from the middle of a number."""
    names = "|".join(map(re.escape, sorted(diagram.places, key=len, reverse=True)))
    between_digits = "(?<=[0-9])(?=[0-9])"
    return re.findall(rf"(?!{between_digits})(?:{names})(?!{between_digits})", notation)


class Guide(Generic[B]):
    """Leads a person through a move from `board`. Every method has a default that fits any game.

    A game that can say more subclasses this, and gives the class as its diagram's `guide`. These are not
    methods of `Board`, so that they cannot clash with a game's own. `clicks` are the places picked so far.
    """

    # What the position editor may put down: `dark`, `light`, `dark king` or `light king`. It needs `fen_of`.
    brushes: ClassVar[Sequence[str]] = ()

    def __init__(self, board: B) -> None:
        self.board, self.diagram = board, diagram_of(board)

    def clicks(self, move: Move) -> Sequence[str]:
        """The places that the notation names, or else those left and filled. A move with none is a button."""
        before, after = self.diagram.pieces, diagram_of(self.board.play(move)).pieces
        changed = [place for place in self.diagram.places if before.get(place) != after.get(place)]
        filled = [place for place in changed if place not in before] or [p for p in changed if p in after]
        shades = {after[place] for place in filled}
        left = [place for place in changed if place not in after and before[place] in shades]
        named = _named_places(move.notation, self.diagram)
        is_circle = len(named) > 2 and named[0] == named[-1]
        if is_circle or (set(named) & set(changed) and set(left) <= set(named)):
            return named
        return [*left, *filled] or changed

    def prompt(self, clicks: Sequence[str]) -> str:
        """What to do next, where that is not plain. With no text, the page has its own."""
        return ""

    def refusal(self, clicks: Sequence[str], place: str) -> str:
        """Why no move goes on to this place. With no text, the page has its own."""
        return ""

    def in_hand(self, side: int) -> int:
        """How many pieces to draw beside the board."""
        return 0

    def tally(self, side: int) -> str:
        """What a side has, in a few words. With no text, the page counts its pieces."""
        return ""

    def ending(self) -> str:
        """Why the game is over. With no text, the page has its own."""
        return ""

    def values_note(self) -> str:
        """How to read `values`. With no text, the page offers none."""
        return ""

    def values(self) -> Mapping[str, tuple[str, str]]:
        """By notation and best first: `win`, `draw` or `loss` for the mover, and a short remark."""
        raise SettingError(f"{self.board.game.name} has no true values")

    def fen_of(self, pieces: Mapping[str, str], turn: int, hands: Sequence[int]) -> str:
        """With `brushes`: the text of a position that was set up. It need not be legal."""
        raise SettingError(f"a position of {self.board.game.name} is given as text")


def guide_of(board: Board) -> Guide[Board]:
    return (diagram_of(board).guide or Guide)(board)
