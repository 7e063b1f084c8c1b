"""games/s in 1-ply Othello with the 4+2x2 network, against C++; the median and range of 5 turns"""

import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.games import BASELINES, FLAGS
from benchmarks.measuring import ratios, spread
from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.arena.openings import random_openings
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.search.workspace import PlayerGroup
from snowball.othello import GAME

GAMES, TURNS = 10_000, 5
POOL, OPENING_PLIES = 64, 18


def our_speed(pool: PlayerGroup, games: int, random: np.random.Generator) -> float:
    """The baseline's job, with its pairings. Both sides' times include the openings, and count CPU time."""
    began = time.process_time()
    first, openings = np.arange(games) // 2 % (POOL // 2), random_openings(GAME, games, OPENING_PLIES, random)
    play_games(
        [pool], schedule(first, first + POOL // 2, openings, random.integers(2**63, size=games)), threads=1
    )
    return games / (time.process_time() - began)


def native_speed(program: Path) -> float:
    output = subprocess.run([program, str(GAMES)], check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"(\d+) games/s", output)[0])


def main() -> None:
    if not shutil.which("g++"):
        print("  skipped: the C++ baseline needs g++")
        return
    network, random = NTuple(GAME, "4+2x2", symmetric=True, material=False), np.random.default_rng(1)
    pool = PlayerGroup(network, random.normal(size=(POOL, network.size)), 1)
    our_speed(pool, 1, random)  # compiles
    native, ours = [], []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "othello"
        subprocess.run(["g++", *FLAGS, BASELINES / "othello.cpp", "-o", program], check=True)
        for _ in range(TURNS):
            native.append(native_speed(program))
            ours.append(our_speed(pool, GAMES, random))
    print(
        f"  {spread(ours, ',.0f')} games/s, {ratios(ours, native)} × C++, at {spread(native, ',.0f')} games/s"
    )
