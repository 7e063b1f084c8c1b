"""Whether a hall of fame, its Nash mixture or islands help `quick`: five seeds each, at equal games.

    python experiments/coevolution/what_helps.py FOLDER [GAME ...]

The runs go in FOLDER, and go on from there if they were cut short. The tables go in results/.
"""

import sys
from pathlib import Path

import snowball

RESULTS = Path(__file__).resolve().parent / "results"
SEEDS = range(1, 6)
# Each has the network that `quick` chooses for a minute of one core, and the games that it then plays.
GAMES = {
    "othello": {
        "evaluator": {
            "kind": "n-tuple",
            "patterns": "2",
            "symmetric": True,
            "antisymmetric": True,
            "material": False,
        },
        "measure": {"against": "swh", "depth": 2, "final_games": 4000},
        "budget": {"games": 280_000},
    },
    "checkers": {
        "evaluator": {"kind": "n-tuple", "patterns": "1x1 + * 2x2 + * run 3", "antisymmetric": True},
        "measure": {"against": "material", "nodes": 500, "final_games": 1000},
        "budget": {"games": 420_000},
    },
}
# The hall gets half of the games.
HALL = {"fitness.rounds": 2, "fitness.hall": 1}
ROWS = {
    "plain": {},
    "hall of fame": HALL,
    "Nash hall": HALL | {"fitness.nash": True},
    "islands": {"islands.count": 4},
}

if __name__ == "__main__":
    for game in sys.argv[2:] or GAMES:
        folder = Path(sys.argv[1]) / game
        common = snowball.Recipe(base="quick", game=game, **GAMES[game]).replace(
            {"measure.games": 2, "measure.every": 1000}
        )
        recipes = {label: common.replace(changes) for label, changes in ROWS.items()}
        study = snowball.study(
            recipes, seeds=SEEDS, threads=1, **{"resume" if folder.exists() else "out": folder}
        )
        print(study)
        RESULTS.mkdir(exist_ok=True)
        for table in ("summary", "differences", "head_to_head"):
            (RESULTS / f"{game}-{table}.csv").write_text(study.to_csv(table), encoding="utf-8")
