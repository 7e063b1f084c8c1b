"""Give `quick` and `champion` the rivals' minute, on three seeds, and play them against the rivals.

python -m experiments.any_game.results FOLDER [GAME ...]
"""

import statistics
import sys
from pathlib import Path
from typing import Any

import snowball
from experiments.any_game import trials
from experiments.any_game.rivals import HERE, KINDS, trained, write_table
from snowball.contests.results import MatchResult

SEEDS = (1, 2, 3)
# The trials that are the same in every game.
ONE_NETWORK = {"nnue": 4, "tuples": 5, "shared tuples": 6}


def result(game: str, kind: str, seed: int, folder: Path) -> dict[str, Any]:
    # The rivals' trials all had seed 1.
    run = trained(snowball.Recipe(base=kind, game=game), folder / f"{game}-{kind}-seed-{seed}", 100 + seed)

    def play(other: object, games: int) -> MatchResult:
        return snowball.match(run, other, games=games, seed=seed, threads=1, **limit)

    rival = HERE / f"rivals/{game}-{kind}.npz"
    limit: dict[str, Any] = {"depth": 2}
    against_rival = play(rival, 400)
    if 3 * against_rival.draws >= against_rival.games:  # those would hide too much
        limit = {"nodes": 500}
        against_rival = play(rival, 400)
    others = {name: folder / f"{game}-champion-{number}" for name, number in ONE_NETWORK.items()}
    return {
        "recipe": kind,
        "seed": seed,
        "network": str(run.best().evaluator),
        "search": run.recipe["search"]["nodes"] or run.recipe["search"]["depth"],
        "cpu_seconds": round(run.log["cpu_seconds"].sum(), 1),
        "played at": "500 nodes" if "nodes" in limit else "2 plies",
        "rival": round(against_rival.score, 3),
        "draws": round(against_rival.draws / against_rival.games, 3),
        "mcts": round(play("mcts:1000n", 40).score, 3),
        **{
            name: round(play(other, 100).score, 3) if kind == "champion" else ""
            for name, other in others.items()
        },
    }


if __name__ == "__main__":
    for game in sys.argv[2:] or trials.GAMES:
        rows = []
        for kind in KINDS:
            rows += [result(game, kind, seed, Path(sys.argv[1])) for seed in SEEDS]
            print(
                game,
                kind,
                f"{statistics.fmean(row['rival'] for row in rows[-3:]):.1%}",
                *rows[-3:],
                sep="\n  ",
                flush=True,
            )
        write_table(HERE / f"results/{game}.csv", rows)
