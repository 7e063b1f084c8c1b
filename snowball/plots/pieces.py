"""What players think their pieces are worth."""

import math
import os
import statistics
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Circle, Rectangle

from snowball.engine.game.diagram import INK, Diagram
from snowball.engine.game.interface import Game
from snowball.errors import SettingError, unknown
from snowball.players.player import Player
from snowball.players.runs.reader import Run, load_run
from snowball.players.specs import PlayerSpec, load_player
from snowball.plots import style
from snowball.plots.choosing import Points, chosen_generations, name_of
from snowball.plots.worth import kinds_of_piece, worths
from snowball.support.files.formats import PathLike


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


def _draw_board(ax: Axes, diagram: Diagram, values: dict[str, float]) -> PatchCollection:
    (columns, rows), places = diagram.size, diagram.places

    def shapes(names: list[str]) -> list[Circle | Rectangle]:
        centres = (places[name] for name in names)
        return [
            Circle((x, y), 0.42) if diagram.lines else Rectangle((x - 0.5, y - 0.5), 1, 1) for x, y in centres
        ]

    if diagram.lines:
        ax.add_collection(
            LineCollection([(places[a], places[b]) for a, b in diagram.lines], colors=INK, zorder=1)
        )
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
            ax.text(
                x, y + 0.08, f"{values[name]:z.{decimals}f}", ha="center", va="center", size=8.5, color=colour
            )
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
