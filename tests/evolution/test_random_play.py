"""Random moves and openings of varied length, in training and in measuring."""

import json

import numpy as np
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.errors import FileError, SettingError
from snowball.evolution.summary import summarise
from snowball.othello import GAME
from tests.small import assert_same_run, evolve, flags, history, small_recipe

LEAGUE = {"measure.opening_plies": 0, "measure.random_moves": 0.1, "measure.final_games": 40}


def moves_of(**settings):
    options = {"game": GAME, "rounds": 100, "pairing": "pairs", "depth": 1, "return_games": True}
    return snowball.evaluate(["swh", "swh"], **options, **settings)[1].arrays()


def test_evaluate_varies_the_openings_length():
    moves = moves_of(opening_plies=(2, 5))
    assert set(moves["inputs"][moves["ply"] == 0].sum(axis=1) - 4) == {2, 3, 4, 5}
    np.testing.assert_equal(moves_of(opening_plies=[3, 3]), moves_of(opening_plies=3))


def test_evaluate_moves_at_random():
    # Early on no move is forced, so only the random ones lack a value.
    moves = moves_of(opening_plies=0, random_moves=0.3)
    assert np.isnan(moves["value"][moves["ply"] < 10]).mean() == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("opening_plies", bad) for bad in ([5, 2], [1], [1, 2, 3], [-1, 2], -1, 10**6, 1.5)),
        ("random_moves", 2),
    ],
)
def test_bad_training_terms_are_refused(key, value):
    with pytest.raises(SettingError, match=f"^{key}"):
        snowball.evaluate(["material", "random"], **{key: value})
    with pytest.raises(SettingError, match=f"^search.{key}"):
        small_recipe(search={key: value})


def test_a_run_trains_on_such_terms_and_resumes(tmp_path, capsys):
    recipe = small_recipe(generations=2, search={"random_moves": 0.2})
    assert (
        main(["evolve", "--out", str(tmp_path / "a"), *flags(recipe), "--set", "search.opening_plies=[2,40]"])
        == 0
    )
    assert "trained in part from the openings that it is measured on" in capsys.readouterr().out
    recipe = recipe.replace({"search.opening_plies": (2, 40)}, generations=3)
    whole = evolve(recipe, tmp_path / "b")
    assert_same_run(snowball.evolve(recipe, resume=tmp_path / "a", generations=3), whole)
    assert history(evolve(recipe.replace({"search.random_moves": 0}), tmp_path / "c")) != history(whole)


def test_a_run_is_measured_on_such_terms_and_says_so(tmp_path, capsys):
    assert main(["evolve", "--out", str(tmp_path / "run"), *flags(small_recipe(**LEAGUE))]) == 0
    said, run = capsys.readouterr().out, snowball.load_run(tmp_path / "run")
    assert "at depth 1 (opening_plies 0, random_moves 0.1): " in said
    assert "material --opening-plies 0 --random-moves 0.1 --games 40\n" in said
    again = snowball.match(run, "material", depth=1, games=40, opening_plies=0, random_moves=0.1)
    assert [summarise(run)["score"], *summarise(run)["interval"]] == pytest.approx(
        [again.score, *again.interval], abs=1e-4
    )

    about = json.loads((run.path / "run.json").read_text())
    about["recipe"]["measure"]["random_moves"] = 0.5
    (run.path / "run.json").write_text(json.dumps(about))
    with pytest.raises(FileError, match=r"0\.5 for measure\.random_moves"):
        snowball.evolve(resume=run.path, generations=5)


@pytest.mark.parametrize(
    ("plies", "reason"), [(0, "measure.final_games: .* add random moves"), (9, "from 0 to 3")]
)
def test_a_match_that_cannot_be_played_leaves_no_folder(tmp_path, plies, reason):
    with pytest.raises(SettingError, match=reason):
        evolve(small_recipe(measure={"opening_plies": plies}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_study_does_not_compare_scores_on_different_terms(tmp_path):
    vary = {"measure.random_moves": [0, 0.5]}
    study = snowball.study(small_recipe(generations=1), vary=vary, seeds=[1], out=tmp_path, progress=False)
    assert "the rows are measured in different ways, so their scores do not compare." in study.notes
    assert "material at depth 1 (random_moves 0.5)" in str(snowball.study(resume=tmp_path))
