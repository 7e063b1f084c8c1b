"""Every strategy on checkers, at equal games, over five seeds.

    python experiments/strategies.py            runs what generations/published/strategies lacks
    python experiments/strategies.py --out DIR  runs it all again in a new folder
    python experiments/strategies.py --trials   the trials that chose the settings

To add a row, add a recipe to RECIPES and run the first command.
"""

import argparse
import shutil
from pathlib import Path

from deap import base, tools

import snowball
from snowball.players.runs.folder import Folder
from snowball.players.runs.record import write_record

PUBLISHED = Path(__file__).resolve().parents[1] / "generations/published/strategies"
GAMES, SEEDS, TRIAL_SEED = 40_000, [1, 2, 3, 4, 5], 0
MATCHES = 8  # against the yardstick, in each run
KEPT_FIGURES = ("generation", "games", "moves", "score", "seconds", "cpu_seconds")

toolbox = base.Toolbox()
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("mate", tools.cxBlend, alpha=0.5)
toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.05, indpb=0.2)


def fitted(recipe: snowball.Recipe) -> snowball.Recipe:
    """With the annealing and the matches spread over the generations that the budget buys."""
    generations = GAMES // recipe.fitness.games(recipe.strategy.size)
    anneal = {"strategy.anneal": generations} if hasattr(recipe.strategy, "anneal") else {}
    return recipe.replace(anneal | {"measure.every": max(1, generations // MATCHES)})


COMMON = snowball.Recipe(
    evaluator="piece-square",
    search={"depth": 2, "opening_plies": 20, "max_plies": 160, "quiet_plies": 0},
    measure={"against": "material", "depth": 4, "games": 54, "final_games": 432},
    budget={"games": GAMES},
    population_every=0,
)


def recipe(strategy: object, fitness: object) -> snowball.Recipe:
    """Closed, as the published study had each strategy's plain defaults."""
    return fitted(COMMON.replace(strategy=strategy, fitness=fitness).closed())


def on_measures(name: str) -> snowball.Recipe:
    """A built-in recipe's graph, strategy and fitness. It reads measures, so it is not like the others."""
    own = snowball.Recipe(base=name).to_dict()
    return fitted(COMMON.replace({key: own[key] for key in ("evaluator", "strategy", "fitness")}))


RECIPES = {
    "mirrored": recipe({"kind": "mirrored", "rate": 0.002}, "pairs"),
    "snes": recipe({"kind": "snes", "pairs": 128, "rate": 1.5}, "pairs"),
    "cma": recipe("cma", {"kind": "random", "rounds": 12}),
    "genetic": recipe("genetic", {"kind": "random", "rounds": 12}),
    "self-adaptive": recipe("self-adaptive", {"kind": "random", "rounds": 30}),
    "lifetime": recipe({"kind": "lifetime", "rate": 0.0006}, {"kind": "random", "rounds": 32}),
    "deap": recipe(toolbox, {"kind": "random", "rounds": 30}),
    "neat": on_measures("neat"),
    "gp": on_measures("morris-formula"),
}
# Each strategy on piece-square had four trials of one setting, on another seed, and kept the best.
TRIALS = {
    "mirrored": ("strategy.rate", [0.0006, 0.002, 0.006, 0.02]),
    "snes": ("strategy.rate", [0.15, 0.5, 1.5, 5]),
    "cma": ("fitness.rounds", [2, 5, 12, 30]),
    "genetic": ("fitness.rounds", [2, 5, 12, 30]),
    "self-adaptive": ("fitness.rounds", [2, 5, 12, 30]),
    "lifetime": ("strategy.rate", [0.0002, 0.0006, 0.002, 0.006]),
    "deap": ("fitness.rounds", [2, 5, 12, 30]),
}


def trials() -> dict[str, snowball.Recipe]:
    return {
        f"{label}, {key}={value}": fitted(RECIPES[label].replace({key: value}))
        for label, (key, values) in TRIALS.items()
        for value in values
    }


def thin(run: snowball.Run) -> None:
    """Keep the last player, and each generation's cost and score. The run then opens, and cannot go on."""
    folder = Folder(run.path)
    kept = {folder.about, folder.record, folder.best(run.generations), folder.bests}
    for path in {*run.path.iterdir(), *folder.bests.iterdir()} - kept:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    rows = [
        {key: round(value, 6) for key, value in row.items() if key.startswith(KEPT_FIGURES)}
        for row in run.rows.values()
    ]
    write_record(folder.record, run.identity, rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, help="a new folder for the runs")
    parser.add_argument("--trials", action="store_true", help="run the trials in place of the study")
    options = parser.parse_args()
    # One thread, so that no CPU seconds go on sharing out the work.
    if options.trials:
        study = snowball.study(trials(), seeds=[TRIAL_SEED], out=options.out, threads=1)
    elif options.out:
        study = snowball.study(RECIPES, seeds=SEEDS, out=options.out, threads=1)
    else:
        study = snowball.study(RECIPES, seeds=SEEDS, resume=PUBLISHED, threads=1)
        for runs in study.runs.values():
            for run in runs:
                thin(run)
    print(study)


if __name__ == "__main__":
    main()
