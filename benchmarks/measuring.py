"""What the benchmarks share."""

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence

import numpy as np

from snowball.checkers import GAME
from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.search.workspace import PlayerGroup


def spread(values: Sequence[float], form: str = ",.2f") -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> str:
    """Turn by turn, as a busy machine slows both sides of one turn alike."""
    return spread([top / bottom for top, bottom in zip(tops, bottoms, strict=True)])


def moves_per_second(kind: str, games: int, threads: int) -> float:
    """The C++ baseline's job: 4-ply games from the start, each between two new random players."""
    evaluator, random = make_evaluator(GAME, kind), np.random.default_rng(1)
    weights = random.uniform(-0.2, 0.2, (2 * games, evaluator.size)).astype(np.float32)
    for king in evaluator.stepped:
        weights[:, king.index] = 2
    first, starts = 2 * np.arange(games), np.tile(GAME.start, (games, 1))
    fixtures = schedule(first, first + 1, starts, random.integers(2**63, size=games))
    groups = [PlayerGroup(evaluator, weights, 4)]
    play_games(groups, fixtures[:1])
    began = time.perf_counter()
    played = play_games(groups, fixtures, threads=threads)
    return played.games["plies"].sum() / (time.perf_counter() - began)


def process_seconds(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began
