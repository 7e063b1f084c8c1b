"""A study's folder, after its user has edited or moved things there."""

import importlib
import json
import shutil

import pytest

import snowball
from snowball.errors import FileError, SettingError
from tests.evolution.test_fair_studies import CHEAP, mine, study  # noqa: F401
from tests.paths import ROOT

LOW, HIGH = "01-strategy.sigma-0.05", "02-strategy.sigma-0.2"


@pytest.fixture
def folder(tmp_path):
    vary = {"strategy.sigma": [0.05, 0.2]}
    return study(CHEAP, vary=vary, seeds=[1, 2], generations=1, out=tmp_path / "study").path


def edit_plan(folder, change):
    plan = json.loads((folder / "study.json").read_text())
    change(plan)
    (folder / "study.json").write_text(json.dumps(plan))


def swap(a, b):
    aside = a.rename(a.with_name("aside"))
    b.rename(a)
    aside.rename(b)


def assert_refused(folder, message):
    before = {file: file.stat().st_mtime_ns for file in folder.rglob("*")}
    for options in ({}, {"generations": 2}, {"seeds": [3]}):
        with pytest.raises(FileError, match=message):
            study(resume=folder, **options)
    assert {file: file.stat().st_mtime_ns for file in folder.rglob("*")} == before


@pytest.mark.parametrize(
    ("section", "key", "value"), [("search", "depth", 3), ("strategy", "pairs", 9), ("measure", "depth", 2)]
)
def test_an_edited_plan_is_refused(folder, section, key, value):
    edit_plan(folder, lambda plan: plan["recipes"]["run"][section].update({key: value}))
    assert_refused(folder, f"seed-1 is not the run of .*study.json gives {value} for {section}.{key}")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (f"{LOW}/seed-2", "gives 1 for seed, but the run was made with 2"),
        (f"{HIGH}/seed-1", "gives 0.05 for strategy.sigma, but the run was made with 0.2"),
    ],
)
def test_swapped_runs_are_refused(folder, other, message):
    swap(folder / LOW / "seed-1", folder / other)
    assert_refused(folder, message)


def test_swapped_runs_of_own_code_do_not_go_on(mine):  # noqa: F811
    vary = {"strategy": [mine.Still, mine.toolbox]}
    first, second = study(CHEAP, vary=vary, seeds=[1, 2], generations=1, out="s").runs.values()
    swap(first[1].path, second[1].path)
    with pytest.raises(SettingError, match=r"strategy\.kind.*seed-2"):
        study(CHEAP, vary=vary, resume="s", seeds=[3])


@pytest.mark.parametrize(
    "vary",
    [
        {"strategy": ["snes", {"pairs": 2}], "fitness.rounds": [1]},
        {"evaluator": [{"kind": "dense", "hidden": (2,)}], "fitness": ["random"], "fitness.win": [2]},
        {"fitness": ["fixed"], "fitness.opponents": [("material:1",)]},
    ],
)
def test_a_study_takes_its_own_runs(vary, tmp_path):
    done = study(CHEAP, vary=vary, seeds=[1], generations=1, out=tmp_path)
    assert study(resume=tmp_path).summary["score"] == done.summary["score"]


def test_the_published_study_takes_another_seed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "experiments")
    recipes = importlib.import_module("strategies").RECIPES
    copy = shutil.copytree(ROOT / "generations/published/strategies", tmp_path / "study")

    def stop(path):
        raise KeyboardInterrupt

    # Its tables were written before its runs' figures were rounded, so they are kept too.
    with pytest.warns(UserWarning, match="yours is now"), pytest.raises(KeyboardInterrupt):
        study(recipes, resume=copy, seeds=[6], on_start=stop)
    assert json.loads((copy / "study.json").read_text())["seeds"] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("table", ["summary", "differences"])
def test_an_edited_table_is_kept(folder, table):
    study(resume=folder, generations=2)
    assert not list(folder.glob("*edited*"))
    file = folder / f"{table}.csv"
    for number in (1, 2):
        file.write_bytes(edited := file.read_bytes() + b"my note\n")
        with pytest.warns(UserWarning, match=f"yours is now .*{table}-edited-{number}.csv"):
            grown = study(resume=folder, seeds=[2 + number])
        assert (folder / f"{table}-edited-{number}.csv").read_bytes() == edited
        assert file.read_text() == grown.to_csv(table)
    assert len(list(folder.glob("*edited*"))) == 2


def test_a_table_that_is_saved_while_the_study_runs_is_kept(folder):
    with pytest.warns(UserWarning, match="was edited"):
        study(resume=folder, generations=2, on_start=lambda path: (path / "summary.csv").write_text("mine"))
    assert (folder / "summary-edited-1.csv").read_text() == "mine"


@pytest.mark.parametrize("key", ["name", "generations"])
def test_a_plan_names_what_its_recipe_lacks(folder, key):
    edit_plan(folder, lambda plan: plan["recipes"]["run"].pop(key))
    with pytest.raises(FileError, match=f"study.json is damaged: its recipe has no {key}"):
        snowball.study(resume=folder)


def test_varied_code_hides_no_other_setting(mine):  # noqa: F811
    vary = {"fitness.function": [mine.wins], "strategy.sigma": [0.1, 0.2]}
    (first,), (second,) = study(CHEAP, vary=vary, seeds=[1], generations=1, out="s").runs.values()
    swap(first.path, second.path)
    with pytest.raises(FileError, match=r"gives 0\.1 for strategy\.sigma"):
        study(resume="s")


def test_a_run_that_was_interrupted_before_its_curve_gets_one(folder):
    for file in (folder / "summary.csv", curve := folder / LOW / "seed-1/learning_curve.png"):
        file.unlink()
    study(resume=folder)
    assert curve.exists()
