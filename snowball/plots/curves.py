"""A run's figures by generation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from snowball.contests.matches import match
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.players.runs.origin import describe_limit
from snowball.players.runs.reader import Run, load_run
from snowball.players.specs import PlayerSpec, load_player
from snowball.plots.choosing import Points, chosen_generations, name_of, score_label, yardstick
from snowball.plots.style import SIZE, as_scores, axes, by_generation, check_x, curve, legend
from snowball.support.files.atomic import replacing
from snowball.support.files.formats import PathLike

_GAMES, _POINTS = 108, 11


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
    scores = run.scores
    return _placed(
        run, np.array([scores[key] for key in ("generation", "score", "score_low", "score_high")]), x
    )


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
    """
    check_x(x)
    run = load_run(run)
    name, budget = yardstick(run)
    if against is None:
        if any(option is not None for option in (depth, games, points)):
            raise SettingError(f"depth, games and points are for new matches: add against={name!r}")
        curves, label = [(name_of(run), logged_scores(run, x))], score_label(run)
    else:
        specs = against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
        if not specs:
            raise SettingError("against must name at least one opponent")
        plies, nodes = (budget.depth, budget.nodes) if depth is None else (depth, None)
        chosen = chosen_generations(run, _POINTS if points is None else points)
        players = {generation: run.best(generation).with_budget(plies, nodes=nodes) for generation in chosen}
        game = players[chosen[0]].game
        opponents = [
            load_player(spec, depth, game)
            if isinstance(spec, Player)
            else load_player(spec, plies, game, nodes=nodes)
            for spec in specs
        ]
        games = _GAMES if games is None else games
        curves = [
            (f"against {foe}", _placed(run, _played_scores(players, foe, games, threads), x))
            for foe in opponents
        ]
        label = f"score at {describe_limit(plies, nodes)}" + (f" {curves[0][0]}" if len(curves) == 1 else "")
    ax = axes(ax)
    for text, (places, score, *band) in curves:
        curve(ax, places, score, text, band)
    as_scores(ax)
    legend(ax)
    return by_generation(ax, "strength, with its 95% interval", label, name_of(run), x)


def _logged(run: Run, ax: Axes, column: str, title: str, label: str) -> Axes:
    log = run.log
    curve(ax, log["generation"], log[column], name_of(run))
    # From zero, so that a small drift looks small.
    ax.update_datalim([(0, 0)])
    ax.lines[-1].sticky_edges.y.append(0)
    ax.autoscale_view()
    legend(ax)
    return by_generation(ax, title, label, name_of(run))


def step_sizes(run: Run | PathLike, ax: Axes | None = None) -> Axes:
    """The mean size of a mutation, by generation."""
    return _logged(load_run(run), axes(ax), "step_size", "step size", "mean size of a mutation")


def diversity(run: Run | PathLike, ax: Axes | None = None) -> Axes:
    """The root mean square distance of a weight from the population's mean, by generation."""
    return _logged(load_run(run), axes(ax), "diversity", "diversity", "RMS distance from the mean weights")


def save_learning_curve(run: Run, path: Path) -> None:
    figure = Figure(figsize=SIZE, layout="constrained")
    strength(run, figure.subplots())
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=130)
