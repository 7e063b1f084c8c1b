"""A game's board, its positions and its moves, as a page that knows no game can draw them."""

import functools
from itertools import pairwise
from statistics import mean
from typing import Any

from snowball.engine.game.diagram import Diagram
from snowball.engine.game.guide import diagram_of, guide_of
from snowball.engine.game.interface import Board, Game, Move
from snowball.support.limits import MAX_GAME_PLIES

# Every change sends the whole game again.
_remembered = functools.lru_cache(maxsize=2 * MAX_GAME_PLIES)


def _first_arrivals(game: Game) -> list[dict[str, str]]:
    """For each first move, the pieces that it brings to empty places."""
    start = game.board()
    before, afters = diagram_of(start), (diagram_of(start.play(move)) for move in start.legal_moves)
    return [{at: shade for at, shade in after.pieces.items() if at not in before.pieces} for after in afters]


@functools.cache
def shades(game: Game) -> tuple[str, str]:
    """Each side's shade of piece."""
    first = next((shade for arrivals in _first_arrivals(game) for shade in arrivals.values()), "dark")
    return first, "light" if first == "dark" else "dark"


@functools.cache
def look(game: Game) -> str:
    """`points` on lines, `chequered` squares, a `grid`, or a `rack`, in which pieces fall down columns."""
    diagram = diagram_of(game.board())
    columns, rows = diagram.size
    if diagram.lines:
        return "points"
    if len(diagram.places) < columns * rows:
        return "chequered"
    filled = sorted(diagram.places[place] for arrivals in _first_arrivals(game) for place in arrivals)
    is_rack = rows > 1 and not diagram.pieces and filled == [(column, rows - 1) for column in range(columns)]
    return "rack" if is_rack else "grid"


def _side_at_top(game: Game, diagram: Diagram) -> int | None:
    """None if the sides start from no ends of their own."""
    rows = [[diagram.places[at][1] for at, s in diagram.pieces.items() if s == own] for own in shades(game)]
    if not all(rows) or mean(rows[0]) == mean(rows[1]):
        return None
    return int(mean(rows[0]) > mean(rows[1]))


def _edge_labels(diagram: Diagram) -> dict[str, dict[int, str]] | None:
    """Each column's letter and each row's number, if every place is named by the two, as `d3` is."""
    columns = {column: name[:1] for name, (column, _) in diagram.places.items()}
    rows = {row: name[1:] for name, (_, row) in diagram.places.items()}
    fits = all(name == columns[column] + rows[row] for name, (column, row) in diagram.places.items())
    return {"columns": columns, "rows": rows} if fits and all(rows.values()) else None


@functools.cache
def scene(game: Game) -> dict[str, Any]:
    """What never changes in a game's picture. It follows from the first diagram and the first moves."""
    guide = guide_of(game.board())
    diagram = guide.diagram
    return {
        "name": game.name,
        "sides": game.sides,
        "shades": shades(game),
        "look": look(game),
        "size": diagram.size,
        "places": [[name, *place] for name, place in diagram.places.items()],
        "lines": list(diagram.lines),
        "labels": _edge_labels(diagram),
        "top": _side_at_top(game, diagram),
        "hand": max(guide.in_hand(0), guide.in_hand(1)),
        "brushes": list(guide.brushes),
        "valuesNote": guide.values_note(),
    }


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
        "winning": list(guide.diagram.winning),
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
