"""Studies at equal cost, of whole recipes and of a user's own code, and studies that grow."""

import importlib
import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import snowball
from snowball import plots
from snowball.app.cli.main import main
from snowball.contests.statistics import mean_interval, paired_differences
from snowball.errors import FileError, SettingError
from snowball.support import importing
from tests.evolution.test_studies import assert_same_study
from tests.paths import DATA, ROOT
from tests.small import assert_same_run, evolve, flags, small_recipe

# 8 and 80 games a generation.
CHEAP, DEAR = (small_recipe(kind, **{"measure.final_games": 40}) for kind in ("mirrored", "snes"))
RECIPES = {"cheap": CHEAP, "dear": DEAR}
OWN_CODE = """
from dataclasses import dataclass
import numpy as np
from deap import base, tools

@dataclass
class Still:
    size: int = 2

    def start(self, context):
        self.best = context.founders(1)[0]

    def ask(self):
        return self.best + np.arange(self.size, dtype="float32")[:, None]

    def tell(self, fitness):
        self.best = self.ask()[np.argmax(fitness)]

toolbox = base.Toolbox()
toolbox.register("select", tools.selBest)
toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.1, indpb=0.5)

def wins(games):
    return games.mean(games.result > 0)
"""


def study(recipe=None, **options):
    return snowball.study(recipe, progress=False, **options)


@pytest.fixture(scope="module")
def even(tmp_path_factory):
    return study(RECIPES, seeds=[1, 2, 3], games=165, out=tmp_path_factory.mktemp("studies") / "even")


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "studied.py").write_text(OWN_CODE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(importing, "_imported", {})
    yield importlib.import_module("studied")
    del sys.modules["studied"]


def test_unequal_costs_are_shown_and_noted(tmp_path):
    uneven = study(RECIPES, seeds=[1], out=tmp_path)
    assert uneven.summary["training_games"] == [32, 320]
    cpu = [runs[0].log["cpu_seconds"].sum() for runs in uneven.runs.values()]
    assert uneven.summary["cpu_seconds"] == uneven.results["cpu_seconds"] == pytest.approx(cpu, abs=1e-3)
    for text in (str(uneven), uneven._repr_html_(), json.dumps(uneven.to_dict())):
        assert "dear had 10.0 times the games of cheap" in text and "320" in text


def test_a_budget_evens_the_games(even, tmp_path):
    assert even.summary["training_games"] == [160, 160]
    assert "times the games" not in str(even)
    assert_same_run(even.runs["dear"][1], evolve(DEAR, tmp_path, games=165, seed=2))


def test_a_cpu_budget_ends_each_run(tmp_path):
    (run,) = study(CHEAP, seeds=[1], cpu_seconds=1e-9, out=tmp_path).runs["run"]
    assert run.generations == 1
    assert study(resume=tmp_path).runs["run"][0].generations == 1


def test_differences_in_every_form(even):
    frame = pd.DataFrame(even.differences)
    (pair,) = frame.itertuples()
    a, b = ([run.log["score"][-1] for run in even.runs[label]] for label in (pair.label, pair.other))
    assert pair.difference == pytest.approx(np.mean(a) - np.mean(b)) and pair.difference > 0
    interval = mean_interval(paired_differences(a, b), least=-1)
    assert (pair.difference_low, pair.difference_high, pair.games_ratio) == (*interval, 1)
    pd.testing.assert_frame_equal(pd.read_csv(even.path / "differences.csv"), frame)
    pd.testing.assert_frame_equal(pd.DataFrame(even.to_dict()["differences"]), frame)
    for text in (str(even), even._repr_html_()):
        assert f"{pair.difference_low:+.1%} to {pair.difference_high:+.1%}" in text


def test_rows_that_are_measured_differently_have_no_difference(tmp_path):
    mixed = study([CHEAP, CHEAP.replace({"measure.depth": 2})], seeds=[1], out=tmp_path)
    assert list(mixed.runs) == ["run", "run 2"]
    assert mixed.differences["difference"] == [] and "do not compare" in str(mixed)


def test_a_study_gains_seeds_recipes_and_games(even, tmp_path):
    study(CHEAP.replace(name="cheap"), seeds=[1], games=80, out=tmp_path)
    added = study({"dear": DEAR}, resume=tmp_path, seeds=[2, 1])
    assert added.summary["training_games"] == [80, 80]
    assert_same_study(even, study(resume=tmp_path, seeds=[3], games=165))
    assert study(resume=tmp_path).seeds == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 100}, "has spent 160 games"),
        ({"recipe": {"dear": CHEAP}}, "'mirrored' for strategy.kind"),
        ({"recipe": "quick"}, "recipe of this study"),
        ({"vary": {"strategy.sigma": [0.1]}}, "keeps its values"),
        ({"recipe": {"new": CHEAP.replace({"measure.against": "nobody"})}}, "nobody"),
        ({"seeds": range(600)}, "limit of 1,000"),
    ],
)
def test_a_wrong_resume_changes_nothing(even, options, message):
    before = {file: file.stat().st_mtime_ns for file in even.path.rglob("*")}
    with pytest.raises(SettingError, match=message):
        study(resume=even.path, **options)
    assert {file: file.stat().st_mtime_ns for file in even.path.rglob("*")} == before


@pytest.mark.parametrize(
    ("recipe", "labels"),
    [
        ({"measure": CHEAP.to_dict()["measure"], "evaluator": "piece-square"}, ["run"]),
        ({"a": CHEAP.to_dict(), "b": DEAR.to_dict()}, ["a", "b"]),
        ({"fitness": CHEAP, "search": DEAR}, ["fitness", "search"]),
    ],
)
def test_a_dict_is_one_recipe_or_several(recipe, labels, tmp_path):
    assert list(study(recipe, seeds=[1], generations=1, out=tmp_path).runs) == labels


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"generatons": 3}, "did you mean 'generations'"),
        ({"a": CHEAP, "b": CHEAP}, "a and b are the same recipe"),
        ({"a": CHEAP, "b": "quack"}, "with b: "),
        ({1: CHEAP}, "label is text"),
        ([], "at least one"),
    ],
)
def test_wrong_recipes_are_named(recipe, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        study(recipe, out=tmp_path / "study")
    assert not (tmp_path / "study").exists()


def test_a_stopped_run_stays_stopped_until_it_is_extended(tmp_path):
    stopped = study(CHEAP, seeds=[1, 2], out=tmp_path, callback=lambda event: event.generation == 2)
    assert "a callback stopped 2 of its 2 runs" in str(stopped)
    assert [run.generations for run in study(resume=tmp_path, seeds=[3]).runs["run"]] == [2, 2, 4]
    assert [run.generations for run in study(resume=tmp_path, generations=4).runs["run"]] == [4, 4, 4]
    assert [run.generations for run in study(resume=tmp_path, generations=5).runs["run"]] == [5, 5, 5]


def test_a_released_run_goes_on_and_has_no_cpu_time(tmp_path):
    old = snowball.load_run(DATA / "formats-1")
    recipe, done = old.recipe, old.generations
    plan = {"format": "snowball-study", "version": 1, "recipe": recipe, "vary": {}, "seeds": [recipe["seed"]]}
    (tmp_path / "study.json").write_text(json.dumps(plan))
    shutil.copytree(old, tmp_path / f"01-{recipe['name']}/seed-{recipe['seed']}")
    for generations in (None, done + 1):
        opened = study(resume=tmp_path, generations=generations)
        assert opened.runs[recipe["name"]][0].generations == (generations or done)
        assert opened.to_dict()["summary"][0]["cpu_seconds"] is None


def test_own_code_is_varied_and_given_again(mine):
    recipe = CHEAP.replace({"fitness": mine.wins, "fitness.kind": "random", "fitness.rounds": 1})
    vary = {"strategy": [mine.Still, mine.Still(size=3), mine.toolbox]}
    labels = list(study(recipe, vary=vary, seeds=[1], generations=2, out="s").runs)
    assert labels[::2] == ["strategy=studied:Still", "strategy=studied:toolbox"]
    assert list(study(resume="s").runs) == labels
    with pytest.raises(SettingError, match="--import studied"):
        study(resume="s", seeds=[2])
    grown = study(recipe, vary=vary, resume="s", seeds=[2], generations=3)
    for place, (label, strategy) in enumerate(zip(labels, vary["strategy"], strict=True)):
        alone = evolve(recipe.replace(strategy=strategy), f"alone-{place}", generations=3, seed=1)
        assert_same_run(grown.runs[label][0], alone)
    mine.toolbox.register("mutate", mine.tools.mutGaussian, mu=0, sigma=0.2, indpb=0.5)
    with pytest.raises(SettingError, match=r"strategy\.mutate"):
        study(recipe, vary=vary, resume="s", seeds=[3])


def test_own_code_on_the_command_line(mine, capsys):
    common = [flag for flag in flags(CHEAP) if flag.startswith(("--set=measure", "--set=evaluator"))]
    vary = "--vary=strategy=studied.py:Still,studied:toolbox"
    assert (
        main(["study", *common, vary, "--set=fitness=studied:wins", "--seeds=1", "--games=9", "--out=s"]) == 0
    )
    importing._imported.clear()
    assert main(["study", "--resume=s"]) == 0
    assert main(["study", "--resume=s", "--seeds=2"]) == 1
    assert "add --import studied" in capsys.readouterr().err
    assert main(["study", "--resume=s", "--seeds=2", "--import=studied", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["seeds"] == [1, 2]


def test_several_recipes_on_the_command_line(tmp_path, capsys):
    for kind in ("cma", "genetic"):
        (tmp_path / f"{kind}.toml").write_text(f'evaluator = "piece-square"\nstrategy = "{kind}"')
    settings = ["--set=strategy.population=6", "--set=measure.depth=1", "--set=measure.final_games=2"]
    files = sorted(map(str, tmp_path.iterdir()))
    assert (
        main(["study", *files, *settings, "--games=130", "--seeds=1", f"--out={tmp_path}/s", "--json"]) == 0
    )
    rows = json.loads(capsys.readouterr().out)["summary"]
    assert [(row["label"], row["training_games"]) for row in rows] == [("cma", 120), ("genetic", 120)]


@pytest.mark.parametrize("as_folder", [False, True])
def test_a_study_is_plotted_with_its_labels(even, as_folder):
    ax = plots.compare(even.path if as_folder else even, Figure().subplots(), x="games")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["cheap (3 runs)", "dear (3 runs)"]
    assert [line.get_xydata()[-1].tolist() for line in ax.lines[:2]] == [
        pytest.approx([160, score]) for score in even.summary["score"]
    ]


def test_the_published_study_is_the_experiments_and_the_manuals(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "experiments")
    recipes = importlib.import_module("strategies").RECIPES
    copy = shutil.copytree(ROOT / "generations/published/strategies", tmp_path / "study")
    published = study(recipes, resume=copy, on_start=lambda path: pytest.fail("it is not finished"))
    assert list(published.runs) == list(recipes) and len(published.seeds) == 5
    with pytest.raises(FileError, match="keeps only its results"):
        study(recipes, resume=copy, games=80_000)
    manual = (ROOT / "experiments/README.md").read_text(encoding="utf-8")
    for row in published.to_dict()["summary"]:
        assert "| `{label}` | {score:.1%} | {score_low:.1%} to {score_high:.1%} |".format(**row) in manual
