"""`blondie24` on two single-thread workers against two threads, and the traffic of a generation"""

import pickle
import tempfile

from distributed import Client, LocalCluster

import snowball
from benchmarks.measuring import ratios, spread
from snowball.engine.cluster.parcels import pack
from snowball.engine.cluster.venue import Venue
from snowball.evolution.breeder import Breeder

GENERATIONS, TURNS = 12, 7


def games_per_second(**venue: object) -> float:
    recipe = snowball.Recipe(base="blondie24", generations=GENERATIONS, measure={"final_games": 2})
    with tempfile.TemporaryDirectory() as out:
        log = snowball.evolve(recipe, out=out, progress=False, **venue).log
    return log["games"][1:].sum() / log["seconds"][1:].sum()


class Meter(Venue):
    """Prints what a generation would send."""

    def play(self, squads, fixtures, max_plies, record=False, progress=None, timed=False):
        played = super().play(squads, fixtures, max_plies, record, progress, timed)
        each_game = (fixtures.nbytes + len(pickle.dumps(played))) / len(fixtures)
        print(
            f"{len(pack(squads)) / 1000:,.0f} kB to each worker, and {each_game:,.0f} bytes for each of "
            f"{len(fixtures)} games of {1000 * played.kernel_seconds / len(fixtures):.2f} ms"
        )
        return played


def main() -> None:
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        turns = [(games_per_second(scheduler=client), games_per_second(threads=2)) for _ in range(TURNS)]
        workers, threads = zip(*turns, strict=True)
        print(f"  {ratios(workers, threads)} × two threads' {spread(threads, '.0f')} games/s")
    for name in ("quick", "blondie24", "champion"):
        print(f"  {name}: ", end="")
        breeder = Breeder(snowball.Recipe.load(name), None, [], Meter(1))
        breeder.step(1)
