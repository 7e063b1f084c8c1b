"""Several seeds or recipes on one plot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from snowball.errors import SettingError
from snowball.players.runs.reader import Run
from snowball.plots.choosing import HasRuns, Runs, listed, score_label, terms_of, yardstick
from snowball.plots.curves import logged_scores
from snowball.plots.style import as_scores, axes, by_generation, check_x, curve, legend

# These change how long a run is and what it records, and not what it learns.
_INCIDENTAL = ("seed", "generations", "budget", "population_every", "measure")


def _settings(run: Run) -> dict[str, Any]:
    flat = {"from": run.about.get("started_from")}
    for key, value in run.recipe.items():
        if key not in _INCIDENTAL:
            is_table = isinstance(value, dict)
            flat |= {f"{key}.{name}": each for name, each in value.items()} if is_table else {key: value}
    return flat


def _by_recipe(runs: list[Run]) -> dict[str, list[Run]]:
    """Under the recipe's name, with the settings that tell recipes of one name apart."""
    settings = [_settings(run) for run in runs]
    groups: dict[str, list[Run]] = {}
    for run, own in zip(runs, settings, strict=True):
        namesakes = [other for other in settings if other.get("name") == own.get("name")]
        differing = [key for key in own if any(other.get(key, own[key]) != own[key] for other in namesakes)]
        label = ", ".join([str(own.get("name")), *(f"{key} = {own[key]}" for key in differing)])
        groups.setdefault(label, []).append(run)
    return groups


def standard(run: Run) -> tuple[str, str, str]:
    """Scores compare only between runs for which this is the same."""
    return str(run.recipe.get("game")), yardstick(run)[0], terms_of(run)


def _aligned(runs: list[Run], x: str) -> tuple[np.ndarray, np.ndarray]:
    """The measured points that every run spans, and a row of scores for each run that has any."""
    tables = [table for run in runs if (table := logged_scores(run, x)).size]
    if not tables:
        return np.empty(0), np.empty((0, 0))
    # A mean over fewer and fewer seeds would jump each time that one ends.
    first, last = max(table[0, 0] for table in tables), min(table[0, -1] for table in tables)
    grid = np.unique(np.concatenate([table[0] for table in tables]))
    grid = grid[(first <= grid) & (grid <= last)]
    return grid, np.array([np.interp(grid, table[0], table[1]) for table in tables])


def compare(runs: Runs | Mapping[Any, Runs], ax: Axes | None = None, *, x: str = "generation") -> Axes:
    """The mean score of each group of runs, in a band from its worst run to its best.

    A study or a mapping gives each group's label and runs. Otherwise, the seeds of one recipe are a group.
    `x` is `generation`, or the cost so far in `games` or `cpu_seconds`.
    """
    check_x(x)
    if isinstance(runs, HasRuns):
        runs = runs.runs
    if isinstance(runs, Mapping) and runs:
        groups = {label: listed(group) for label, group in runs.items()}
    else:
        groups = _by_recipe(listed(runs))
    first, *others = (run for group in groups.values() for run in group)
    for other in others:
        if standard(other) != standard(first):
            a, b = ("{} against {} at {}".format(*standard(run)) for run in (first, other))
            raise SettingError(f"these scores do not compare: {first.path} plays {a}, and {other.path} {b}")
    ax = axes(ax)
    for label, group in groups.items():
        grid, scores = _aligned(group, x)
        if len(scores) > 1:
            band = scores.min(axis=0), scores.max(axis=0)
            curve(ax, grid, scores.mean(axis=0), f"{label} ({len(scores)} runs)", band)
        else:
            curve(ax, grid, scores.ravel(), label if len(scores) else f"{label} (not measured yet)")
    as_scores(ax)
    legend(ax, least=1)
    title = "Mean strength, with the range across runs" if ax.collections else "Strength"
    return by_generation(ax, title, score_label(first), x=x)
