"""Positions and moves as the page draws them. The page knows no game, so a move comes with its clicks."""

import functools
from itertools import pairwise
from typing import Any

from snowball.app.web.scene import shades
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.guide import diagram_of, guide_of
from snowball.engine.game.interface import Board, Move
from snowball.support.limits import MAX_GAME_PLIES

# Every change sends the whole game again.
_remembered = functools.lru_cache(maxsize=2 * MAX_GAME_PLIES)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@_remembered
def position(board: Board) -> dict[str, Any]:
    guide = guide_of(board)
    pieces, crowned = guide.diagram.pieces, guide.diagram.crowned
    counts = [list(pieces.values()).count(shade) for shade in shades(board.game)]
    return {
        "fen": board.fen(),
        "turn": board.turn,
        "drawn": {place: shade + " king" * (place in crowned) for place, shade in pieces.items()},
        "hands": [guide.in_hand(side) for side in (0, 1)],
        "tallies": [guide.tally(side) or _count(counts[side], "piece") for side in (0, 1)],
    }


def _told(text: str, route: list[str], lifts: bool, taken: list[str], turned: int) -> str:
    if lifts:
        deed = f"moved {' to '.join(route)}"
    else:
        deed = "passed" if text.lower() == "pass" else f"played {' and '.join(route) or text}"
    more = [f"took {' and '.join(taken)}"] * bool(taken) + [f"flipped {turned}"] * bool(turned)
    return ", and ".join([deed, *more])


def _in_order(taken: list[str], route: list[str], diagram: Diagram) -> tuple[list[str], list[str | None]]:
    """The taken pieces, with those that are jumped first; and the one that each hop jumps, if any."""
    at = {diagram.places[place]: place for place in taken}
    hops = ((diagram.places[start], diagram.places[end]) for start, end in pairwise(route))
    jumped = [at.get(((a[0] + b[0]) // 2, (a[1] + b[1]) // 2)) for a, b in hops]
    return list(dict.fromkeys([*filter(None, jumped), *taken])), jumped


@_remembered
def move(board: Board, played: Move) -> dict[str, Any]:
    """`route` is the clicks that the moving piece visits, and it `lifts` if the first is where it stood."""
    guide, own = guide_of(board), shades(board.game)[board.turn]
    before, after = guide.diagram.pieces, diagram_of(board.play(played)).pieces
    foes = [place for place, shade in before.items() if shade != own]
    clicks, taken = list(guide.clicks(played)), [place for place in foes if place not in after]
    route = [place for place in clicks if place not in taken]
    taken, jumped = _in_order(taken, route, guide.diagram)
    lifts = len(route) > 1 and route[0] in before
    turned = sum(after.get(place) == own and place not in route for place in foes)
    return {
        "text": played.notation,
        "clicks": clicks,
        "route": route,
        "lifts": lifts,
        "taken": taken,
        "jumped": [None if place in clicks else place for place in jumped],
        "told": f"{board.game.sides[board.turn]} {_told(played.notation, route, lifts, taken, turned)}.",
    }


def legal_moves(board: Board) -> list[dict[str, Any]]:
    return [move(board, legal) for legal in board.legal_moves]


def true_values(board: Board) -> list[dict[str, Any]]:
    values = guide_of(board).values()
    return [
        move(board, board.parse_move(text)) | {"value": value, "remark": remark}
        for text, (value, remark) in values.items()
    ]
