"""What never changes in a game's picture. All of it follows from the first diagram and the first moves."""

import functools
from statistics import mean
from typing import Any

from snowball.engine.game.diagram import Diagram
from snowball.engine.game.guide import diagram_of, guide_of
from snowball.engine.game.interface import Game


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
