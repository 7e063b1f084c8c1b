import json
from fractions import Fraction

import numpy as np
import pytest

from snowball import Recipe
from snowball.checkers import GAME
from snowball.engine.evaluators.linear import PieceSquare
from snowball.errors import FileError, SettingError
from snowball.evolution.recipe import built_in_recipes

TEXT = '# café\nbase = "quick"\ngenerations = 7\n\n[strategy]\nsigma = 0.1\n'


@pytest.mark.parametrize("name", built_in_recipes())
def test_built_in_recipes_round_trip(name):
    table = Recipe.load(name).to_dict()
    assert Recipe(**table).to_dict() == table


def test_blondie24_is_the_papers_recipe():
    recipe = Recipe.load("blondie24")
    assert (recipe.generations, recipe.strategy.size, recipe.evaluator.size) == (840, 30, 5046 + 1)
    assert (recipe.fitness.rounds, recipe.fitness.loss, recipe.search.depth) == (5, -2, 4)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("latin-1"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace('"quick"', "\u201cquick\u201d").replace(" ", "\u00a0").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "mine.toml").write_bytes(data)
    expected = Recipe.load("quick").replace({"strategy.sigma": 0.1}, generations=7, name="mine")
    assert Recipe.load(tmp_path / "mine.toml").to_dict() == expected.to_dict()


def test_naming_the_same_kind_keeps_its_settings():
    morris, champion = Recipe.load("morris"), Recipe.load("champion")
    assert Recipe(base="morris", strategy="mirrored") == morris == morris.replace(strategy="mirrored")
    assert Recipe(strategy={"pairs": 3}).replace(strategy="whitened").strategy.pairs == 3
    assert champion.replace(fitness="random") == champion


@pytest.mark.parametrize("number", [np.float32(0.25), Fraction(1, 4), np.array(0.25)], ids=repr)
def test_any_kind_of_number_is_taken_and_stored_plainly(number):
    recipe = Recipe(seed=np.uint8(3), strategy={"sigma": number}, evaluator={"hidden": np.array([4, 2])})
    stored = json.loads(json.dumps(recipe.to_dict()))
    assert (stored["seed"], stored["strategy"]["sigma"], stored["evaluator"]["hidden"]) == (3, 0.25, [4, 2])


def test_a_users_maker_of_evaluators_gets_its_options_as_they_are(monkeypatch):
    def make(game: "NotImportedHere", table: np.ndarray | None = None):  # noqa: F821
        seen.append(table)
        return PieceSquare(game)

    seen, table = [], np.zeros(2)
    monkeypatch.setitem(GAME.evaluators, "mine", make)
    Recipe(evaluator={"kind": "mine", "table": table})
    assert seen[0] is table


def test_another_kind_drops_the_old_kinds_settings():
    assert Recipe(base="quick", strategy={"kind": "genetic"}).fitness.kind == "random"
    assert Recipe(base="quick", strategy="genetic", fitness={"rounds": 2}).fitness.kind == "random"
    assert Recipe.load("quick").replace({"evaluator.kind": "piece-square"}).evaluator.size == 128


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"generatons": 3}, "did you mean 'generations'"),
        ({"depth": 3}, "did you mean 'search.depth'"),
        ({"strategy": {"sigam": 0.1}}, "did you mean 'sigma'"),
        ({"evaluator": {"hiden": [3]}}, "did you mean 'hidden'"),
        ({"search": {"dept": 3}}, "did you mean 'depth'"),
        ({"strategy": "mirored"}, "did you mean 'mirrored'"),
        ({"game": "chekers"}, "did you mean 'checkers'"),
        ({"base": ["quick"]}, "unknown base recipe"),
        ({"evaluator": "os:system"}, "unknown checkers evaluator"),
        ({"generations": 0}, "generations must be a whole number from 1"),
        ({"generations": True}, "not True"),
        ({"name": b"abc"}, "name must be text"),
        ({"evaluator": {"hidden": {8, 4}}}, "evaluator.hidden must be a list"),
        ({"strategy": {"sigma": float("nan")}}, "strategy.sigma must be a number"),
        ({"strategy": {"pairs": "4"}}, "strategy.pairs must be a whole number"),
        ({"search": {"depth": 99}}, "search.depth must be a whole number from 1 to"),
        ({"search": 3}, "search must be a table"),
        ({"measure": {"games": 3}}, "must be even"),
        ({"evaluator": "material"}, "no weights to evolve"),
        ({"strategy": "cma", "evaluator": "dense"}, "at most 1000 weights"),
        ({"strategy": {"pairs": 5000}, "fitness": "round-robin"}, "games a generation"),
        ({"strategy": {"pairs": 5000}, "evaluator": {"hidden": [1024]}}, "past the limits"),
        ({"strategy": {"kind": "genetic", "population": 9}, "fitness": "pairs"}, "even population"),
        ({"fitness": {"win": -2}}, "in that order"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(SettingError, match=message):
        Recipe(**settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [("generations = ", "not valid TOML"), ("a = " + "[" * 5000, "nested"), ("#" * 2_000_000, "larger than")],
    ids=["syntax", "depth", "size"],
)
def test_broken_files_are_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(FileError, match=message):
        Recipe.load(tmp_path / "bad.toml")
