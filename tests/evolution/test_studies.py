import csv
import io
import json
import shutil
import subprocess
import time

import numpy as np
import pandas as pd
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.contests.statistics import holm, mean_interval, p_value, paired_differences, t95
from snowball.errors import FileError, SettingError
from snowball.support.files.outputs import sole_writer
from tests.paths import DATA
from tests.small import assert_same_run, command, evolve, small_recipe

RECIPE = small_recipe(**{"measure.final_games": 40})
VARY = {"strategy.sigma": np.array([0.05, 0.2])}
LABELS = ["strategy.sigma=0.05", "strategy.sigma=0.2"]


def study(out, **changes):
    return snowball.study(RECIPE, **{"vary": VARY, "seeds": [1, 2], "out": out, "progress": False} | changes)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return study(tmp_path_factory.mktemp("studies") / "done")


def assert_same_study(a, b):
    assert list(a.runs) == list(b.runs)
    assert a.results["score"] == b.results["score"]
    for label in a.runs:
        for pair in zip(a.runs[label], b.runs[label], strict=True):
            assert_same_run(*pair)


def test_t_matches_the_tables():
    assert [t95(n) for n in (1, 2, 3, 4, 9, 30, 999)] == pytest.approx(
        [12.7062, 4.3027, 3.1824, 2.7764, 2.2622, 2.0423, 1.9623], abs=1e-4
    )


def test_intervals_cover_the_truth():
    intervals = map(mean_interval, np.random.default_rng(0).normal(0.6, 0.05, (3000, 3)).tolist())
    assert 0.935 < np.mean([low < 0.6 < high for low, high in intervals]) < 0.965
    assert mean_interval([1.0, 1.0]) is None
    assert mean_interval([0.2, 0.9]) == (0, 1)


def paired_interval(first, second):
    return mean_interval(paired_differences(first, second), least=-1)


def test_p_values_and_holms_correction():
    assert p_value([0.1, 0.2, 0.3]) == pytest.approx(0.0742, abs=1e-4)
    assert (p_value([0.1]), p_value([0, 0]), p_value([0.1] * 5)) == (None, 1, 1 / 16)
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])


def test_paired_intervals_cover_the_truth_when_a_seed_moves_both_scores():
    random = np.random.default_rng(0)
    scores = random.normal(0.5, 0.1, (3000, 1, 5)) + random.normal([[0], [0.03]], 0.01, (3000, 2, 5))
    intervals = np.array([paired_interval(*pair) for pair in scores.tolist()])
    assert 0.935 < np.mean((intervals[:, 0] < -0.03) & (intervals[:, 1] > -0.03)) < 0.965
    # Differences of 0.1, 0.2 and 0.3 have a standard error of 0.1 / √3.
    assert paired_interval([0.5, 0.7, 0.9], [0.4, 0.5, 0.6]) == pytest.approx((-0.0484, 0.4484), abs=1e-4)
    assert paired_interval([0.3, 0.8], [0.2, 0.7]) is None


def test_each_run_is_an_ordinary_one(done, tmp_path):
    assert list(done.runs) == LABELS
    alone = evolve(RECIPE.replace({"strategy.sigma": 0.2}), tmp_path / "alone", seed=2)
    assert_same_run(done.runs[LABELS[1]][1], alone)


def test_every_form_has_the_same_figures(done):
    scores = [[run.log["score"][-1] for run in runs] for runs in done.runs.values()]
    frame = pd.DataFrame(done.summary)
    assert frame["strategy.sigma"].tolist() == [0.05, 0.2]
    assert frame["score"].tolist() == pytest.approx(np.mean(scores, axis=1))
    assert (frame["score_low"][0], frame["score_high"][0]) == mean_interval(scores[0])
    assert pd.DataFrame(done.results).groupby("label")["score"].agg(list).tolist() == scores
    pd.testing.assert_frame_equal(pd.read_csv(done.path / "summary.csv"), frame)
    pd.testing.assert_frame_equal(pd.DataFrame(done.to_dict()["summary"]), frame)
    for text in (str(done), done._repr_html_()):
        assert f"{frame['score_low'][0]:.1%} to {frame['score_high'][0]:.1%}" in text


def test_one_seed_gives_no_interval(tmp_path):
    one = snowball.study(RECIPE.replace(name="<b>"), seeds=[7], out=tmp_path, progress=False)
    assert "one seed gives no interval" in str(one)
    assert np.isnan(one.summary["score_low"][0])
    assert one.to_dict()["summary"][0]["score_low"] is None
    assert next(csv.DictReader(io.StringIO(one.to_csv())))["score_low"] == ""
    assert "&lt;b&gt;" in one._repr_html_()


def test_an_interrupted_study_resumes_and_extends(done, tmp_path):
    def stop(event):
        if event.strategy.context.seed == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        study(tmp_path, generations=2, callback=stop)
    assert caught.value.__notes__ == [f"Go on with: snowball.study(resume={str(tmp_path)!r})"]
    assert_same_study(done, snowball.study(resume=tmp_path, generations=4))
    with pytest.raises(SettingError, match="already has 4"):
        snowball.study(resume=tmp_path, generations=3)
    assert_same_study(done, snowball.study(resume=tmp_path))


def test_a_killed_study_resumes(done, tmp_path):
    shutil.copy(done.path / "study.json", tmp_path)
    with subprocess.Popen(command("study", "--resume", tmp_path), stderr=subprocess.DEVNULL) as process:
        while not any(tmp_path.glob("02-*/seed-1/run.json")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert not (tmp_path / "summary.csv").exists()
    assert_same_study(done, snowball.study(resume=tmp_path))


def test_nothing_is_overwritten(done, tmp_path):
    def written():
        return {file: file.stat().st_mtime_ns for file in done.path.rglob("*")}

    before = written()
    with pytest.raises(FileError, match="already holds a study"):
        study(done.path)
    with pytest.raises(FileError, match="new or empty"):
        study(done.runs[LABELS[0]][0].path)
    snowball.study(resume=done.path)
    assert written() == before
    shutil.copy(done.path / "study.json", tmp_path)
    with sole_writer(tmp_path), pytest.raises(FileError, match="another process"):
        snowball.study(resume=tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vary": {"strategy.sigma": [0.1, -1]}}, "with strategy.sigma=-1: strategy.sigma must be"),
        ({"vary": {"strategy.sigmma": [0.1]}}, "did you mean 'sigma'"),
        ({"vary": {"measure.against": ["material", "materiel"]}}, "materiel"),
        ({"vary": {"strategy.sigma": 0.1}}, "must be a list"),
        ({"vary": {"strategy.sigma": []}}, "is empty"),
        ({"vary": {"strategy": ["cma", {"kind": "cma"}]}}, "same recipe"),
        ({"vary": {"strategy": [len]}}, "has ask and tell"),
        ({"vary": {"strategy": [object()]}}, "cannot hold"),
        ({"vary": {"fitness": [lambda games: 1, lambda games: 2]}}, "twice: give each its own name"),
        ({"vary": {"budget.games": [10, 20]}, "games": 3}, "varies budget.games"),
        ({"games": -1}, "budget.games"),
        ({"callback": 3}, "a callback is"),
        ({"vary": {"seed": [1, 2]}}, "give seeds"),
        ({"vary": ["strategy.sigma"]}, "maps each"),
        ({"vary": {"generations": [1, 2]}, "generations": 3}, "varies generations"),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": [1, -1]}, "a seed"),
        ({"seeds": 3}, "must be a list"),
        ({"seeds": range(10**12)}, "limit of 1,000"),
        ({"resume": "elsewhere"}, "keeps its recipe"),
    ],
)
def test_mistakes_show_before_any_run(changes, message, tmp_path):
    with pytest.raises(SettingError, match=message):
        study(tmp_path / "study", **changes)
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("version", "label", "folder"),
    [(1, LABELS[1], "02-strategy.sigma-0.2"), (2, "b, strategy.sigma=0.2", "04-strategy.sigma-0.2")],
)
def test_the_stored_formats_run_and_gain_seeds(tmp_path, version, label, folder):
    stored = shutil.copy(DATA / f"study-{version}/study.json", tmp_path)
    assert snowball.study(resume=tmp_path).runs[label][1].path == tmp_path / folder / "seed-2"
    assert json.loads((tmp_path / stored).read_text())["version"] == version
    assert snowball.study(resume=tmp_path, seeds=[3]).runs[label][2].path == tmp_path / folder / "seed-3"


@pytest.mark.parametrize(
    ("damage", "message"),
    [({"version": 99}, "upgrade"), ({"seeds": "1"}, "damaged"), ({"recipes": {"a": {}}}, "damaged")],
)
def test_a_bad_file_is_refused(done, tmp_path, damage, message):
    table = json.loads((done.path / "study.json").read_text())
    (tmp_path / "study.json").write_text(json.dumps(table | damage))
    with pytest.raises(FileError, match=message):
        snowball.study(resume=tmp_path)


def test_the_command(tmp_path, capsys):
    flags = [
        "--vary=evaluator.hidden=[4],[4,2]",
        "--vary=fitness=pairs, random",
        "--seeds=5",
        "--generations=1",
    ]
    flags += ["--set=strategy.pairs=2", "--set=measure.depth=1", "--set=measure.final_games=2"]
    assert main(["study", *flags, f"--out={tmp_path}", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["results"]
    recipes = [snowball.load_run(row["run"]).recipe for row in rows]
    assert [(r["evaluator"]["hidden"], r["fitness"]["kind"], r["seed"]) for r in recipes] == [
        (hidden, kind, 5) for hidden in ([4], [4, 2]) for kind in ("pairs", "random")
    ]
    assert main(["study", f"--resume={tmp_path}"]) == 0
    assert "evaluator.hidden=[4,2], fitness=random" in capsys.readouterr().out
    for mistake in (["--vary=sigma"], ["--seeds=a"], ["--set=seed=1"], ["--vary=name=a", "--vary=name=b"]):
        assert main(["study", *mistake, f"--out={tmp_path / 'new'}"]) == 1
        assert capsys.readouterr().err.count("\n") == 1
