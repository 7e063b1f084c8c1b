"""What the page tells a person in the middle of a move: the game's own words, or ones that fit any game."""

from collections.abc import Sequence
from typing import Any

from snowball.app.web import pictures
from snowball.app.web.scene import look, shades
from snowball.engine.game.guide import diagram_of, guide_of
from snowball.engine.game.interface import Board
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


def prompts(board: Board) -> list[tuple[list[str], str]]:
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
    if shade and not lifts:
        return f"{place} is taken."
    if shade and shade != shades(board.game)[board.turn]:
        mover, foe = board.game.sides[board.turn], board.game.sides[1 - board.turn]
        return f"{place} is taken." if clicks else f"That piece is {foe}'s, and {mover} is to move."
    if shade:
        return f"The piece on {place} cannot move."
    if lifts:
        return f"The piece cannot go to {place}." if clicks else "First pick a piece with a ring."
    return f"No move goes to {place}."


def refusal(board: Board, clicks: Sequence[str], place: str) -> str:
    guide = guide_of(board)
    if place not in guide.diagram.places:
        raise PositionError(f"the board has no place called {brief(place)}")
    if clicks and not _going_on(board, clicks):
        raise PositionError(f"no move goes on from {brief(clicks)}")
    return guide.refusal(clicks, place) or _usual_refusal(board, clicks, place)
