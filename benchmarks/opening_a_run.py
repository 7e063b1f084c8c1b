"""seconds to open a run of 1,000 generations of spatial networks; the median and range of 7 turns"""

import tempfile
import time

import snowball
from benchmarks.measuring import process_seconds, spread

# Games of a few plies make the folder quickly, and its files are as large as any other run's.
CHEAP = {
    "generations": 1000,
    "population_every": 500,
    "fitness.rounds": 1,
    "search.depth": 1,
    "search.max_plies": 4,
    "measure.depth": 1,
    "measure.games": 2,
    "measure.final_games": 2,
}
OPEN = "run = snowball.load_run(folder); run.log; run.saved_generations"
JOBS = {"the log": OPEN, "with a player and a population": f"{OPEN}; run.best(500); run.population()"}


def seconds_here(code: str, folder: str) -> float:
    began = time.perf_counter()
    exec(code, {"snowball": snowball, "folder": folder})
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        snowball.evolve(snowball.Recipe.load("blondie24").replace(CHEAP), out=folder, seed=1, progress=False)
        for title, code in JOBS.items():
            here = [seconds_here(code, folder) for _ in range(7)]
            fresh = [process_seconds("-c", f"import snowball; folder = {folder!r}; {code}") for _ in range(7)]
            print(f"  {title}: {spread(here, '.3f')} s; as a whole new process, {spread(fresh)} s")
