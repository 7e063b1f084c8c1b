"""Train each trial for a minute of one core, and keep the winner of each round robin as a rival.

python -m experiments.any_game.rivals FOLDER [GAME ...]
"""

import csv
import sys
from pathlib import Path
from typing import Any

import snowball
from experiments.any_game import trials

HERE = Path(__file__).parent
SECONDS = 60
KINDS = {"quick": trials.evolving, "champion": trials.learning}
# These games often end in a draw at 2 plies.
LIMITS: dict[str, Any] = {game: {"depth": 2} for game in trials.GAMES} | {"checkers": {"nodes": 500}}
UNMEASURED = {"against": "random", "depth": 1, "games": 2, "final_games": 2, "every": 10_000}


def trained(recipe: snowball.Recipe, folder: Path, seed: int = 1) -> snowball.Run:
    """A finished run is only opened, so the script can be stopped and started again."""
    if (folder / "run.json").exists():
        return snowball.evolve(resume=folder, threads=1, progress=False)
    recipe = recipe.replace(measure=UNMEASURED, population_every=0)
    return snowball.evolve(recipe, out=folder, cpu_seconds=SECONDS, seed=seed, threads=1, progress=False)


def write_table(path: Path, rows: list[dict[str, Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def freeze(game: str, kind: str, folder: Path) -> None:
    runs = {
        name: trained(recipe.replace({"strategy.anneal": "auto"}), folder / f"{game}-{kind}-{number}")
        for number, (name, recipe) in enumerate(KINDS[kind](game).items(), 1)
    }
    scores = dict.fromkeys(runs, 0.0)
    names = list(runs)
    for at, a in enumerate(names):
        for b in names[:at]:
            score = snowball.match(runs[a], runs[b], games=200, seed=1, threads=1, **LIMITS[game]).score
            scores[a], scores[b] = scores[a] + score / 5, scores[b] + (1 - score) / 5
    rows = [
        {
            "trial": name,
            "score": round(scores[name], 3),
            "games": runs[name].log["games"].sum(),
            "cpu_seconds": round(runs[name].log["cpu_seconds"].sum(), 1),
        }
        for name in sorted(runs, key=lambda name: -scores[name])
    ]
    write_table(HERE / f"rivals/{game}-{kind}.csv", rows)
    runs[rows[0]["trial"]].best().save(HERE / f"rivals/{game}-{kind}.npz")
    print(game, kind, *rows, sep="\n  ", flush=True)


if __name__ == "__main__":
    for game in sys.argv[2:] or trials.GAMES:
        for kind in KINDS:
            freeze(game, kind, Path(sys.argv[1]))
