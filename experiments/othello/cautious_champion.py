"""The second stage of Othello's `champion`, which learns not to be wiped out by players that grab discs.

    python experiments/othello/cautious_champion.py FIRST_STAGE OUT

`material` alone shows it too few of the traps, so it meets many random piece counters that all want discs.
"""

import sys
from pathlib import Path

import numpy as np

import snowball

GRABBERS = 64


def save_grabbers(folder: Path) -> list[str]:
    counter = snowball.Recipe(
        game="othello", evaluator={"kind": "n-tuple", "patterns": "1", "symmetric": True, "material": False}
    ).evaluator
    random, paths = np.random.default_rng(1), [str(folder / f"{number}.npz") for number in range(GRABBERS)]
    folder.mkdir(exist_ok=True)
    for path in paths:
        # A row for each of the ten kinds of square, when it is empty, the mover's and the foe's.
        tables = np.exp(random.uniform(-2.5, 0, (10, 1))) * [0, 1, -1]
        snowball.Player(counter, tables.ravel(), depth=1).save(path)
    return paths


if __name__ == "__main__":
    first_stage, out = sys.argv[1:]
    recipe = snowball.Recipe(
        base="othello-champion",
        name="othello-cautious-champion",
        generations=200,
        seed=2,
        strategy={"rate": 0.0015},
        fitness={"rounds": 512, "fixed": 4, "opponents": save_grabbers(Path("grabbers"))},
        search={"opening_plies": [0, 3]},
    )
    snowball.evolve(recipe, start_from=first_stage, out=out)
