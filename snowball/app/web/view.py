"""A game as the page needs it."""

from collections.abc import Sequence
from typing import Any

from snowball.app.web import advice, pictures
from snowball.app.web.history import History, Ply
from snowball.app.web.roster import Seat
from snowball.app.web.scene import scene
from snowball.engine.game.guide import guide_of
from snowball.engine.game.interface import Outcome


def _step(earlier: Ply | None, step: Ply) -> dict[str, Any]:
    return pictures.position(step.board) | {
        "move": pictures.move(earlier.board, step.move) if earlier and step.move else None,
        "seconds": step.seconds,
        "analysis": step.analysis.to_dict() if step.analysis else None,
        "comment": step.comment,
        "mark": step.mark,
    }


def _reason(history: History, outcome: Outcome) -> str:
    board, last = history.board, history.steps[-1].move
    if history.forfeit:
        return f"{board.game.sides[board.turn]} forfeits: {history.forfeit}"
    usual = {
        "repetition": "The same position came up three times.",
        "lack of progress": f"{board.game.quiet_limit} plies went by without progress.",
        "length": "The game reached its greatest length.",
    }.get(outcome.reason, f"The move {last} ended the game." if last else "The game is over here.")
    return (board.outcome and guide_of(board).ending()) or usual


def _outcome(history: History) -> dict[str, str | None] | None:
    if not (outcome := history.outcome):
        return None
    title = str(outcome) if outcome.winner else "Draw"
    return {"title": title, "reason": _reason(history, outcome), "winner": outcome.winner}


def game(history: History, seats: Sequence[Seat], awaits_person: bool) -> dict[str, Any]:
    return {
        "scene": scene(history.board.game),
        "steps": [_step(*pair) for pair in zip([None, *history.steps], history.steps, strict=False)],
        "legal": pictures.legal_moves(history.board) if awaits_person else [],
        "prompts": advice.prompts(history.board) if awaits_person else [],
        "seats": [
            {
                "name": seat.name or history.person(side),
                "detail": seat.detail,
                "searches": seat.searches,
                "choice": seat.choice,
            }
            for side, seat in enumerate(seats)
        ],
        "outcome": _outcome(history),
        "result": history.result,
        "tags": list(history.tags.items()),
        "note": history.note,
        "problems": history.problems,
        "isSaved": history.is_saved,
    }
