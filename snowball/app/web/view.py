"""A game as the page needs it. The page knows no rules, so every move comes with its hops and captures."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from snowball.app.web.history import History, Ply
from snowball.app.web.roster import Seat
from snowball.checkers import GAME, Board
from snowball.checkers.rules import row_and_column
from snowball.engine.game.interface import Move
from snowball.players.player import Player

_SQUARES = {row_and_column(square): square + 1 for square in range(32)}
_DRAWS = {
    "repetition": "The same position came up three times.",
    "lack of progress": f"{GAME.quiet_limit // 2} moves each with no capture and no move of a man.",
    "length": "The game reached its greatest length.",
}


def _between(start: int, end: int) -> int:
    (top, left), (bottom, right) = row_and_column(start - 1), row_and_column(end - 1)
    return _SQUARES[(top + bottom) // 2, (left + right) // 2]


def _move(move: Move) -> dict[str, Any]:
    path = [int(square) for square in re.split("[-x]", move.notation)]
    captured = [_between(*hop) for hop in pairwise(path)] if "x" in move.notation else []
    return {"text": move.notation, "path": path, "captured": captured}


def position(board: Board) -> dict[str, Any]:
    return {"fen": board.fen(), "turn": board.turn, "pieces": board.pieces()}


def _step(step: Ply) -> dict[str, Any]:
    return position(step.board) | {
        "move": _move(step.move) if step.move else None,
        "seconds": step.seconds,
        "analysis": step.analysis.to_dict() if step.analysis else None,
        "comment": step.comment,
    }


def name(history: History, seats: Sequence[Seat], side: int) -> str:
    player = seats[side].player
    return player.name if player else history.tags.get(GAME.sides[side]) or "Person"


def _detail(seat: Seat) -> str:
    if not isinstance(seat.player, Player):
        return "outside player" if seat.player else ""
    budget = seat.player.budget
    limits = ((budget.depth, "depth {}"), (budget.seconds, "{:g} s a move"), (budget.nodes, "{:,} nodes"))
    parts = [form.format(limit) for limit, form in limits if limit]
    return ", ".join(parts) if seat.player.evaluator.searches else "no search"


def _outcome(history: History) -> dict[str, str] | None:
    if not (outcome := history.outcome):
        return None
    if not outcome.winner:
        return {"title": "Draw", "reason": _DRAWS[outcome.reason]}
    loser = GAME.sides[history.board.turn]
    has_pieces = any(piece.upper() == loser[0] for piece in history.board.pieces().values())
    lack = "has no move left." if has_pieces else "has no pieces left."
    reason = f"forfeits: {history.forfeit}" if history.forfeit else lack
    return {"title": str(outcome), "reason": f"{loser} {reason}"}


def game(history: History, seats: Sequence[Seat], awaits_person: bool) -> dict[str, Any]:
    return {
        "steps": [_step(step) for step in history.steps],
        "legal": [_move(move) for move in history.board.legal_moves] if awaits_person else [],
        "seats": [
            {"name": name(history, seats, side), "detail": _detail(seat), "choice": seat.choice}
            for side, seat in enumerate(seats)
        ],
        "outcome": _outcome(history),
        "tags": list(history.tags.items()),
        "note": history.note,
    }
