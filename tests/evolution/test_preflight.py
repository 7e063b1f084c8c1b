import os
from types import SimpleNamespace

import psutil
import pytest

import snowball
from snowball.errors import SettingError
from tests.small import evolve, flags, run_command, small_recipe

HUGE_HALL = {"kind": "hall-of-fame", "size": 10_000, "interval": 1}


@pytest.mark.parametrize(
    ("recipe", "reason"),
    [
        (
            small_recipe("lifetime", **{"fitness.rounds": 100_000, "search.max_plies": 2000}),
            "about 64.\\d GB of memory, mostly for 800,000 games a generation, and this machine has 16.0 GB",
        ),
        (
            small_recipe(
                evaluator={"kind": "dense", "hidden": [1024] * 2}, fitness=HUGE_HALL, generations=10**5
            ),
            "mostly for a hall of fame of 10,000",
        ),
        (
            small_recipe(evaluator="n-tuple", fitness=HUGE_HALL, generations=10**5),
            "would not fit a checkpoint",
        ),
    ],
    ids=["moves", "hall", "checkpoint"],
)
def test_a_run_too_large_is_refused_before_its_folder_is_made(tmp_path, monkeypatch, recipe, reason):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16e9))
    with pytest.raises(SettingError, match=reason):
        evolve(recipe, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_last_match_that_cannot_be_played_is_refused_first(tmp_path, monkeypatch):
    monkeypatch.setattr("snowball.contests.books._MAX_DEEPENING", 1)
    with pytest.raises(SettingError, match=r"measure\.final_games: checkers gives at most"):
        evolve(small_recipe(**{"measure.final_games": 4000}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("function", [snowball.evolve, snowball.study])
def test_progress_is_not_a_function(tmp_path, function):
    with pytest.raises(SettingError, match="progress is True or False"):
        function(small_recipe(), out=tmp_path / "run", progress=print)
    assert not (tmp_path / "run").exists()


def test_a_name_outside_the_locale_still_gets_a_folder(tmp_path):
    (tmp_path / "r.toml").write_text('name = "Zoë"', encoding="utf-8")
    settings = [flag for flag in flags(small_recipe(generations=1)) if "name=" not in flag]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = run_command("evolve", "r.toml", *settings, cwd=tmp_path, env=ascii_locale)
    assert done.returncode == 0, done.stderr
    (folder,) = (tmp_path / "generations").iterdir()
    assert snowball.load_run(folder).recipe["name"] == "Zoë"


def test_an_nnue_takes_the_size_of_its_start_unless_one_was_given(tmp_path, capsys):
    champion, recipe = snowball.load_player("champion"), small_recipe(evaluator="nnue", generations=1)
    run = evolve(recipe, tmp_path / "a", start_from="champion")
    assert "keeps that size" in capsys.readouterr().err
    assert run.recipe["evaluator"] == champion.evaluator.description()
    assert run.best(0).weights.tobytes() == champion.weights.tobytes()
    with pytest.raises(SettingError, match=r"does not fit the recipe.*hidden=\[32, 16\]"):
        evolve(recipe.replace({"evaluator.hidden": [32, 16]}), tmp_path / "b", start_from="champion")


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="this system has no limit on a process's memory")
def test_a_limit_on_the_process_counts_as_the_machines_memory_does(tmp_path, monkeypatch):
    limit = psutil.Process().memory_info().vms + 500_000_000
    monkeypatch.setattr(psutil.Process, "rlimit", lambda self, resource: (limit, limit))
    recipe = small_recipe(
        "genetic", evaluator={"kind": "dense", "hidden": [1024]}, **{"strategy.population": 700}
    )
    with pytest.raises(
        SettingError, match=r"needs about 3\.7 GB.*this process's limit of .* leaves 0\.\d GB"
    ):
        evolve(recipe, tmp_path / "run")
