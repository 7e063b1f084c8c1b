"""The five set-ups of Jaśkowski, Liskowski, Szubert and Krawiec, "Improving Coevolution by Random Sampling".

    python experiments/coevolution/set_ups.py FOLDER [--threads N]

The runs go in FOLDER, and go on from there if they were cut short. The tables go in results/.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from deap import base, tools

import snowball
from snowball import othello
from snowball.evolution.games import Games
from snowball.kit import Position, evaluator, lowest_bit

RESULTS = Path(__file__).resolve().parent / "results"
SEEDS, RANDOM_COUNTERS = range(1, 11), 1000


def total(discs: int, weights: np.ndarray) -> float:
    value = 0.0
    while discs:
        value += weights[lowest_bit(discs)]
        discs &= discs - 1
    return value


@evaluator(weights=64, game=othello.GAME)
def piece_counter(position: Position, weights: np.ndarray) -> float:
    return total(position.own, weights) - total(position.foe, weights)


def nudge(individual: np.ndarray) -> np.ndarray:
    return (individual + np.random.uniform(-0.1, 0.1, len(individual))).clip(-10, 10)


def distinctions(games: Games) -> np.ndarray:
    """A test earns a point for each pair that it tells apart, shared among the tests that do."""
    results = games.crosstable(games.result)
    apart = results[:, :, None] > results[:, None, :]
    return (apart / apart.sum(axis=0).clip(1)).sum(axis=(1, 2))


def tests(count: int) -> dict[str, object]:
    fitness = {"kind": "rivals", "rounds": 0, "function": distinctions}
    return {"tests": {"strategy": {"population": count}, "fitness": fitness}}


toolbox = base.Toolbox()
toolbox.register("select", tools.selBest)
toolbox.register("mutate", nudge)

COMMON = snowball.Recipe(
    game="othello",
    evaluator=piece_counter,
    # The first weights have the spread of a uniform draw within ±0.2.
    strategy={"kind": toolbox, "population": 50, "sigma": 0.115},
    search={"depth": 1, "opening_plies": 0},
    measure={"against": "random", "depth": 1, "every": 20, "games": 100, "final_games": 400},
    generations=200,
    population_every=0,
)
# A round among peers is two meetings for each on average, so 13 rounds are about half of its 50.
SET_UPS = {
    "1-Coev": COMMON.replace(fitness="round-robin"),
    "Evol-RS": COMMON.replace(fitness={"kind": "newcomers", "rounds": 50}),
    "1-Coev-RS": COMMON.replace(fitness={"kind": "newcomers", "rounds": 25, "peers": 13}),
    "2-Coev": COMMON.replace(fitness={"kind": "rivals", "rounds": 50}, populations=tests(50)),
    "2-Coev-RS": COMMON.replace(
        fitness={"kind": "rivals", "rounds": 25, "newcomers": 25}, populations=tests(25)
    ),
}


def write_round_robin(study: snowball.Study, threads: int | None) -> None:
    """As in the paper, every last player meets those of the other set-ups, from the start."""
    players = {label: [run.best(depth=1) for run in runs] for label, runs in study.runs.items()}
    with (RESULTS / "round-robin.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["label", "seed", "other", "score"])
        for label, ours in players.items():
            for other in (each for each in players if each != label):
                scores = snowball.evaluate(
                    ours, opponents=players[other], rounds=1, opening_plies=0, threads=threads
                )
                writer.writerows(
                    [label, seed, other, round(score, 4)]
                    for seed, score in zip(study.seeds, scores, strict=True)
                )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    place = {"resume" if options.folder.exists() else "out": options.folder}
    study = snowball.study(SET_UPS, seeds=SEEDS, threads=options.threads, **place)

    weights = np.random.default_rng(0).uniform(-10, 10, (RANDOM_COUNTERS, 64))
    counters = [snowball.Player(COMMON.evaluator, each, depth=1) for each in weights]
    scored = study.rescored(counters, games=2, opening_plies=0, threads=options.threads)
    print(scored)
    RESULTS.mkdir(exist_ok=True)
    for table in ("summary", "differences"):
        (RESULTS / f"set-ups-{table}.csv").write_text(scored.to_csv(table), encoding="utf-8")
    write_round_robin(study, options.threads)


if __name__ == "__main__":
    main()
