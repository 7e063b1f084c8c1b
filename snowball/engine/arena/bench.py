"""A fixed piece of work. Its node count changes only when the search does."""

from typing import NamedTuple

import numpy as np

from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.arena.openings import positions_after
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.search.workspace import PlayerGroup

DEPTH = 4


class Bench(NamedTuple):
    games: int
    moves: int
    nodes: int
    evaluations: int
    seconds: float


def bench(evaluator: Evaluator, threads: int | None) -> Bench:
    """Two fixed weight vectors play the game's usual openings once each."""
    game = evaluator.game
    # Not from a random generator, whose numbers may change with NumPy's version.
    weights = (np.arange(2 * evaluator.size) ** 2 % 409 - 204).reshape(2, -1) / 1024
    openings = positions_after(game, game.opening_plies)[:216]
    fixtures = schedule(0, 1, openings, np.arange(len(openings)))
    played = play_games([PlayerGroup(evaluator, weights, DEPTH)], fixtures, threads=threads)
    moves, nodes, evaluations = (int(played.games[name].sum()) for name in ("plies", "nodes", "evaluations"))
    return Bench(len(fixtures), moves, nodes, evaluations, played.kernel_seconds)
