"""a user's pairings against the built-in `random`: 2-ply games/s of whole runs, by CPU time; 5 turns"""

import tempfile
import time

import numpy as np

import snowball
from benchmarks.measuring import ratios, spread
from snowball.evolution.games import Games

TURNS = 5
RECIPE = snowball.Recipe(
    evaluator="piece-square",
    strategy="genetic",
    search={"depth": 2},
    measure={"depth": 1, "games": 2, "final_games": 2},
    generations=12,
).closed()


def at_random(size: int, random: np.random.Generator) -> list[tuple[int, int]]:
    return [(one, (one + random.integers(1, size)) % size) for one in range(size)]


def swiss(size: int, random: np.random.Generator, games: Games) -> np.ndarray:
    return np.argsort(-games.total(games.result), kind="stable").reshape(-1, 2)


# Each plays 640 games a generation.
FITNESS = {
    "built-in": {"rounds": 5},
    "own copy": {"rounds": 5, "pairings": at_random},
    "Swiss": {"rounds": 10, "pairings": swiss},
}


def games_per_second(fitness: dict[str, object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        run = snowball.evolve(RECIPE.replace(fitness=fitness), out=f"{folder}/run", threads=1, progress=False)
        return run.log["games"].sum() / (time.process_time() - began)


def main() -> None:
    turns = [[games_per_second(each) for each in FITNESS.values()] for _ in range(TURNS + 1)]
    speeds = dict(zip(FITNESS, zip(*turns[1:], strict=True), strict=True))  # the first turn compiles
    for name, each in speeds.items():
        print(
            f"  {name:<10}{spread(each, ',.0f')} games/s, {ratios(each, speeds['built-in'])} × the built-in"
        )
