"""games/s in 1-ply Othello between weighted piece counters, against JAX's pgx, by CPU time"""

import importlib.util
import re
import subprocess
import sys
import time

import numpy as np

from benchmarks.games import BASELINES
from benchmarks.measuring import ratios, spread
from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.evaluators.linear import PieceSquare
from snowball.engine.search.workspace import PlayerGroup
from snowball.othello import GAME

GAMES, TURNS = 10_000, 3


def our_speed(games: int) -> float:
    """The baseline's job: whole games from the start, each between two new random players."""
    weights, first = np.random.default_rng(1).normal(size=(2 * games, 128)), 2 * np.arange(games)
    began = time.process_time()
    fixtures = schedule(first, first + 1, np.tile(GAME.start, (games, 1)), first)
    play_games([PlayerGroup(PieceSquare(GAME), weights, 1)], fixtures, threads=1)
    return games / (time.process_time() - began)


def their_speed() -> float:
    """At the better of its two sizes of batch."""
    output = subprocess.run([sys.executable, BASELINES / "pgx_othello.py"], check=True, capture_output=True)
    return max(map(float, re.findall(rb"(\d+) games", output.stdout)))


def main() -> None:
    if not importlib.util.find_spec("pgx"):
        print("  skipped: the baseline needs pip install pgx")
        return
    our_speed(1)  # compiles
    ours, theirs = zip(*((our_speed(GAMES), their_speed()) for _ in range(TURNS)), strict=True)
    print(f"  {spread(ours, ',.0f')} games/s, {ratios(ours, theirs)} × pgx, at {spread(theirs, ',.0f')}")
