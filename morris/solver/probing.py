"""The true value of one board, and of each of its moves."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from morris.board import MorrisBoard, read_board
from morris.game import GAME, game_on
from morris.tablebase.tables import Tables
from morris.tablebase.values import entries_of, ranked_moves, verdict
from snowball.errors import PositionError, brief
from snowball.support import tabular


@dataclass(frozen=True, repr=False)
class Probe:
    """`value` is win, draw or loss for the side to move. `distance` counts the plies to the next capture or
    the end, and is None in a draw. `moves` has the same for each move, the best first."""

    board: MorrisBoard
    value: str
    distance: int | None
    moves: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        verdict = {"value": self.value, "distance": self.distance}
        return {"position": self.board.fen(), **verdict, "moves": self.moves}

    def __repr__(self) -> str:
        title = f"{GAME.sides[self.board.turn]} to move: {self.value}"
        if not self.moves:
            # Most often, an opening was given without its pieces in hand.
            hint = "" if self.board.position.extra else " (no piece is in hand)"
            return f"{title}, as the game is over{hint}"
        if self.distance:
            title += f", {self.distance} {'ply' if self.distance == 1 else 'plies'} from a capture or the end"
        rows = [[move["move"], move["value"], str(move["distance"] or "")] for move in self.moves]
        return f"{title}\n{tabular.as_text([['move', 'value', 'distance'], *rows], 2)}"


def probe(board: MorrisBoard | str, *, game: object = None) -> Probe:
    """The true value of a board or its text, and of each move. It needs the tables of `solve`.

    `game` says which board a text is of, as for `game_on`.
    """
    kind = cast(type[MorrisBoard], game_on("morris" if game is None else game).board)
    if isinstance(board, str):
        board = read_board(kind, board)
    if not isinstance(board, MorrisBoard if game is None else kind):
        raise PositionError(f"probe takes a {kind.game.name} Board or its text, not {brief(board)}")
    tables = Tables(board=board.geometry)
    (entry,) = entries_of(tables, np.array([board.position])).tolist()
    return Probe(board, **verdict(entry), moves=ranked_moves(board, tables))
