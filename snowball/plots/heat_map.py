"""A run's generations against each other."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator, PercentFormatter

from snowball.contests.tournaments import GAMES, POINTS, Crosstable, crosstable
from snowball.errors import SettingError
from snowball.players.runs.display import describe_limit
from snowball.players.runs.run import Points, Run
from snowball.plots.style import DIVERGING, SQUARE, axes, colour_bar, ink, literal, name_of
from snowball.support.files.formats import PathLike

_MOST_LABELS = 12


def generations(
    run: Run | PathLike | Crosstable,
    ax: Axes | None = None,
    *,
    depth: int | None = None,
    games: int = GAMES,
    points: Points = POINTS,
    threads: int | None = None,
) -> Axes:
    """Each row's score against each column, in a `crosstable` or in the one that a run gives.

    Steady progress is blue below the diagonal. Red there is a later player losing to an earlier one.
    """
    if not isinstance(run, Crosstable):
        table = crosstable(run, depth=depth, games=games, points=points, threads=threads)
    elif depth is None and games == GAMES and np.array_equal(np.array(points), POINTS):
        table = run
    else:
        raise SettingError("this crosstable is already played: give depth, games and points to crosstable()")
    chosen, scores = table.generations, table.scores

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
        title=literal(f"{name_of(table.run)}: generation against generation"),
    )
    limit = describe_limit(table.depth, table.nodes)
    bar = colour_bar(ax, mesh, f"the row's score in {table.matches[0, 1].games} games at {limit}")
    bar.set_ticks(MaxNLocator(6, steps=[1, 2, 5, 10]))
    bar.formatter = PercentFormatter(1, decimals=0)
    return ax
