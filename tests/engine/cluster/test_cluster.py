"""A real cluster on loopback: a scheduler and workers, each a process, started as the docs say."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import types

import distributed
import numpy as np
import pytest

import morris
import snowball
from benchmarks.cluster import bytes_received
from snowball.app.cli.main import main
from snowball.engine.cluster import client, parcels
from snowball.engine.evaluators.dense import Dense
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.records import STEP
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import ClusterError, KernelError, SettingError
from snowball.kit import evaluator
from snowball.support.importing import import_module
from tests.evolution import ideas
from tests.evolution.test_populations import EXAMPLES, write_examples
from tests.morris.test_own_board import SQUARE
from tests.small import assert_same_run, evolve, flags, rows, running, small_recipe

IDEAS = """
import numpy as np
from snowball.checkers.measures import kings, men, swap
from snowball.kit import evaluator, inline, popcount

SCALE = np.array([1.0, 0.5])

@inline
def worth(position, king):
    return SCALE[0] * popcount(men(position)) + king * popcount(kings(position))

@evaluator
def plain_far(position):
    return worth(position, 1.0) - worth(swap(position), 1.0)

@evaluator(weights=[1.5])
def weighed_far(position, w):
    return plain_far(position) + worth(position, w[0]) - worth(swap(position), w[0])
"""
LINED = """
import morris
from morris.measures import LINES, piece_at

@morris.estimate
def lined(position):
    return sum([piece_at(position, line[1]) for line in LINES])
"""


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Cluster(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.workers = folder, []
        self.scheduler = self.start("scheduler", "--port=0", "--scheduler-file=at.json")
        wait_until(lambda: (folder / "at.json").exists() and "}" in (folder / "at.json").read_text()[-3:])
        self.address = json.loads((folder / "at.json").read_text())["address"]

    def start(self, *arguments):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        process = self.enter_context(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        self.callback(process.kill)
        return process

    def add_worker(self):
        options = ["--nthreads=1", "--no-nanny", f"--local-directory={self.folder}"]
        self.workers.append(self.start("worker", self.address, *options))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as made:
        for _ in range(2):
            made.add_worker()
        with distributed.Client(made.address, set_as_default=False) as made.client:
            made.client.wait_for_workers(2)
            yield made


def tasks_done(cluster):
    return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    "recipe",
    [
        small_recipe("mirrored", evaluator="dense"),
        small_recipe("self-adaptive", evaluator="spatial", fitness="hall-of-fame"),
        small_recipe("lifetime", evaluator="nnue", search={"nodes": 100}),
        small_recipe("snes", game="morris", evaluator="features", fitness={"kind": "fixed", "rounds": 2}),
        small_recipe(strategy={"kind": "neat", "population": 16}, evaluator="graph"),
        small_recipe(
            game="morris",
            strategy={"kind": "gp", "population": 12, "survivors": 4},
            evaluator={"kind": "graph", "inputs": "measures"},
        ),
    ],
    ids=lambda recipe: recipe.strategy.kind,
)
def test_workers_give_the_weights_that_threads_give(cluster, tmp_path, recipe):
    before = tasks_done(cluster)
    # Threads go first, or both workers would compile the same kernels at once.
    near, far = evolve(recipe, tmp_path / "near"), evolve(recipe, tmp_path / "far", scheduler=cluster.client)
    assert_same_run(far, near)
    assert far.log["score"][-1] == near.log["score"][-1]
    assert tasks_done(cluster) > before
    assert all(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_manuals_coevolution_gives_the_same_weights_on_workers(cluster, tmp_path):
    examples = import_module(str(write_examples(tmp_path)))
    for name in EXAMPLES:
        before, recipe = (
            tasks_done(cluster),
            getattr(examples, name).replace(generations=3 + (name == "islands")),
        )
        near = evolve(recipe, tmp_path / f"{name}-near")
        assert_same_run(evolve(recipe, tmp_path / f"{name}-far", scheduler=cluster.client), near)
        assert tasks_done(cluster) > before


def test_workers_get_a_users_morris_board_and_fit_an_estimate_to_it(cluster, tmp_path):
    (tmp_path / "lined.py").write_text(LINED, encoding="utf-8")
    estimate, game = import_module(str(tmp_path / "lined.py")).lined, morris.game_on(SQUARE)
    far, near = (
        snowball.match(estimate, "basic", game=game, depth=2, games=12, scheduler=scheduler)
        for scheduler in (cluster.client, None)
    )
    assert list(far.transcripts()) == list(near.transcripts())


def learners(**changes):
    strategy = {"kind": "lifetime", "population": 3, "survivors": 2}
    settings = {"evaluator": "piece-square", "fitness": {"rounds": 64}, "search": {"depth": 2}}
    measure = {"depth": 1, "games": 2, "final_games": 2}
    return snowball.Recipe(
        **settings | {"strategy": strategy, "generations": 3, "measure": measure} | changes
    )


def held_by_workers(cluster):
    return sum(cluster.client.run(lambda dask_worker: len(dask_worker.data)).values())


def test_the_steps_stay_on_the_workers_and_are_then_forgotten(cluster, tmp_path):
    with bytes_received() as sizes:
        run = evolve(learners(), tmp_path, scheduler=cluster.client)
    # Compressed steps alone would be about a fifth of their size.
    assert 0 < sum(sizes) < run.log["moves"].sum() * STEP.itemsize / 20
    wait_until(lambda: held_by_workers(cluster) == 0)


def test_a_callback_gets_the_steps_even_after_the_client_has_closed(cluster, tmp_path):
    def moves(out, **executor):
        found = []

        def keep(event):
            found.append(event.games.arrays() if event.generation == 1 else event.games)

        evolve(learners(), tmp_path / out, callback=keep, **executor)
        return [found[0], *(games.arrays() for games in found[1:])]

    np.testing.assert_equal(moves("far", scheduler=cluster.address), moves("near"))


def test_the_workers_learning_counts_as_cpu_seconds(cluster, tmp_path, monkeypatch):
    games, lessons, work = [], [], client.work_on_workers

    def watched(dask, teacher, played, jobs):
        results, seconds = work(dask, teacher, played, jobs)
        games.append(played.thread_seconds)
        lessons.append(seconds)
        return results, seconds

    monkeypatch.setattr(client, "work_on_workers", watched)
    monkeypatch.setattr("snowball.engine.cluster.executor.time", types.SimpleNamespace(process_time=int))
    run = evolve(learners(), tmp_path, scheduler=cluster.client)
    assert min(lessons) > 0
    np.testing.assert_allclose(run.log["cpu_seconds"], np.add(games, lessons), rtol=1e-4)


def test_games_lost_with_their_worker_are_played_again_for_the_lessons(tmp_path, monkeypatch):
    near = evolve(learners(generations=1), tmp_path / "near")
    with Cluster(tmp_path) as own, distributed.Client(own.address, set_as_default=False) as dask:
        work = client.work_on_workers

        def after_a_death(*arguments):
            own.workers[0].kill()
            own.add_worker()
            return work(*arguments)

        monkeypatch.setattr(client, "work_on_workers", after_a_death)
        own.add_worker()
        far = evolve(learners(generations=1), tmp_path / "far", scheduler=dask)
    assert len(own.workers) == 2
    assert_same_run(far, near)
    assert not np.array_equal(far.best(1).weights, far.best(0).weights)


def test_ctrl_c_ends_the_lessons_on_the_workers(cluster, tmp_path):
    def running_tasks():
        return cluster.client.run(
            lambda dask_worker: [task.key for task in dask_worker.state.executing]
        ).values()

    # An RMSprop step of all the weights for each sample makes lessons that take minutes.
    strategy = {"kind": "lifetime", "population": 2, "batch": 1, "passes": 100}
    recipe = learners(evaluator="nnue", strategy=strategy, fitness={"rounds": 2000}, search={"depth": 1})
    arguments = ["evolve", "--out", tmp_path / "run", *flags(recipe), "--scheduler", cluster.address]
    with running(arguments, lambda: client.train_one.__name__ in str(running_tasks())) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(100) == 130
    wait_until(lambda: not any(running_tasks()), seconds=30)


def printed_far_and_near(cluster, capsys, arguments):
    """A command's JSON from the workers, and from threads, without its times and folders."""

    def untimed(table):
        return {key: value for key, value in table.items() if not re.search("seconds|^run$|^study$", key)}

    before = tasks_done(cluster)
    assert main([*arguments, "--json", "--scheduler", cluster.address]) == 0
    assert tasks_done(cluster) > before
    assert main([*arguments, "--json"]) == 0
    return [json.loads(line, object_hook=untimed) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    "arguments",
    [["match", "material:2", "material:1"], ["tournament", "material:1", "material:2", "random"]],
    ids=lambda arguments: arguments[0],
)
def test_a_contest_on_workers_has_the_result_of_one_on_threads(cluster, capsys, arguments):
    far, near = printed_far_and_near(cluster, capsys, [*arguments, "--games=40"])
    assert far == near
    assert all(match["games"] == 40 for match in far.get("matches", [far]))


def test_a_study_on_workers_has_the_runs_of_one_on_threads(cluster, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    settings = [flag for flag in flags(small_recipe()) if "seed" not in flag]
    far, near = printed_far_and_near(cluster, capsys, ["study", *settings, "--seeds=1,2"])
    assert far == near
    assert [row["seed"] for row in far["results"]] == [1, 2]
    for seed in (1, 2):
        assert_same_run(*map(snowball.load_run, tmp_path.glob(f"**/seed-{seed}")))


def test_an_evaluator_from_a_file_that_the_workers_lack(cluster, tmp_path):
    (tmp_path / "unshared.py").write_text(IDEAS)
    import_module(str(tmp_path / "unshared.py"))
    recipe = small_recipe(evaluator="weighed_far")
    far, near = evolve(recipe, tmp_path / "far", scheduler=cluster.address), evolve(recipe, tmp_path / "near")
    assert far.best().weights == near.best().weights != 1.5


def test_a_fault_in_an_evaluator_comes_back_as_it_would_from_a_thread(cluster):
    @evaluator
    def divides_on_workers(position):
        return 1 // (position.own - position.own)

    with pytest.raises(
        KernelError, match=r"on a worker: the evaluator divides_on_workers.*ZeroDivisionError"
    ):
        snowball.match(divides_on_workers, "random", games=2, scheduler=cluster.client)


def test_a_workers_own_os_error_is_not_a_lost_scheduler(cluster, monkeypatch):
    def fail(*_):
        raise OSError("no space left")

    monkeypatch.setattr(client, "play_and_send", fail)
    with pytest.raises(ClusterError, match="a worker failed with OSError: no space left"):
        snowball.match("material", "random", games=2, scheduler=cluster.client)


def test_it_says_so_when_the_last_worker_dies_during_a_batch(tmp_path):
    with Cluster(tmp_path) as own, distributed.Client(own.address, set_as_default=False) as watcher:
        own.add_worker()
        watcher.wait_for_workers(1)
        arguments = ["match", "material", "material", "--depth=24", "--scheduler", own.address]
        with running(arguments, lambda: any(watcher.call_stack().values())) as process:
            own.workers[0].kill()
            deadline = threading.Timer(60, process.kill)
            deadline.start()
            own.callback(deadline.cancel)
            assert any("Waiting for a worker" in line for line in process.stderr)


def test_workers_come_and_go_and_then_the_scheduler_is_lost(tmp_path):
    recipe, folder = small_recipe("self-adaptive", generations=1000, search={"depth": 4}), tmp_path / "far"
    with Cluster(tmp_path) as own, distributed.Client(own.address, set_as_default=False) as watcher:
        arguments = ["evolve", "--out", folder, *flags(recipe), "--scheduler", own.address]
        with running(arguments, (folder / "run.json").exists) as process:
            for _ in range(2):
                target = max(rows(folder), 0) + 2
                own.add_worker()
                wait_until(
                    lambda target=target: rows(folder) >= target and any(watcher.call_stack().values())
                )
                own.workers[-1].kill()
            target = rows(folder) + 3
            for _ in range(2):
                own.add_worker()
            wait_until(lambda: rows(folder) >= target)
            own.scheduler.kill()
            assert process.wait(100) == 1
            said = process.stderr.read()
    assert "Waiting for a worker" in said
    assert "Traceback" not in said
    assert said.splitlines()[-1] == (
        "snowball: the connection to the scheduler was lost. "
        f"Go on with: snowball evolve --scheduler {own.address} --resume {folder}"
    )
    assert np.load(folder / "checkpoint.npz")["about"].item().endswith(f": {rows(folder)}}}")
    total = rows(folder) + 2
    near = evolve(recipe, tmp_path / "near", generations=total)
    assert_same_run(snowball.evolve(resume=folder, generations=total), near)


@pytest.mark.parametrize("address", ["", 8786, "nonsense://127.0.0.1:1", "127.0.0.1:port"])
@pytest.mark.parametrize("command", [snowball.evolve, snowball.study])
def test_a_bad_address_is_refused_before_a_folder_is_made(tmp_path, command, address):
    with pytest.raises(SettingError, match="address"):
        command(small_recipe(), out=tmp_path / "run", scheduler=address)
    assert os.listdir(tmp_path) == []


def test_mirrored_pairs_travel_as_a_seed():
    network = Dense(snowball.checkers.GAME)
    pairs = MirroredPairs(np.zeros(network.size), np.ones(network.size), 1, np.arange(1000))
    parcel = parcels.pack([PlayerGroup(network, pairs, 2)])
    assert len(parcel) < 3 * 4 * network.size
    np.testing.assert_array_equal(parcels.unpack(parcel)[0].weights[77], pairs[77].astype(np.float32))
    with pytest.raises(ClusterError, match="install the same"):
        parcels.unpack(b"9" + parcel)


@pytest.mark.parametrize("kind", ["strategy", "operator", "toolbox"])
def test_a_users_algorithm_gives_the_same_bits_on_workers(cluster, tmp_path, kind):
    import_module(str(ideas.save(tmp_path, f"ideas_{kind}")))
    recipe = snowball.Recipe(**ideas.settings(kind, f"ideas_{kind}"), generations=3)
    assert_same_run(evolve(recipe, tmp_path / "a"), evolve(recipe, tmp_path / "b", scheduler=cluster.address))
