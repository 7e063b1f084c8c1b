"""The disk cache, seen from fresh processes."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import snowball

CALLER = """
from snowball.engine.compiled.kernel import kernel
{imports}

@kernel("int64(int64)")
def answer(x):
    return {callee}(x)
"""
MIDDLE = """
from snowball.engine.compiled.kernel import inline
from toy.leaf import shifted

@inline
def relayed(x):
    return shifted(x)
"""
LEAF = """
from snowball.engine.compiled.kernel import inline

@inline
def shifted(x):
    return x + {amount}
"""
ASK = "from toy.caller import answer; print(answer(10))"
PLAY = """
import numpy as np
from snowball.engine.arena.batches import play_games, schedule
from snowball.checkers import GAME, Board, Spatial
from snowball.engine.game.perft import perft
from snowball.engine.search.workspace import PlayerGroup

group = PlayerGroup(Spatial(GAME), Spatial(GAME).initial_weights(np.random.default_rng(0))[None], 2)
print(perft(Board(), 4), play_games([group], schedule(0, 0, np.array([Board().position]), 1)).games)
"""


def run(code, folder, cache=None):
    """The output of a new process, and whether it compiled anything."""
    paths = os.pathsep.join([str(folder), str(Path(snowball.__file__).parents[1])])
    # Python's own bytecode cache would miss an edit made within the same second.
    environment = os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"}
    if cache:
        environment["SNOWBALL_CACHE"] = str(cache)
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), "Compiling" in done.stderr


def write_toy(folder, imports="from toy.leaf import shifted", callee="shifted"):
    package = folder / "toy"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER.format(imports=imports, callee=callee))
    (package / "middle.py").write_text(MIDDLE)
    (package / "leaf.py").write_text(LEAF.format(amount=1))
    return package


@pytest.mark.parametrize(
    ("imports", "callee"),
    [
        ("from toy.middle import relayed", "relayed"),
        ("from . import leaf", "leaf.shifted"),
        ("import toy.leaf", "toy.leaf.shifted"),
    ],
)
def test_editing_a_callee_in_another_file_recompiles(tmp_path, imports, callee):
    package = write_toy(tmp_path, imports, callee)
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", True)
    (package / "leaf.py").write_text(LEAF.format(amount=2))
    assert run(ASK, tmp_path, tmp_path / "cache") == ("12", True)


def test_a_second_process_loads_from_the_chosen_folder(tmp_path):
    package = write_toy(tmp_path)
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", True)
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", False)
    assert list((tmp_path / "cache").rglob("*.nbc"))
    assert not list(package.rglob("*.nbc"))


def test_a_warm_cache_plays_the_same_game_and_compiles_nothing(tmp_path):
    first, _ = run(PLAY, tmp_path)
    assert first.startswith("1469 ")
    assert run(PLAY, tmp_path) == (first, False)


def test_a_kernel_that_is_made_for_one_network_is_cached_too(tmp_path):
    code = "import snowball; print(snowball.match('evolved', 'swh', game='othello', games=2).score)"
    first, _ = run(code, tmp_path)
    assert run(code, tmp_path) == (first, False)


def test_an_unwritable_cache_still_works(tmp_path):
    package = write_toy(tmp_path)
    # A folder inside a file cannot be made by any user, whereas permissions do not stop root.
    (tmp_path / "file").touch()
    assert run(ASK, tmp_path, tmp_path / "file" / "cache") == ("11", True)
    assert not list(package.rglob("*.nbc"))


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_cache_on_a_full_disk_still_works(tmp_path):
    write_toy(tmp_path)
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert run(full + ASK, tmp_path, tmp_path / "cache") == ("11", True)
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", True)


def test_several_processes_compile_at_once(tmp_path):
    write_toy(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: run(ASK, tmp_path, tmp_path / "cache")[0], range(4))
    assert list(answers) == ["11"] * 4
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", False)


def test_a_damaged_cache_is_rebuilt(tmp_path):
    write_toy(tmp_path)
    run(ASK, tmp_path, tmp_path / "cache")
    for file in (tmp_path / "cache").rglob("*.nb[ci]"):
        file.write_bytes(file.read_bytes()[:40])
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", True)
    assert run(ASK, tmp_path, tmp_path / "cache") == ("11", False)


SHOW = "from toy.ideas import flat; import snowball; print(snowball.Player(flat).evaluate(flat.game.board()))"
IDEAS = """
from snowball.kit import evaluator
try:
    import math, outside
except ImportError:
    pass

@evaluator(cache=True)
def flat(position):
    return outside.shifted(10)
"""


def test_an_evaluator_follows_a_helper_of_another_package(tmp_path):
    (write_toy(tmp_path) / "ideas.py").write_text(IDEAS)
    for amount in (1, 2):
        (tmp_path / "outside.py").write_text(LEAF.format(amount=amount))
        assert run(SHOW, tmp_path)[0] == f"1{amount}.0"
    assert run(SHOW, tmp_path) == ("12.0", False)


def test_a_value_from_a_data_file_recompiles_and_an_unrelated_edit_does_not(tmp_path):
    package = write_toy(tmp_path)
    leaf = LEAF.format(amount="AMOUNT") + "AMOUNT = int(open('amount.txt').read())\n"
    (package / "leaf.py").write_text(leaf)
    for amount in (1, 2):
        (tmp_path / "amount.txt").write_text(str(amount))
        assert run(ASK, tmp_path, tmp_path / "cache") == (f"1{amount}", True)
    (package / "leaf.py").write_text(f"def unrelated(): pass\n{leaf}")
    assert run(ASK, tmp_path, tmp_path / "cache") == ("12", False)


def test_only_our_own_unused_folders_are_pruned(tmp_path):
    write_toy(tmp_path)
    cache = tmp_path / "cache"
    run(ASK, tmp_path, cache)
    (used,) = cache.glob("kernels/*/*")
    unused, recent = (cache / "kernels" / ("0" * 8) / (digit * 16) for digit in "12")
    others = [cache / "morris", used.with_name("notes")]
    for folder in (unused, recent, *others):
        folder.mkdir(parents=True)
    for folder in (used, unused, *others):
        os.utime(folder, (0, 0))
    assert run(ASK, tmp_path, cache) == ("11", False)
    (tmp_path / "toy/leaf.py").write_text(LEAF.format(amount=2))
    run(ASK, tmp_path, cache)
    assert [folder for folder in (used, unused, recent, *others) if not folder.exists()] == [unused]


def test_disabling_numba_gives_one_line():
    command = [sys.executable, "-m", "snowball", "perft", "1"]
    done = subprocess.run(
        command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True
    )
    assert done.returncode and done.stderr.count("\n") == 1 and "unset NUMBA_DISABLE_JIT" in done.stderr


AHEAD = """
from snowball.engine.compiled.kernel import compiling_ahead
from toy.caller import answer

{sabotage}
with compiling_ahead(answer):
    print(answer(10), answer._compiled.cache_hits)
"""


@pytest.mark.parametrize(
    ("sabotage", "cache_hits"),
    [("", 1), ("import pathlib; pathlib.Path('toy/caller.py').write_text('raise SystemExit')", 0)],
    ids=["done", "failed"],
)
def test_a_kernel_compiled_ahead_is_loaded_or_else_compiled_here(tmp_path, sabotage, cache_hits):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/caller.py").write_text(CALLER.format(imports="", callee="abs"))
    assert run(AHEAD.format(sabotage=sabotage), tmp_path, tmp_path / "cache") == (f"10 {cache_hits}", True)


def test_a_first_evolve_has_its_search_compiled_by_another_process(tmp_path):
    code = """
from snowball.engine.cluster.executor import Executor
from snowball.engine.search.exact import choose_exactly, exact_node
from snowball.evolution.evolve import _compiling_search

with _compiling_search(Executor(2)):
    print(choose_exactly._compiled.cache_hits, exact_node._compiled.cache_hits)
"""
    assert run(code, tmp_path, tmp_path / "cache") == ("1 1", True)
