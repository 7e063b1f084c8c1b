"""Recipes that run in a moment, and ways to compare runs."""

import contextlib
import json
import subprocess
import sys
import time

import numpy as np

import snowball

STRATEGIES = {
    "mirrored": {"kind": "mirrored", "pairs": 4, "rate": 0.02},
    "self-adaptive": {"kind": "self-adaptive", "parents": 3, "children": 5},
    "cma": {"kind": "cma", "population": 8},
    "genetic": {"kind": "genetic", "population": 8, "elites": 1},
    "snes": {"kind": "snes", "pairs": 4},
    "lifetime": {"kind": "lifetime", "population": 4, "survivors": 2},
}


def small_recipe(kind="mirrored", /, **changes):
    recipe = snowball.Recipe(
        evaluator="piece-square",
        strategy=STRATEGIES[kind],
        generations=4,
        population_every=2,
        measure={"depth": 1, "games": 2, "final_games": 4, "every": 2},
    )
    # With nothing left to choose, a run that is extended equals one that was that long from the start.
    return recipe.closed().replace(changes)


def evolve(recipe, out, **options):
    return snowball.evolve(recipe, out=out, progress=False, **options)


def history(run):
    """Every generation's best, as bytes."""
    return [run.best(generation).weights.tobytes() for generation in run.saved_generations]


def assert_same_run(a, b):
    assert history(a) == history(b)
    for column in ("generation", "games", "moves", "fitness_mean", "fitness_max", "step_size"):
        np.testing.assert_array_equal(a.log[column], b.log[column])


def assert_made_by(run, name):
    assert snowball.Recipe(**run.recipe) == snowball.Recipe.load(name).replace(run.chosen).closed()


def command(*arguments):
    return [sys.executable, "-m", "snowball", *map(str, arguments)]


def run_command(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=300, **options)


def rows(folder):
    with contextlib.suppress(FileNotFoundError):
        return (folder / "log.csv").read_bytes().count(b"\n") - 1
    return -1


@contextlib.contextmanager
def running(arguments, until):
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as process:
        try:
            deadline = time.monotonic() + 200
            while not until():
                assert process.poll() is None, process.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.002)
            yield process
        finally:
            process.kill()


def flags(recipe):
    for key, value in recipe.to_dict().items():
        items = value.items() if isinstance(value, dict) else [(None, value)]
        for name, setting in items:
            yield f"--set={key}{f'.{name}' if name else ''}={json.dumps(setting)}"
