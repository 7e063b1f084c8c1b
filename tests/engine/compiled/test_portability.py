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
DIGEST = """
import zlib, snowball
for evaluator, strategy in (("spatial", "self-adaptive"), ("dense", "mirrored")):
    measure = {"games": 2, "final_games": 2}
    recipe = snowball.Recipe(evaluator=evaluator, strategy=strategy, measure=measure)
    run = snowball.evolve(recipe, generations=2)
    print(run.log["moves"], zlib.crc32(run.best().weights), run.best().evaluate(snowball.checkers.Board()))
"""
POSIX_ONLY = {
    *("fcntl", "grp", "posix", "pty", "pwd", "resource", "termios", "tty"),
    *("fork", "getuid", "killpg", "symlink", "uname", "wait4", "alarm", "SIGALRM", "SIGHUP", "SIGKILL"),
}


def run_for(cpu, *arguments, cwd=ROOT):
    target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""} if cpu else {}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=cwd, env=os.environ | target, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.release
def test_the_kernels_equal_their_twins_on_a_generic_cpu():
    assert " passed" in run_for("generic", "-m", "pytest", "-q", "-p", "no:cacheprovider", *TWINS)


@pytest.mark.release
@pytest.mark.skipif(not HAS_AVX2, reason="this CPU has no AVX2")
def test_avx2_gives_this_cpus_bits(tmp_path):
    assert run_for("haswell", "-c", DIGEST, cwd=tmp_path) == run_for("", "-c", DIGEST, cwd=tmp_path)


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
