import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

import snowball
from snowball.errors import FileError
from tests.small import assert_same_run, evolve, flags, rows, run_command, running, small_recipe

RECIPE = small_recipe("self-adaptive", generations=100, population_every=10, fitness="hall-of-fame")


def test_kills_change_nothing(tmp_path):
    whole, folder, rng = evolve(RECIPE, tmp_path / "whole"), tmp_path / "killed", random.Random(0)
    with running(["evolve", "--out", folder, *flags(RECIPE)], (folder / "run.json").exists):
        pass
    for target in (8, 30, 50):
        with running(["evolve", "--resume", folder], lambda target=target: rows(folder) >= target):
            time.sleep(rng.random() * 0.01)
    assert rows(folder) < 100
    assert_same_run(whole, snowball.evolve(resume=folder))


POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="sends signals, or limits a process")


@POSIX_ONLY
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_a_long_search_and_says_how_to_resume(tmp_path, number, status):
    folder = tmp_path / "run"
    with running(
        ["evolve", "--out", folder, "--set", "search.depth=24"], lambda: rows(folder) == 0
    ) as process:
        time.sleep(1)
        process.send_signal(number)
        assert process.wait(60) == status
        assert process.stderr.read().endswith(f"snowball evolve --resume {folder}\n")


@POSIX_ONLY
def test_a_disk_that_fills_up_leaves_a_run_that_resumes(tmp_path):
    import resource

    recipe, folder = small_recipe(generations=50, population_every=0), tmp_path / "full"
    whole = evolve(recipe, tmp_path / "whole")
    done = run_command(
        *("evolve", "--out", folder, *flags(recipe)),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
    )
    assert (done.returncode, 0 < rows(folder) < 50) == (1, True)
    assert done.stderr.splitlines()[-1] == (
        f"snowball: cannot write '{folder / 'record.jsonl'}': file too large. "
        f"Go on with: snowball evolve --resume {folder}"
    )
    assert_same_run(whole, snowball.evolve(resume=folder))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    evolve(small_recipe(generations=2), folder / "run")
    snowball.evolve(resume=folder / "run", generations=3)
    return folder / "run", evolve(small_recipe(), folder / "whole")


@pytest.fixture
def stopped(runs, tmp_path):
    """A run at generation 3, whose checkpoint before is at generation 2; and the run that it should
    become."""
    folder, whole = runs
    return shutil.copytree(folder, tmp_path / "run"), whole


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[::-1]])
def test_a_damaged_checkpoint_falls_back_and_says_so(stopped, capsys, damage):
    folder, whole = stopped
    (folder / "checkpoint.npz").write_bytes(damage((folder / "checkpoint.npz").read_bytes()))
    assert_same_run(whole, snowball.evolve(resume=folder, generations=4))
    assert "going on from the one before, at generation 2" in capsys.readouterr().err


def test_a_kill_between_two_checkpoints_falls_back_too(stopped):
    folder, whole = stopped
    (folder / "checkpoint.npz").unlink()
    assert_same_run(whole, snowball.evolve(resume=folder, generations=4))


DIE_WHILE_WRITING = """
import os, sys
from snowball.support.files.atomic import replacing
writes = [replacing(path) for path in sys.argv[1:]]
for write in writes:
    write.__enter__()
os._exit(0)
"""


def test_resuming_clears_what_a_kill_left_half_written_and_nothing_else(stopped):
    folder, whole = stopped
    targets = [folder / name for name in ("checkpoint.npz", "best/000004.npz", "populations/000004.npz")]
    subprocess.run([sys.executable, "-c", DIE_WHILE_WRITING, *targets], check=True)
    (theirs := folder / ".notes.partial").write_text("mine")
    assert len(list(folder.rglob("*.partial"))) == 4
    assert_same_run(whole, snowball.evolve(resume=folder, generations=4))
    assert list(folder.rglob("*.partial")) == [theirs]


def test_with_both_checkpoints_damaged_nothing_is_touched(stopped):
    folder, _ = stopped
    for file in folder.glob("checkpoint*"):
        file.write_bytes(b"?")
    with pytest.raises(FileError, match=r"checkpoint\.npz is damaged.*--from"):
        snowball.evolve(resume=folder, generations=4)
    assert snowball.load_run(folder).saved_generations == [0, 1, 2, 3]
