import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import snowball
from snowball.support.files.formats import STUDY
from snowball.support.files.outputs import sole_writer
from tests.paths import ROOT

AWKWARD = 'it\'s $(shell touch made) `touch made`; $HOME "a b" #%,\\'

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.fixture
def make(tmp_path):
    """Runs a target in a copy, with this Python in place of a new environment."""
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / "experiments" / "original", tmp_path / "experiments" / "original")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}

    def run(*arguments, typed=""):
        line = ["make", "--old-file=setup", f"BIN={Path(sys.executable).parent}", *arguments]
        options = {"capture_output": True, "text": True, "timeout": 300}
        return subprocess.run(line, cwd=tmp_path, env=environment, input=typed, **options)

    return run


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.*") if path.name != ".lock"}


@pytest.mark.parametrize(
    ("target", "command"),
    [("run", "play --mode person"), ("front_run", "play --mode people"), ("run_ai", "engine")],
)
def test_values_reach_the_command_as_text(make, tmp_path, target, command):
    # Beside the scripts, this stands in for the package.
    fake = tmp_path / "experiments" / "original" / "snowball"
    for folder in ("support", "app/cli"):
        (fake / folder).mkdir(parents=True)
    (fake / "__init__.py").touch()
    (fake / "support/console.py").write_text("from argparse import ArgumentParser as Parser")
    (fake / "app/cli/main.py").write_text("import json\ndef main(arguments): print(json.dumps(arguments))")
    expected = [*command.split(), "--comm", "comm"]
    assert json.loads(make(target).stdout) == expected
    given = make(target, f"wFile={AWKWARD}", "depth=3")
    assert json.loads(given.stdout) == [*expected, "--depth=3", "--", AWKWARD]
    assert not (tmp_path / "made").exists()


def test_evolve_goes_on_from_a_run_by_its_recipe(make, tmp_path, small_run):
    shutil.copytree(small_run.path, tmp_path / "my run")
    done = make("evolve", "wFile=my run@2", "depth=1", "generations=2")
    assert done.returncode == 0, done.stderr
    (run,) = map(snowball.load_run, (tmp_path / "generations").iterdir())
    assert (run.generations, run.recipe["search"]["depth"]) == (2, 1)
    assert run.recipe["strategy"] == small_run.recipe["strategy"]
    assert run.best(0).weights.tolist() == small_run.best(2).weights.tolist()


def test_the_originals_weights_do_not_carry_over(make, tmp_path):
    (tmp_path / "weights.txt").write_text("0.5 " * 13)
    assert "carry over" in make("run_ai", "wFile=weights.txt").stderr


def test_clean_deletes_only_game_files(make, tmp_path):
    kept = {"notes.txt", "boardstate1.txt.bak", "boardstates.txt", "currentgame/turns.txt"}
    game = {
        "handshake0.txt",
        "handshake1.txt",
        "shadowstate.txt",
        "boardstate10.txt",
        "currentgame/turn0.txt",
    }
    (tmp_path / "comm" / "currentgame").mkdir(parents=True)
    for name in kept | game:
        (tmp_path / "comm" / name).touch()
    assert make("clean").returncode == 0
    assert files(tmp_path / "comm") == kept


def test_remove_all_generations_asks_and_deletes_only_the_users_idle_runs(make, tmp_path, small_run):
    parent, outside = tmp_path / "generations", tmp_path / "outside"
    for name in ("published/quick", "mine", "group/inner", "study/a", "busy", "busy-study/a", "../outside"):
        shutil.copytree(small_run.path, parent / name)
    for name in ("study", "busy-study"):
        STUDY.write_json(parent / name / "study.json", {})
    (parent / "group" / "run.json").write_text("{}")
    (parent / "README.md").touch()
    for link in ("link", "mine/link"):
        (parent / link).symlink_to(outside, target_is_directory=True)
    before, doomed = files(parent), ("mine", "group/inner", "study")

    with sole_writer(parent / "busy"), sole_writer(parent / "busy-study" / "a"):
        for typed in ("", "no\n"):
            listed = make("remove_all_generations", typed=typed).stdout.splitlines()
            assert {str(Path("generations", name)) for name in doomed} < set(listed)
            assert files(parent) == before
        assert make("remove_all_generations", typed="y\n").returncode == 0
    assert files(parent) == {name for name in before if not name.startswith(doomed)}
    assert not any((parent / name).exists() for name in doomed)
    assert files(outside) == files(small_run.path)
