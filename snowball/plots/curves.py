"""Figures from a run's log, by generation."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from snowball.files.atomic import replacing
from snowball.files.formats import PathLike
from snowball.plots.style import SIZE, axes, literal, tidy
from snowball.runs.reader import Run, load_run


def strength(run: Run | PathLike, ax: Axes | None = None) -> Axes:
    """The best player's score against the run's yardstick, with its 95% band."""
    run, ax = load_run(run), axes(ax)
    log, measure = run.log, run.recipe["measure"]
    measured = ~np.isnan(log["score"])
    generation, score, low, high = (
        log[key][measured] for key in ("generation", "score", "score_low", "score_high")
    )
    (line,) = ax.plot(generation, score, marker="o", markersize=3, label=literal(run.path.name))
    ax.fill_between(generation, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
    ax.axhline(0.5, color="grey", linewidth=1, linestyle="--")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(
        xlabel="generation",
        ylabel=literal(f"score against {measure['against']}, {measure['depth']} plies"),
        title=literal(f"{run.path.name}: strength, with its 95% interval"),
    )
    return tidy(ax)


def save_learning_curve(run: Run, path: Path) -> None:
    figure = Figure(figsize=SIZE, layout="constrained")
    strength(run, figure.subplots())
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=130)
