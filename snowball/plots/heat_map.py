"""A run's generations against each other."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator, PercentFormatter

from snowball.contests.tournaments import tournament
from snowball.errors import SettingError
from snowball.players.runs.reader import Run, load_run
from snowball.plots.choosing import Points, chosen_generations, name_of, yardstick
from snowball.plots.style import DIVERGING, SQUARE, axes, colour_bar, ink, literal
from snowball.support.files.formats import PathLike

_MOST_LABELS = 12


def generations(
    run: Run | PathLike,
    ax: Axes | None = None,
    *,
    depth: int | None = None,
    games: int = 40,
    points: Points = 9,
    threads: int | None = None,
) -> Axes:
    """Each row's score against each column, over `games` between each two of `points` saved generations.

    Steady progress is blue below the diagonal. Red there is a later player losing to an earlier one.
    """
    run = load_run(run)
    chosen = chosen_generations(run, points)
    if len(chosen) < 2:
        raise SettingError(f"the heat map needs two generations of {run.path}, and has only {chosen[0]}")
    depth = yardstick(run)[1] if depth is None else depth
    players = [run.best(generation) for generation in chosen]
    scores = tournament(players, games=games, depth=depth, threads=threads).scores

    ax = axes(ax, SQUARE)
    # Even on both sides of 50%, and never so narrow that noise looks strong.
    reach = max(0.25, float(np.nanmax(np.abs(scores - 0.5))))
    colours = colormaps[DIVERGING].with_extremes(bad="#d9d9d9")
    edges = np.arange(len(chosen) + 1) - 0.5
    few = len(chosen) <= _MOST_LABELS
    scale = Normalize(0.5 - reach, 0.5 + reach)
    mesh = ax.pcolormesh(edges, edges, scores, cmap=colours, norm=scale, ec="white", lw=0.8 if few else 0)
    for (row, column), score in np.ndenumerate(scores):
        if few and row != column:
            colour = ink(float(scale(score)))
            ax.text(column, row, f"{100 * score:.0f}", ha="center", va="center", size="small", color=colour)
    ticks = range(0, len(chosen), math.ceil(len(chosen) / _MOST_LABELS))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ticks, [str(chosen[index]) for index in ticks], size="small")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set(
        aspect="equal",
        ylim=(edges[-1], edges[0]),
        xlabel="opponent's generation",
        ylabel="generation",
        title=literal(f"{name_of(run)}: generation against generation"),
    )
    bar = colour_bar(ax, mesh, f"the row's score in {games} games at depth {depth}")
    bar.set_ticks(MaxNLocator(6, steps=[1, 2, 5, 10]))
    bar.formatter = PercentFormatter(1, decimals=0)
    return ax
