"""What the page shows and says: the whole game, and advice to a person in the middle of a move."""

from collections.abc import Sequence
from typing import Any

from snowball.app.web import pictures
from snowball.app.web.history import History, Ply
from snowball.app.web.pictures import look, scene, shades
from snowball.app.web.roster import Seat
from snowball.engine.game.guide import diagram_of, guide_of
from snowball.engine.game.interface import Board, Outcome
from snowball.errors import PositionError, brief


def _going_on(board: Board, clicks: Sequence[str]) -> list[dict[str, Any]]:
    """The moves that begin with these clicks, and need more."""
    moves = pictures.legal_moves(board)
    return [m for m in moves if m["clicks"][: len(clicks)] == list(clicks) and m["clicks"][len(clicks) :]]


def _usual_prompt(board: Board, clicks: Sequence[str]) -> str:
    if not (moves := _going_on(board, clicks)):
        return "Choose a move."
    if look(board.game) == "rack":
        return "Pick a column."
    if not clicks and all(move["lifts"] for move in moves):
        return "Click or drag a piece with a ring."
    return "Pick a place with a dot."


def _prompts(board: Board) -> list[tuple[list[str], str]]:
    """For each way to be part of the way through a move, what to do next."""
    guide, moves = guide_of(board), pictures.legal_moves(board)
    begun = {(): None} | {
        tuple(m["clicks"][:count]): None for m in moves for count in range(len(m["clicks"]))
    }
    return [(list(clicks), guide.prompt(clicks) or _usual_prompt(board, clicks)) for clicks in begun]


def _usual_refusal(board: Board, clicks: Sequence[str], place: str) -> str:
    diagram, moves = diagram_of(board), _going_on(board, clicks)
    if look(board.game) == "rack":
        return "That column is full."
    shade, lifts = diagram.pieces.get(place), any(move["lifts"] for move in moves)
    if shade and (clicks or not lifts):
        return f"{place} is taken."
    if shade and shade != shades(board.game)[board.turn]:
        mover, foe = board.game.sides[board.turn], board.game.sides[1 - board.turn]
        return f"That piece is {foe}'s, and {mover} is to move."
    if shade:
        return f"The piece on {place} cannot move."
    if lifts:
        return f"The piece cannot go to {place}." if clicks else "First pick a piece with a ring."
    return f"No move goes to {place}."


def refusal(board: Board, clicks: Sequence[str], place: str) -> str:
    """Why a click is refused: in the game's own words, or else in ones that fit any game."""
    guide = guide_of(board)
    if place not in guide.diagram.places:
        raise PositionError(f"the board has no place called {brief(place)}")
    if clicks and not _going_on(board, clicks):
        raise PositionError(f"no move goes on from {brief(clicks)}")
    return guide.refusal(clicks, place) or _usual_refusal(board, clicks, place)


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
        "prompts": _prompts(history.board) if awaits_person else [],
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
        "verdict": history.verdict if history.result != "*" else None,
        "problems": history.problems,
        "isSaved": history.is_saved,
    }
