"""Players that are not ours: any Python object that picks a move for a board."""

import contextlib
import traceback
from collections.abc import Iterator
from typing import Any

from snowball.engine.game.interface import Board, Game, Move
from snowball.errors import Forfeit, PositionError


def picks_moves(thing: object) -> bool:
    return callable(getattr(thing, "choose", None)) or callable(thing)


@contextlib.contextmanager
def _forfeiting() -> Iterator[None]:
    """A fault in the player loses it the game, and not the user a whole tournament."""
    try:
        yield
    except Forfeit:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise Forfeit(f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})") from error


class OutsidePlayer:
    """Wraps a function of the board, or an object with `choose(board)`, which returns a move or its text.

    The object may also have a `name`, and `begin_game(board)` and `end_game(board)`.
    """

    def __init__(self, chooser: Any, game: Game, name: str = "") -> None:
        self._chooser, self.game = chooser, game
        own_name = getattr(chooser, "name", None) or getattr(chooser, "__name__", type(chooser).__name__)
        self.name = name or str(own_name)

    def with_name(self, name: str) -> "OutsidePlayer":
        return OutsidePlayer(self._chooser, self.game, name)

    def shares_state_with(self, other: object) -> bool:
        """Whether the two are one object that follows a game, and so cannot take both sides of it."""
        is_same = isinstance(other, OutsidePlayer) and other._chooser is self._chooser
        return is_same and hasattr(self._chooser, "begin_game")

    def _tell(self, event: str, board: Board) -> None:
        if listener := getattr(self._chooser, event, None):
            with _forfeiting():
                listener(board)

    def begin_game(self, board: Board) -> None:
        self._tell("begin_game", board)

    def end_game(self, board: Board) -> None:
        with contextlib.suppress(Forfeit):  # the result already stands
            self._tell("end_game", board)

    def choose(self, board: Board) -> Move:
        """A legal move, or `Forfeit` with the reason."""
        with _forfeiting():
            move = getattr(self._chooser, "choose", self._chooser)(board)
        try:
            return board.parse_move(move)
        except PositionError as error:
            raise Forfeit(str(error)) from None

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Outside player {self.name}: {self.game.name}>"
