"""Two single-thread workers against two threads, and the traffic of a generation"""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from distributed import Client
from distributed.comm import tcp
from distributed.deploy.subprocess import SubprocessCluster

import snowball
from benchmarks.measuring import ratios, spread
from snowball.engine.arena.batches import Played
from snowball.engine.cluster import parcels
from snowball.engine.cluster.executor import Executor
from snowball.evolution.inputs import Inputs
from snowball.evolution.loop import Loop

TURNS = 7
RECIPES = {
    "dense": Path(__file__).with_name("quick.toml"),
    "blondie24": "blondie24",
    "lifetime": Path(__file__).parents[1] / "experiments/learning-and-selection.toml",
}
GENERATIONS = {"blondie24": 12, "lifetime": 5}


def run(name: str, generations: int, callback=None, **executor: object) -> dict:
    recipe = snowball.Recipe.load(RECIPES[name]).replace(generations=generations, measure={"final_games": 2})
    with tempfile.TemporaryDirectory() as out:
        return snowball.evolve(recipe, out=out, progress=False, callback=callback, **executor).log


def games_per_second(name: str, **executor: object) -> float:
    log = run(name, GENERATIONS[name], **executor)
    return log["games"][1:].sum() / log["seconds"][1:].sum()


@contextlib.contextmanager
def bytes_received() -> Iterator[list[int]]:
    """The size of everything that Dask reads from this process's sockets, so no scheduler may run in it."""
    sizes, read = [], tcp.read_bytes_rw

    async def counted(stream, size):
        sizes.append(size)
        return await read(stream, size)

    with mock.patch.object(tcp, "read_bytes_rw", counted):
        yield sizes


def received_a_generation(name: str, client: Client) -> float:
    """The mean of generations 2 to 11, which have one match against the yardstick, as any ten do."""
    totals = []
    with bytes_received() as sizes:
        run(name, 12, lambda _: totals.append(sum(sizes)), scheduler=client)
    return (totals[10] - totals[0]) / 10


class Meter(Executor):
    """Prints what a generation's games would send."""

    def play(self, groups, fixtures, *terms, **more_terms):
        played = super().play(groups, fixtures, *terms, **more_terms)
        results = parcels.compress(Played(played.games, None, 0, 0))
        steps = 0 if played.steps is None else played.steps.nbytes
        print(
            f"{len(parcels.pack(groups)) / 1000:,.0f} kB to each worker; each of {len(fixtures)} games takes "
            f"{1000 * played.kernel_seconds / len(fixtures):.2f} ms, {fixtures.itemsize} bytes out and "
            f"{len(results) / len(fixtures):.0f} back, and leaves {steps / len(fixtures):,.0f} there"
        )
        return played


@contextlib.contextmanager
def two_workers() -> Iterator[Client]:
    """The scheduler has a process of its own, as it has on a real cluster."""
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_kwargs": {"dashboard": False}}
    with SubprocessCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


def main() -> None:
    with two_workers() as client:
        for name in GENERATIONS:
            received = received_a_generation(name, client)
            turns = [
                (games_per_second(name, scheduler=client), games_per_second(name, threads=2))
                for _ in range(TURNS)
            ]
            workers, threads = zip(*turns, strict=True)
            print(
                f"  {name}: {ratios(workers, threads)} × two threads' {spread(threads, '.0f')} games/s, and "
                f"the client receives {received / 1000:,.0f} kB a generation",
                flush=True,
            )
    for name, spec in RECIPES.items():
        print(f"  {name}: ", end="")
        recipe = snowball.Recipe.load(spec)
        Loop(recipe, Inputs.gather(recipe, None), Meter(1)).step(1)
