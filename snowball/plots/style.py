"""What the plots share: which runs a user means, and how they look."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from snowball.contests.comparison import Table
from snowball.errors import FileError, SettingError, brief, unknown
from snowball.players.runs.folder import Folder
from snowball.players.runs.run import Run, load_run
from snowball.support.files.formats import PathLike
from snowball.support.files.text import user_path

SIZE = (7.0, 4.2)
SQUARE = (5.8, 5.0)
# Red is worse and blue is better; both stay apart for the colour-blind.
DIVERGING = "RdBu"
# What a score can be plotted against: a column of the log, and its axis's label.
_X_LABELS = {"generation": "generation", "games": "training games", "cpu_seconds": "CPU seconds of training"}


@runtime_checkable
class HasRuns(Protocol):
    """A `Study`."""

    @property
    def runs(self) -> Mapping[str, Sequence[Run]]: ...

    @property
    def verdict(self) -> str: ...

    def tables(self) -> list[Table]: ...


Runs = PathLike | Iterable[PathLike] | HasRuns


def name_of(run: Run) -> str:
    return os.path.basename(os.path.abspath(run.path))


def _runs_in(given: PathLike) -> list[Run]:
    try:
        return [load_run(given)]
    except FileError:
        path = user_path(given)
        about = Folder(path).about
        inside = sorted(file.parent for below in ("*", "*/*") for file in path.glob(f"{below}/{about.name}"))
        if os.path.exists(about) or not inside:
            raise
        return list(map(load_run, inside))


def listed(runs: Runs) -> list[Run]:
    """Runs, a study, or folders of runs. A run that is named twice counts once."""
    if isinstance(runs, HasRuns):
        runs = [run for group in runs.runs.values() for run in group]
    several = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    found = {run.path.resolve(): run for given in several for run in _runs_in(given)}
    if not found:
        raise SettingError("give at least one run")
    return list(found.values())


def axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The given Axes, or new ones that pyplot and notebooks will show."""
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise SettingError(f"ax must be one matplotlib Axes, not {brief(ax)}")
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def literal(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")


def ink(shade: float) -> str:
    """A colour for text on `DIVERGING` at this point from 0 to 1."""
    return "white" if abs(shade - 0.5) > 0.32 else "#1a1a1a"


def check_x(x: object) -> None:
    if not isinstance(x, str) or x not in _X_LABELS:
        raise unknown("x", x, _X_LABELS)


def by_generation(ax: Axes, title: str, label: str, name: str = "", x: str = "generation") -> Axes:
    # A second run on the same Axes leaves the names to the legend.
    title = f"{name}: {title}" if name and not ax.get_title() else title.capitalize()
    ax.set(xlabel=_X_LABELS[x], ylabel=literal(label), title=literal(title))
    is_count = x != "cpu_seconds"
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=is_count, steps=[1, 2, 5, 10], min_n_ticks=1))
    if x == "games":
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", alpha=0.25)
    return ax


def span_at_least(ax: Axes, span: float) -> None:
    """Keep a small drift from filling the plot."""
    low, high = ax.get_ylim()
    if high - low < span:
        ax.set_ylim((low + high - span) / 2, (low + high + span) / 2, auto=None)


def as_scores(ax: Axes) -> None:
    ax.axhline(0.5, color="grey", linewidth=1, linestyle="--", zorder=1)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    span_at_least(ax, 0.1)


def legend(ax: Axes, least: int = 2) -> None:
    """Name the curves, if there are this many."""
    lines = [line for line in ax.lines if line.get_gid() == "curve"]
    if len(lines) >= least:
        # Set afterwards, as matplotlib drops a label that starts with an underscore.
        box = ax.legend(lines, ["curve"] * len(lines), edgecolor="none", fontsize="small")
        for text, line in zip(box.get_texts(), lines, strict=True):
            text.set_text(line.get_label())


def curve(ax: Axes, x: ArrayLike, y: ArrayLike, label: object, band: Sequence[ArrayLike] = ()) -> None:
    """A line, with marks if they would not crowd it, in a band from low to high if one is given."""
    marker = "o" if np.size(x) <= 50 else ""
    (line,) = ax.plot(x, y, marker=marker, markersize=3, label=literal(label), gid="curve")
    if band:
        # A band around a single point has no width, so only its edge can show.
        edge = 4 if np.size(x) == 1 else 0
        ax.fill_between(x, band[0], band[1], color=line.get_color(), alpha=0.18, linewidth=edge)


def colour_bar(ax: Axes, colours: ScalarMappable, label: str) -> Colorbar:
    """Inset, so that it is as tall as the square beside it and takes no room from a user's other Axes."""
    bar = ax.figure.colorbar(colours, cax=ax.inset_axes((1.04, 0, 0.035, 1)))
    bar.set_label(label, size="small")
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(labelsize="small")
    return bar
