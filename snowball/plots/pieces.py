"""What players think their pieces are worth: the mean change in value when one is added.

A game takes part through its board's `additions()`, which maps (kind of piece, name of a place) to the
position in which the side to move has that one more piece.
"""

import collections
import functools
import math
import os
import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Circle, Rectangle

from snowball.engine.arena.openings import random_openings
from snowball.engine.game.diagram import INK, Diagram
from snowball.engine.game.interface import Game
from snowball.engine.game.position import Position
from snowball.engine.search.engine import Engine
from snowball.engine.search.workspace import bad_value
from snowball.errors import SettingError, unknown
from snowball.players.player import Player, group_of
from snowball.players.runs.run import Points, Run, chosen_generations, load_run
from snowball.players.specs import PlayerSpec, load_player
from snowball.plots import style
from snowball.plots.style import name_of
from snowball.support.files.formats import PathLike
from snowball.support.streams import stream

# Even, so that the side that starts is to move.
_PLIES = range(2, 62, 2)
# Games of each of those lengths: enough for a mean over all places.
_FEW = 16
# One place's own worth takes more: about this many pieces are added in all, on a large board or a small.
_ADDED = 50_000
Additions = dict[tuple[str, str], Position]


def _samples(game: Game, walks: int) -> Iterator[tuple[Position, Additions]]:
    """Positions from all stages of random games, the same for every player, each with its additions."""
    if not hasattr(game.board, "additions"):
        raise SettingError(f"the worth of a piece in {game.name} is unknown: its Board has no additions()")
    for plies in _PLIES:
        for row in random_openings(game, walks, plies, stream(0, "worth", plies)).tolist():
            board: Any = game.board.from_position(row, 0)
            yield board.position, board.additions()


@functools.lru_cache(maxsize=4)
def _few_samples(game: Game) -> list[tuple[Position, Additions]]:
    return list(_samples(game, _FEW))


def _many_samples(game: Game) -> Iterator[tuple[Position, Additions]]:
    added = sum(len(additions) for _, additions in _few_samples(game))
    return _samples(game, _FEW * min(math.ceil(_ADDED / max(added, 1)), 32))


def kinds_of_piece(game: Game) -> list[str]:
    return list(dict.fromkeys(kind for _, additions in _few_samples(game) for kind, _ in additions))


def worths(player: Player, rough: bool = False) -> dict[str, dict[str, float]]:
    """By kind of piece and then by place, in the evaluator's own units, for the side that starts."""
    if not player.evaluator.searches:
        raise SettingError(f"{player.name} values no positions, so a piece has no worth to it")
    engine = Engine(group_of(player))

    def value(position: Position) -> float:
        if not math.isfinite(found := engine.value(position)):
            raise bad_value(player.evaluator, player.weights, player.game.board.from_position(position, 0))
        return found

    gains: dict[tuple[str, str], list[float]] = collections.defaultdict(list)
    for position, additions in _few_samples(player.game) if rough else _many_samples(player.game):
        before = value(position)
        for key, after in additions.items():
            gains[key].append(value(after) - before)
    table: dict[str, dict[str, float]] = {}
    for (kind, place), changes in gains.items():
        table.setdefault(kind, {})[place] = statistics.fmean(changes)
    return table


def _draw_board(ax: Axes, diagram: Diagram, values: dict[str, float]) -> PatchCollection:
    (columns, rows), places = diagram.size, diagram.places

    def shapes(names: list[str]) -> list[Circle | Rectangle]:
        centres = (places[name] for name in names)
        return [
            Circle((x, y), 0.42) if diagram.lines else Rectangle((x - 0.5, y - 0.5), 1, 1) for x, y in centres
        ]

    if diagram.lines:
        lines = [(places[a], places[b]) for a, b in diagram.lines]
        ax.add_collection(LineCollection(lines, colors=INK, zorder=1))
    else:
        ax.add_patch(Rectangle((-0.5, -0.5), columns, rows, fc="none", ec=INK, zorder=3, clip_on=False))
    # Even about the mean, and never so narrow that rounding errors get a colour.
    numbers = np.array(list(values.values()))
    mean = float(numbers.mean())
    reach = max(float(np.abs(numbers - mean).max()), 0.02 * abs(mean)) or 1.0
    scale = Normalize(mean - reach, mean + reach)
    edge: dict[str, Any] = {"ec": INK, "lw": 1.0 if diagram.lines else 0.4, "zorder": 2}
    unused = [name for name in places if name not in values]
    ax.add_collection(PatchCollection(shapes(unused), fc="#d9d9d9", **edge))
    coloured = PatchCollection(shapes(list(values)), array=numbers, cmap=style.DIVERGING, norm=scale, **edge)
    ax.add_collection(coloured)

    decimals = max(0, 2 - math.floor(math.log10(float(np.abs(numbers).max()) or 1)))
    for name, (x, y) in places.items():
        colour = style.ink(float(scale(values.get(name, mean))))
        ax.text(x, y - 0.23, style.literal(name), ha="center", va="center", size=7, color=colour, alpha=0.8)
        if name in values:
            worth = f"{values[name]:z.{decimals}f}"
            ax.text(x, y + 0.08, worth, ha="center", va="center", size=8.5, color=colour)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return coloured


def square_values(
    player: PlayerSpec, ax: Axes | None = None, *, piece: str | None = None, game: str | Game | None = None
) -> Axes:
    """On the board, how much one more `piece` on each place adds to a player's value of a position.

    It is for the side that starts, in the evaluator's own units, and averaged over sample positions.
    """
    player = load_player(player, game=game)
    diagram = player.game.board().diagram()
    if diagram is None:
        raise SettingError(f"{player.game.name} has no picture: its Board has no diagram()")
    kinds = kinds_of_piece(player.game)
    piece = next(iter(kinds), "piece") if piece is None else piece
    if piece not in kinds:
        raise unknown(f"{player.game.name} piece", piece, kinds)
    values = worths(player)[piece]
    ax = style.axes(ax, style.SQUARE)
    coloured = _draw_board(ax, diagram, values)
    style.colour_bar(ax, coloured, "mean gain in the evaluator's value")
    name = os.path.basename(player.name) or player.name
    ax.set_title(style.literal(f"{name}: the worth of a {player.game.sides[0]} {piece}"))
    return ax


def _king_in_men(player: Player) -> float:
    table = worths(player, rough=True)
    man, king = (statistics.fmean(table[kind].values()) for kind in ("man", "king"))
    return king / man if man > 0 else math.nan


def king_value(run: Run | PathLike, ax: Axes | None = None, *, points: Points = 41) -> Axes:
    """A king's worth in men, by generation: as the evaluator's values imply, and as evolved, if it is."""
    run = load_run(run)
    chosen = chosen_generations(run, points)
    players = [run.best(generation) for generation in chosen]
    game = players[0].game
    if not {"man", "king"} <= set(kinds_of_piece(game)):
        raise SettingError(f"{run.path} has no king value: {game.name} has no kings")
    implied, stepped = [_king_in_men(player) for player in players], players[0].evaluator.stepped
    if np.isnan(implied).all() and not stepped:
        raise SettingError(f"{run.path} has no king value: a man is worth nothing to its players")
    ax = style.axes(ax)
    # The one weight that moves by whole steps is the spatial network's king.
    for king in stepped:
        evolved = np.clip([player.weights[king.index] for player in players], king.low, king.high)
        style.curve(ax, chosen, evolved, f"{name_of(run)}: the evolved weight")
    style.curve(ax, chosen, implied, f"{name_of(run)}: implied by its values")
    style.span_at_least(ax, 0.4)
    style.legend(ax)
    return style.by_generation(ax, "king value", "a king's worth, in men", name_of(run))
