"""Players that are not ours: any Python object that picks a move for a board."""

import contextlib
import traceback
from collections.abc import Iterator
from typing import Any

from snowball.engine.game.interface import Board, Game, Move
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.errors import Forfeit, NoAnswer, PositionError

_NO_BUDGET = Budget()


def picks_moves(thing: object) -> bool:
    return callable(getattr(thing, "choose", None)) or callable(thing)


@contextlib.contextmanager
def _forfeiting() -> Iterator[None]:
    """A fault in the player loses it the game, and not the user a whole tournament."""
    try:
        yield
    except (Forfeit, NoAnswer):
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise Forfeit(f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})") from error


class OutsidePlayer:
    """Wraps a function of the board, or an object with `choose(board)`, which returns a move or its text.

    The object may also have a `name`, and `begin_game(board)`, `end_game(board)` and `end_match()`.
    With `set_limits(budget, clock)`, it hears before each move how much it may search.
    """

    def __init__(self, chooser: Any, game: Game, name: str = "", budget: Budget = _NO_BUDGET) -> None:
        self._chooser, self.game, self.budget = chooser, game, budget
        own_name = getattr(chooser, "name", None) or getattr(chooser, "__name__", type(chooser).__name__)
        self.name = name or str(own_name)

    def with_name(self, name: str) -> "OutsidePlayer":
        return OutsidePlayer(self._chooser, self.game, name, self.budget)

    @property
    def takes_limits(self) -> bool:
        return hasattr(self._chooser, "set_limits")

    @property
    def own_budget(self) -> Budget:
        """The limits that the object was made with, as a `HubPlayer` may be."""
        own = getattr(self._chooser, "budget", None)
        return own if self.takes_limits and isinstance(own, Budget) else _NO_BUDGET

    def told(self, budget: Budget) -> "OutsidePlayer":
        """The same player with these limits, if it takes any."""
        return OutsidePlayer(self._chooser, self.game, self.name, budget) if self.takes_limits else self

    def shares_state_with(self, other: object) -> bool:
        """Whether the two are one object that follows a game, and so cannot take both sides of it."""
        is_same = isinstance(other, OutsidePlayer) and other._chooser is self._chooser
        return is_same and hasattr(self._chooser, "begin_game")

    def _tell(self, event: str, *details: object) -> None:
        if listener := getattr(self._chooser, event, None):
            with _forfeiting():
                listener(*details)

    def begin_game(self, board: Board) -> None:
        self._tell("begin_game", board)

    def end_game(self, board: Board) -> None:
        with contextlib.suppress(Forfeit):  # the result already stands
            self._tell("end_game", board)

    def end_match(self) -> None:
        with contextlib.suppress(Forfeit):
            self._tell("end_match")

    def choose(self, board: Board, clock: Clock | None = None) -> Move:
        """A legal move, or `Forfeit` with the reason."""
        self._tell("set_limits", self.budget, clock)
        with _forfeiting():
            move = getattr(self._chooser, "choose", self._chooser)(board)
        try:
            return board.parse_move(move)
        except PositionError as error:
            raise Forfeit(str(error)) from None

    def __str__(self) -> str:
        return f"{self.name}:{self.budget}" if self.budget else self.name

    def __repr__(self) -> str:
        return f"<Outside player {self.name}: {self.game.name}>"
