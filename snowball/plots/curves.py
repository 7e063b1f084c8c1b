"""A run's figures by generation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from snowball.contests.matches import match
from snowball.errors import SettingError
from snowball.players.player import Player
from snowball.players.runs.reader import Run, load_run
from snowball.players.specs import PlayerSpec, load_player
from snowball.plots.choosing import Points, chosen_generations, name_of, yardstick
from snowball.plots.style import SIZE, as_scores, axes, by_generation, curve, legend
from snowball.support.files.atomic import replacing
from snowball.support.files.formats import PathLike

_GAMES, _POINTS = 108, 11


def logged_scores(run: Run) -> np.ndarray:
    """Four rows: the measured generations, their scores, and the low and high ends of their intervals."""
    scores = run.scores
    return np.array([scores[key] for key in ("generation", "score", "score_low", "score_high")])


def _played_scores(
    players: dict[int, Player], opponent: Player, games: int, threads: int | None
) -> np.ndarray:
    results = {at: match(player, opponent, games=games, threads=threads) for at, player in players.items()}
    return np.array([(at, result.score, *result.interval) for at, result in results.items()]).T


def strength(
    run: Run | PathLike,
    ax: Axes | None = None,
    *,
    against: PlayerSpec | Sequence[PlayerSpec] | None = None,
    depth: int | None = None,
    games: int | None = None,
    points: Points | None = None,
    threads: int | None = None,
) -> Axes:
    """The best player's score by generation, with its 95% band.

    It is the log's score against the yardstick, unless `against` names one or more opponents. Then
    `points` saved generations each play `games` against each, at `depth` or else at the yardstick's.
    """
    run = load_run(run)
    name, plies = yardstick(run)
    if against is None:
        if any(option is not None for option in (depth, games, points)):
            raise SettingError(f"depth, games and points are for new matches: add against={name!r}")
        curves, label = [(name_of(run), logged_scores(run))], f"score against {name}, depth {plies}"
    else:
        specs = against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
        if not specs:
            raise SettingError("against must name at least one opponent")
        plies = plies if depth is None else depth
        chosen = chosen_generations(run, _POINTS if points is None else points)
        players = {generation: run.best(generation, depth=plies) for generation in chosen}
        game = players[chosen[0]].game
        opponents = [load_player(spec, depth if isinstance(spec, Player) else plies, game) for spec in specs]
        games = _GAMES if games is None else games
        curves = [(f"against {foe}", _played_scores(players, foe, games, threads)) for foe in opponents]
        label = f"score at depth {plies}" + (f" {curves[0][0]}" if len(curves) == 1 else "")
    ax = axes(ax)
    for text, (generation, score, *band) in curves:
        curve(ax, generation, score, text, band)
    as_scores(ax)
    legend(ax)
    return by_generation(ax, "strength, with its 95% interval", label, name_of(run))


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
