"""seconds to resume a run for one more generation, after 10 generations and after 1,000; 5 turns"""

import tempfile
import time

import snowball
from benchmarks.measuring import ratios, spread

LENGTHS, TURNS = (10, 1000), 5
# Games of a few plies make the runs quickly, and leave the breeding as it is.
CHEAP = {
    "fitness.rounds": 1,
    "search.depth": 1,
    "search.max_plies": 4,
    "measure.depth": 1,
    "measure.every": 1000,
    "measure.games": 2,
    "measure.final_games": 2,
}
# A generation costs more as genomes grow, which is no cost of resuming. So neat's keep their shapes here.
SAME_SHAPES = dict.fromkeys(("add_node", "add_link", "delete_node", "delete_link"), 0)
STRATEGIES = {"neat": {"population": 32} | SAME_SHAPES, "morris-formula": {"population": 32, "survivors": 8}}


def one_more(run: snowball.Run) -> float:
    total, began = run.generations + 1, time.perf_counter()
    snowball.evolve(resume=run, generations=total, threads=1, progress=False)
    return time.perf_counter() - began


def main() -> None:
    for name, strategy in STRATEGIES.items():
        recipe = snowball.Recipe.load(name).replace(CHEAP, strategy=strategy)
        with tempfile.TemporaryDirectory() as folder:
            runs = [
                snowball.evolve(recipe, generations=n, out=f"{folder}/{n}", progress=False) for n in LENGTHS
            ]
            short, long = zip(*([one_more(run) for run in runs] for _ in range(TURNS)), strict=True)
            replaying = runs[1].log["cpu_seconds"].sum()
        print(
            f"  {recipe.strategy.kind}: {spread(short)} s and {spread(long)} s; ratio {ratios(long, short)}"
        )
        print(f"    the 1,000 generations themselves took {replaying:.0f} CPU s")
