"""Figures by generation, for one run or for several on one plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from snowball.contests.matches import match
from snowball.contests.statistics import mean_interval
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.players.runs.display import describe_limit, describe_terms
from snowball.players.runs.identity import flattened
from snowball.players.runs.run import Points, Run, chosen_generations, load_run, yardstick
from snowball.players.specs import PlayerSpec, load_player
from snowball.plots import style
from snowball.plots.style import HasRuns, Runs, listed, name_of
from snowball.support.files.atomic import replacing
from snowball.support.files.formats import PathLike

_GAMES, _POINTS = 108, 11
# These change how long a run is and what it records, and not what it learns.
_INCIDENTAL = ("seed", "generations", "budget", "population_every", "measure")
# Final scores pool only if the runs are also as long, and are measured alike.
_INCIDENTAL_AT_THE_END = ("seed", "population_every", "measure.every", "measure.games", "measure.final_games")


def standard(run: Run) -> tuple[str, str, str]:
    """The game, the yardstick and its terms. Scores compare only between runs that share all three."""
    return str(run.recipe.get("game")), yardstick(run)[0], describe_terms(run.recipe["measure"])


def _score_label(run: Run) -> str:
    return "score against {1}, {2}".format(*standard(run))


def _placed(run: Run, scores: np.ndarray, x: str) -> np.ndarray:
    """With what the run had spent by each generation in the place of the first row's generations."""
    if x == "generation" or not scores.size:
        return scores
    log = run.log
    costs = log.get(x, np.full(len(log["generation"]), np.nan))
    if np.isnan(costs).any():
        raise SettingError(f"{run.path} did not log its {x}: plot it against games")
    spent = np.interp(scores[0], [0, *log["generation"]], [0, *np.cumsum(costs)])
    return np.array([spent, *scores[1:]])


def logged_scores(run: Run, x: str = "generation") -> np.ndarray:
    """Four rows: where the run was measured, its scores, and the low and high ends of their intervals."""
    scores, keys = run.scores, ("generation", "score", "score_low", "score_high")
    return _placed(run, np.array([scores[key] for key in keys]), x)


def _played_scores(
    players: dict[int, Player], opponent: Player, games: int, threads: int | None
) -> np.ndarray:
    results = {at: match(player, opponent, games=games, threads=threads) for at, player in players.items()}
    return np.array([(at, result.score, *result.interval) for at, result in results.items()]).T


def strength(
    run: Run | PathLike,
    ax: Axes | None = None,
    *,
    x: str = "generation",
    against: PlayerSpec | Sequence[PlayerSpec] | None = None,
    depth: int | None = None,
    games: int | None = None,
    points: Points | None = None,
    threads: int | None = None,
) -> Axes:
    """The best player's score by `x`, which is `generation`, `games` or `cpu_seconds`, with its 95% band.

    It is the log's score against the yardstick, unless `against` names one or more opponents. Then
    `points` saved generations each play `games` against each, at `depth` or else at the yardstick's.
    With no `depth`, an opponent that has a budget of its own keeps it.
    """
    style.check_x(x)
    run = load_run(run)
    name, budget = yardstick(run)
    if against is None:
        if any(option is not None for option in (depth, games, points)):
            raise SettingError(f"depth, games and points are for new matches: add against={name!r}")
        curves, label = [(name_of(run), logged_scores(run, x))], _score_label(run)
    else:
        specs = against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
        if not specs:
            raise SettingError("against must name at least one opponent")
        limit = budget if depth is None else Budget(depth)
        chosen = chosen_generations(run, _POINTS if points is None else points)
        players = {generation: run.best(generation, depth=depth) for generation in chosen}
        game = players[chosen[0]].game
        opponents = [load_player(spec, depth, game) for spec in specs]
        opponents = [foe if foe.own_budget else foe.measured_at(limit) for foe in opponents]
        games = _GAMES if games is None else games
        curves = [
            (f"against {foe}", _placed(run, _played_scores(players, foe, games, threads), x))
            for foe in opponents
        ]
        label = f"score at {describe_limit(limit.depth, limit.nodes)}"
        label += f" {curves[0][0]}" if len(curves) == 1 else ""
    ax = style.axes(ax)
    for text, (places, score, *band) in curves:
        style.curve(ax, places, score, text, band)
    style.as_scores(ax)
    style.legend(ax)
    return style.by_generation(ax, "strength, with its 95% interval", label, name_of(run), x)


def save_learning_curve(run: Run, path: Path) -> None:
    figure = Figure(figsize=style.SIZE, layout="constrained")
    strength(run, figure.subplots())
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=130)


def _settings(run: Run, at_the_end: bool) -> dict[str, Any]:
    """Each seed may choose for itself, so what was chosen is left out."""
    left_out = {*(_INCIDENTAL_AT_THE_END if at_the_end else _INCIDENTAL), *run.chosen}
    left_out |= {"generations"} if flattened(run.recipe).get("budget.cpu_seconds") else set()
    settings = {"from": run.about.get("started_from"), **flattened(run.recipe)}
    return {key: value for key, value in settings.items() if not {key, key.partition(".")[0]} & left_out}


def _differs(key: str, own: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """A setting that only one kind has goes without saying."""
    kind = f"{key.partition('.')[0]}.kind"
    return own[key] != other.get(key) and (key in other or own.get(kind) == other.get(kind))


def by_recipe(runs: list[Run], at_the_end: bool = False) -> dict[str, list[Run]]:
    """Under the recipe's name, with the settings that tell recipes of one name apart."""
    settings = [_settings(run, at_the_end) for run in runs]
    groups: dict[str, list[Run]] = {}
    for run, own in zip(runs, settings, strict=True):
        namesakes = [other for other in settings if other.get("name") == own.get("name")]
        differing = [key for key in own if any(_differs(key, own, other) for other in namesakes)]
        label = ", ".join([str(own.get("name")), *(f"{key} = {own[key]}" for key in differing)])
        is_repeat = at_the_end and any(
            each.recipe["seed"] == run.recipe["seed"] for each in groups.get(label, [])
        )
        groups.setdefault(str(run.path) if is_repeat else label, []).append(run)
    return groups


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
    """The mean score of each group of runs, in a band that is its 95% interval across those runs.

    A study or a mapping gives each group's label and runs. Otherwise, the seeds of one recipe are a group.
    `x` is `generation`, or the cost so far in `games` or `cpu_seconds`.
    """
    style.check_x(x)
    if isinstance(runs, HasRuns):
        runs = runs.runs
    if isinstance(runs, Mapping) and runs:
        groups = {label: listed(group) for label, group in runs.items()}
    else:
        groups = by_recipe(listed(runs))
    first, *others = (run for group in groups.values() for run in group)
    for other in others:
        if standard(other) != standard(first):
            a, b = ("{} against {} at {}".format(*standard(run)) for run in (first, other))
            raise SettingError(f"these scores do not compare: {first.path} plays {a}, and {other.path} {b}")
    ax = style.axes(ax)
    for label, group in groups.items():
        grid, scores = _aligned(group, x)
        if len(scores) > 1:
            intervals = [mean_interval(column) or (column[0],) * 2 for column in scores.T.tolist()]
            band = list(np.transpose(intervals))
            style.curve(ax, grid, scores.mean(axis=0), f"{label} ({len(scores)} runs)", band)
        else:
            style.curve(ax, grid, scores.ravel(), label if len(scores) else f"{label} (not measured yet)")
    style.as_scores(ax)
    style.legend(ax, least=1)
    title = "Mean strength, with its 95% interval across runs" if ax.collections else "Strength"
    return style.by_generation(ax, title, _score_label(first), x=x)


def _logged(run: Run | PathLike, ax: Axes | None, columns: dict[str, str], title: str, label: str) -> Axes:
    run, ax = load_run(run), style.axes(ax)
    log = run.log
    for column in (each for each in columns if each in log):
        style.curve(ax, log["generation"], log[column], name_of(run) + columns[column])
    # From zero, so that a small drift looks small.
    ax.update_datalim([(0, 0)])
    ax.lines[-1].sticky_edges.y.append(0)
    ax.autoscale_view()
    style.legend(ax)
    return style.by_generation(ax, title, label, name_of(run))


def step_sizes(run: Run | PathLike, ax: Axes | None = None) -> Axes:
    """The mean size of a mutation, and how far the best really moved, by generation."""
    columns = {"step_size": ": mutation", "step_taken": ": step taken"}
    return _logged(run, ax, columns, "step size", "size for one weight")


def diversity(run: Run | PathLike, ax: Axes | None = None) -> Axes:
    """The root mean square distance of a weight from the population's mean, by generation."""
    return _logged(run, ax, {"diversity": ""}, "diversity", "RMS distance from the mean weights")
