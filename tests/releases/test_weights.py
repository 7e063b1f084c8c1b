"""Release 1c6ea40's runs open whole, and a seed gives the weights that it gave then, bit for bit.

Each stored run has two generations. `weights.json` has the digests of that release's bests up to the fourth.
Never write these again with a later version. Where the manual's upgrading notes say that a seed's weights
have changed, `repinned.json` has today's.
"""

import hashlib
import json
import shutil

import numpy as np
import pytest
from llvmlite import binding

import snowball
from tests.paths import DATA
from tests.small import evolve

RELEASE = DATA / "release-1c6ea40"
PINS = json.loads((RELEASE / "weights.json").read_text())
REPINNED = json.loads((DATA / "repinned.json").read_text())
NAMES = sorted(PINS["runs"])
# What a strategy takes from a library that may round differently on another CPU.
ROUNDED_BY = {"self-adaptive": "exp", "snes": "exp", "lifetime": "exp", "cma": "blas"}


def digest(array):
    return hashlib.sha256(array.tobytes()).hexdigest()[:16]


def rounding():
    numbers = np.random.default_rng(0).standard_normal((36, 36))
    values, vectors = np.linalg.eigh(np.eye(36) + numbers[:4].T @ numbers[:4])
    return {
        "exp": digest(np.exp(numbers.astype(np.float32)) * np.exp(numbers) * np.log(np.abs(numbers))),
        "blas": digest(vectors[:, np.argsort(values)]),
    }


def assert_pinned(run, name, start):
    assert run.saved_generations == [0, 1, 2, 3, 4]
    library = ROUNDED_BY.get(run.recipe["strategy"]["kind"])
    if "+fma" not in binding.get_host_cpu_features().flatten():
        pytest.skip("this CPU has no fused multiply-add")
    if library and rounding()[library] != PINS["rounding"][library]:
        pytest.skip(f"this machine's {library} rounds differently")
    expected = REPINNED[name][start] if name in REPINNED else PINS["runs"][name]
    assert [digest(run.best(generation).weights) for generation in range(5)] == expected


def test_the_samples_cover_each_released_strategy_and_evaluator():
    recipes = [snowball.load_run(RELEASE / "runs" / name).recipe for name in NAMES]
    kinds = {
        part: {recipe[part]["kind"] for recipe in recipes} for part in ("strategy", "evaluator", "fitness")
    }
    assert kinds == {
        "strategy": {"mirrored", "self-adaptive", "snes", "cma", "genetic", "lifetime"},
        "evaluator": {"piece-square", "dense", "spatial", "n-tuple", "nnue", "features"},
        "fitness": {"pairs", "random", "round-robin", "hall-of-fame", "fixed"},
    }


@pytest.mark.parametrize("name", NAMES)
def test_a_seed_gives_the_released_weights(tmp_path, name):
    assert_pinned(
        evolve(snowball.load_run(RELEASE / "runs" / name).recipe, tmp_path, generations=4), name, "seed"
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_run_opens_whole_and_resumes_to_the_released_weights(tmp_path, name):
    run = snowball.load_run(shutil.copytree(RELEASE / "runs" / name, tmp_path / name))
    assert run.log["generation"][-2:].tolist() == [1, 2]
    assert [digest(run.best(generation).weights) for generation in range(3)] == PINS["runs"][name][:3]
    assert digest(run.population().best) == PINS["runs"][name][2]
    assert_pinned(snowball.evolve(resume=run, generations=4, progress=False), name, "checkpoint")
