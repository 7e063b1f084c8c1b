"""`quick` in checkers against the fixed recipe to beat, in a tenth of that recipe's CPU time"""

import statistics
import tempfile
from pathlib import Path

import snowball

FIXED = Path(__file__).with_name("quick.toml")
UNMEASURED = {"measure": {"against": "random", "depth": 1, "games": 2, "final_games": 2, "every": 10_000}}


def main() -> None:
    scores = []
    for seed in (1, 2, 3):
        with tempfile.TemporaryDirectory() as folder:
            alike = {"seed": seed, "threads": 1, "progress": False}
            fixed = snowball.evolve(
                snowball.Recipe.load(FIXED).replace(UNMEASURED), out=f"{folder}/a", **alike
            )
            seconds = fixed.log["cpu_seconds"].sum()
            quick = snowball.Recipe(base="quick", **UNMEASURED)
            run = snowball.evolve(quick, out=f"{folder}/b", cpu_seconds=seconds / 10, **alike)
            scores.append(snowball.match(run, fixed, nodes=500, games=600, seed=seed).score)
            share = run.log["cpu_seconds"].sum() / seconds
            print(
                f"  seed {seed}: {scores[-1]:.1%} at 500 nodes, in {share:.1%} of {seconds:.0f} s", flush=True
            )
    print(f"  mean: {statistics.fmean(scores):.1%}")
