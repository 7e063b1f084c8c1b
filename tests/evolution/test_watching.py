"""What a run shows as it goes, and says as it ends."""

import re
import shlex
import types

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.engine.cluster.executor import Executor
from snowball.evolution.summary import in_words
from snowball.plots import live
from tests.small import evolve, flags, small_recipe

RISING = small_recipe(
    game="othello",
    strategy={"pairs": 128, "sigma": 1, "rate": 2},
    search={"depth": 1},
    generations=1,
    measure={"final_games": 400},
)


@pytest.fixture
def notebook(monkeypatch):
    """What was shown: whether it was a new picture, and the labels of its curves."""
    shown, labels = [], []

    class Handle:
        def display(self, picture):
            shown.append(("new", labels[-1]))

        def update(self, picture):
            shown.append(("again", labels[-1]))

    def save(figure, file, format):
        labels.append([line.get_label() for line in figure.axes[0].lines if line.get_label()[0] != "_"])
        file.write(b"\x89PNG\r\n\x1a\n")

    monkeypatch.setattr("IPython.get_ipython", lambda: types.SimpleNamespace(kernel=True))
    monkeypatch.setattr("snowball.evolution.evolve.draw_curve", lambda run: None)
    monkeypatch.setattr("snowball.evolution.studies.runner.draw_curve", lambda run: None)
    monkeypatch.setattr(live, "DisplayHandle", Handle)
    monkeypatch.setattr(live, "_SHARE", float("inf"))
    monkeypatch.setattr(live.Figure, "savefig", save)
    return shown


def test_a_notebook_gets_one_picture_that_grows_and_then_the_words(notebook, tmp_path, capsys):
    snowball.evolve(small_recipe(), out=tmp_path / "run")
    assert [how for how, _ in notebook] == ["new", "again", "again", "again"]
    assert re.match(r"(?s)The player .*snowball play .*generations=8\)\n", capsys.readouterr().out)
    evolve(small_recipe(), tmp_path / "quiet")
    assert len(notebook) == 4


def test_a_study_draws_its_finished_rows_beside_the_run_that_is_going_on(notebook, tmp_path):
    recipe = small_recipe(generations=1)
    snowball.study({"a": recipe, "b": recipe.replace(strategy="snes")}, seeds=[1, 2], out=tmp_path)
    assert notebook == [
        ("new", ["a, seed 1"]),
        ("again", ["a", "b, seed 1"]),
        ("again", ["a", "b", "a, seed 2"]),
        ("again", ["a (2 runs)", "b", "b, seed 2"]),
        ("again", ["a (2 runs)", "b (2 runs)"]),
    ]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "stronger than material, which only counts the pieces. It was still improving"),
        (
            {"strategy.rate": 0},
            "cannot be told from .* shows no clear gain",
        ),
        (
            {"fitness.function": lambda games: -games.total(games.result), "generations": 1},
            "weaker than .* getting worse",
        ),
    ],
)
def test_the_words_follow_the_games(tmp_path, changes, words):
    run = evolve(RISING.replace(changes), tmp_path)
    assert re.search(words, in_words(run, Executor(1)).replace("\n", " "))


def test_the_command_to_go_on_goes_on(tmp_path, capsys):
    assert main(["evolve", *flags(small_recipe()), "--out", str(tmp_path / "a run")]) == 0
    printed = capsys.readouterr().out
    assert f"Play it: snowball play '{tmp_path / 'a run'}'\n" in printed
    assert main(shlex.split(re.search("Go on: snowball (.*)", printed)[1])) == 0
    assert snowball.load_run(tmp_path / "a run").generations == 8
