"""The kernels, compiled for other CPUs than this one, and a package that needs no POSIX."""

import ast
import os
import subprocess
import sys

import pytest
from llvmlite import binding

from tests.paths import ROOT

HAS_AVX2 = "+avx2" in binding.get_host_cpu_features().flatten()
TWINS = [
    "tests/engine/evaluators/test_values.py",
    "tests/engine/evaluators/test_tanh.py",
    "tests/engine/compiled/test_bits.py",
    "tests/engine/evaluators/test_ntuple.py::test_values_equal_the_twins_whatever_came_before",
    "tests/engine/game/test_game_suite.py::test_arena_games_replay",
    "tests/engine/game/test_game_suite.py::test_nnue_equals_its_twin_whatever_it_saw_before",
]
VALUES = """
import numpy as np, snowball

games = snowball.match("random", "random", games=4, seed=1).transcripts()
boards = [board for game in games for board in game.boards()]
for evaluator in ("spatial", "dense", "nnue"):
    recipe = snowball.Recipe(evaluator=evaluator, measure={"games": 2, "final_games": 2})
    run, rng = snowball.evolve(recipe, generations=2), np.random.default_rng(0)
    # A young player has many zeros, which add up alike in any order.
    layers = {name: rng.normal(0, 0.2, layer.shape) for name, layer in run.best().layers.items()}
    layers.pop("windows.links", None)
    print(run.log["moves"].tolist(), run.best().weights.tolist())
    print(*run.best().with_layers(layers).evaluate(boards).tolist())
"""
TARGET = (
    "from numba.core.registry import cpu_target; print(*cpu_target.target_context.codegen().magic_tuple())"
)
POSIX_ONLY = {
    *("fcntl", "grp", "posix", "pty", "pwd", "resource", "termios", "tty"),
    *("fork", "getuid", "killpg", "symlink", "uname", "wait4", "alarm", "SIGALRM", "SIGHUP", "SIGKILL"),
}


def run_for(target, *arguments, cwd=ROOT):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | target, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cpu(name, features=""):
    """The variables with which Numba compiles for this CPU."""
    target = {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    assert run_for(target, "-c", TARGET).split()[1:] == f"{name} {features}".split()
    return target


@pytest.mark.release
def test_the_kernels_equal_their_twins_on_a_generic_cpu():
    assert " passed" in run_for(cpu("generic"), "-m", "pytest", "-q", "-p", "no:cacheprovider", *TWINS)


@pytest.mark.release
@pytest.mark.skipif(not HAS_AVX2, reason="this CPU has no AVX2")
def test_narrower_vectors_give_this_cpus_bits(tmp_path):
    # Plain Haswell has the very vectors of most machines, so LLVM is told to use half of each.
    here, narrow, unfused = (
        run_for(target, "-c", VALUES, cwd=tmp_path).splitlines()
        for target in ({}, cpu("haswell", "+prefer-128-bit"), cpu("generic"))
    )
    assert [a == b for a, b in zip(here, narrow, strict=True)] == [True] * 6
    # With no fused multiply-add the last bits differ, which shows that the comparison sees them.
    assert unfused[1] != here[1]


def test_the_package_names_nothing_that_windows_lacks():
    sources = [*(ROOT / "snowball").rglob("*.py"), *(ROOT / "morris").rglob("*.py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source.read_bytes()))]
    guards = [
        node for node in nodes if isinstance(node, ast.If) and ast.unparse(node.test) == "os.name == 'posix'"
    ]
    nodes = set(nodes) - {node for guard in guards for line in guard.body for node in ast.walk(line)}
    named = {getattr(node, field, None) for node in nodes for field in ("attr", "name", "module")}
    assert {"SIGTERM", "numpy"} <= named
    assert named & POSIX_ONLY == set()
