"""Each format has a stored sample of its current version. Add one with a new version; never rewrite one."""

import json
import shutil

import numpy as np
import pytest
from deap import base, tools

import snowball
from snowball.contests.yardstick import Remeasuring
from snowball.errors import SettingError
from snowball.evolution.strategies.choice import STRATEGIES
from snowball.evolution.summary import summarise
from snowball.support.files import formats
from tests.paths import DATA
from tests.small import assert_same_run, evolve, history, small_recipe


class Climber:
    """It has no `saved`, so its checkpoint holds the fitness that it was told."""

    def start(self, context):
        self.context, self.best = context, context.weights

    def ask(self):
        self.asked = self.best + self.context.random.integers(-4, 5, (4, len(self.best))) / 16
        return self.asked

    def tell(self, fitness):
        self.best = self.asked[np.argmax(fitness)]


class SavedClimber(Climber):
    saved = ("best",)


# What made each run of `formats-2`, to its second generation.
RECIPES = {
    "genetic": small_recipe("genetic"),
    "own-replayed": small_recipe(strategy=Climber),
    "own-saved": small_recipe(strategy=SavedClimber),
}
RELEASED = [DATA / "formats-1", *sorted((DATA / "release-1c6ea40/runs").iterdir())]
LATEST = sorted((DATA / "release-5674165/runs").iterdir())


def stamp(file):
    if file.suffix == ".npz":
        table = formats.read_archive(file)[0]
    else:
        text = file.read_text(encoding="utf-8")
        table = json.loads(text.partition("\n")[0] if file.suffix == ".jsonl" else text)
    return table.get("format"), table.get("version")


def test_each_format_has_a_sample_of_its_current_version():
    stored = {stamp(file) for suffix in ("npz", "json", "jsonl") for file in DATA.rglob(f"*.{suffix}")}
    current = [each for each in vars(formats).values() if isinstance(each, formats.Format)]
    assert formats.RUN in current
    assert [each for each in current if (f"snowball-{each.name}", each.version) not in stored] == []


@pytest.mark.parametrize("name", RECIPES)
def test_a_version_2_run_opens_whole_and_resumes(name, tmp_path):
    run = snowball.load_run(shutil.copytree(DATA / "formats-2" / name, tmp_path / name))
    assert (run.about["version"], run.saved_generations, run.saved_populations) == (2, [0, 1, 2], [2])
    np.testing.assert_array_equal(run.population().best, run.best().weights)
    assert summarise(run)["cpu_seconds"] == pytest.approx(run.log["cpu_seconds"].sum(), abs=1e-3)
    resumed = snowball.evolve(RECIPES[name], resume=run, generations=4, progress=False)
    assert resumed.generations == 4
    if name != "genetic":  # whose operators now draw other numbers
        assert_same_run(resumed, evolve(RECIPES[name], tmp_path / "unbroken"))


@pytest.fixture
def deap():
    made = base.Toolbox()
    made.register("select", tools.selBest)
    made.register("mate", tools.cxTwoPoint)
    made.register("mutate", tools.mutGaussian, mu=0, sigma=0.05, indpb=0.5)
    return made


def test_a_run_of_every_strategy_is_kept():
    assert {snowball.load_run(path).recipe["strategy"]["kind"] for path in LATEST} == set(STRATEGIES)


@pytest.mark.parametrize("sample", [*RELEASED, *LATEST], ids=lambda path: path.name)
def test_a_released_run_opens_whole_and_goes_on_from_where_it_stood(sample, deap, tmp_path):
    run = snowball.load_run(shutil.copytree(sample, tmp_path / "run"))
    assert (run.log["generation"].tolist(), run.saved_generations) == ([1, 2], [0, 1, 2])
    np.testing.assert_array_equal(run.population().best, run.best().weights)
    before, recipe = history(run), run.recipe
    if recipe["strategy"]["kind"] == "deap":
        recipe["strategy"] |= {name: getattr(deap, name) for name in ("select", "mate", "mutate")}
    for total in (3, 4):  # the second time, from today's formats
        snowball.evolve(recipe, resume=run, generations=total, progress=False)
    assert history(run)[:3] == before and run.log["generation"].tolist() == [1, 2, 3, 4]
    if sample in LATEST and sample.name not in ("cma", "genetic", "self-adaptive"):  # they now draw otherwise
        # With the same state and seed, it is the run that was never stopped.
        unbroken = evolve(recipe, tmp_path / "unbroken", generations=4)
        np.testing.assert_allclose(run.population().weights, unbroken.population().weights, atol=1e-4)


@pytest.mark.filterwarnings("error:.*was edited")
@pytest.mark.parametrize("sample", ["release-5674165/study", "study-3", "study-3-populations"])
def test_a_stored_study_opens_and_grows(sample, tmp_path):
    path = shutil.copytree(DATA / sample, tmp_path / "study")
    opened = snowball.study(resume=path, on_start=lambda path: pytest.fail("it is finished"))
    assert opened.to_csv() == (path / "summary.csv").read_text()
    grown = snowball.study(resume=path, seeds=[2], generations=3, progress=False)
    assert {(run.recipe["seed"], run.generations) for runs in grown.runs.values() for run in runs} == {
        (1, 3),
        (2, 3),
    }


def test_stored_matches_head_to_head_are_not_played_again(monkeypatch):
    monkeypatch.setattr(Remeasuring, "meet", lambda *_, **__: pytest.fail("it is stored"))
    assert len(snowball.study(resume=DATA / "study-3-populations").head_to_head["score"]) == 1


@pytest.mark.parametrize("sample", RELEASED, ids=lambda path: path.name)
def test_a_released_run_takes_its_own_recipe_and_no_other(sample, tmp_path):
    run = snowball.load_run(shutil.copytree(sample, tmp_path / "run"))
    recipe = snowball.Recipe(**run.recipe)
    with pytest.raises(SettingError, match=r"7 for search\.nodes, but the run was made with \d"):
        snowball.evolve(recipe.replace({"search.nodes": 7}), resume=run, progress=False)
    assert snowball.evolve(recipe, resume=run, progress=False).generations == 2


def test_an_extended_released_run_has_no_total_of_cpu_time(tmp_path):
    run = snowball.evolve(
        resume=shutil.copytree(RELEASED[0], tmp_path / "run"), generations=3, progress=False
    )
    assert np.isnan(run.log["cpu_seconds"]).tolist() == [True, True, False]
    assert summarise(run)["cpu_seconds"] is None
