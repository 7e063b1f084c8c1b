import contextlib
import json
import random
import signal
import subprocess
import sys
import time

import pytest

import snowball
from tests.small import assert_same_run, command, evolve, small_recipe

RECIPE = small_recipe("self-adaptive", generations=400, population_every=50, fitness="hall-of-fame")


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


def test_kills_change_nothing(tmp_path):
    whole, folder, rng = evolve(RECIPE, tmp_path / "whole"), tmp_path / "killed", random.Random(0)
    with running(["evolve", "--out", folder, *flags(RECIPE)], (folder / "run.json").exists):
        pass
    for target in (30, 150, 250):
        with running(["evolve", "--resume", folder], lambda target=target: rows(folder) >= target):
            time.sleep(rng.random() * 0.01)
    assert rows(folder) < 400
    assert_same_run(whole, snowball.evolve(resume=folder))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_long_search_and_says_how_to_resume(tmp_path):
    folder = tmp_path / "run"
    with running(
        ["evolve", "--out", folder, "--set", "search.depth=24"], lambda: rows(folder) == 0
    ) as process:
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stderr.read().endswith(f"snowball evolve --resume {folder}\n")
