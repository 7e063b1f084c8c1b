"""A run knows its code: a change to it is refused by name, unless the user accepts it."""

import shutil

import numpy as np
import pytest
from deap import base, tools

import snowball
from snowball import checkers, kit
from snowball.engine.cluster.parcels import pack, unpack
from snowball.errors import ClusterError, FileError, SettingError
from snowball.evolution.summary import summarise
from tests.engine.game.noughts import make
from tests.paths import DATA
from tests.players.runs.test_samples import RECIPES
from tests.small import assert_same_run, evolve, small_recipe

CODE = """
from snowball.checkers.measures import foe_men, men
from snowball.kit import evaluator, popcount

SIGN, WIN, seen = 1, 1, []

def difference(position):
    return SIGN * (popcount(men(position)) - popcount(foe_men(position)))

@evaluator(weights=[1.0])
def lead(position, w):
    return w[0] * difference(position)

def wins(games):
    seen.append(len(games))
    return games.mean(games.result == WIN)

class Climber:
    saved = ("best",)

    def start(self, context):
        self.context, self.best = context, context.weights

    def ask(self):
        self.samples = self.best + 0.1 * self.context.random.standard_normal((4, len(self.best)))
        return self.samples

    def tell(self, fitness):
        self.best = self.samples[fitness.argmax()]
"""
CHANGES = {
    "evaluator": ("SIGN, WIN, seen = 1,", "SIGN, WIN, seen = -1,"),
    "fitness.function": ("1, 1, []", "1, -1, []"),
    "strategy.kind": ("argmax", "argmin"),
}
SMALL = small_recipe(generations=2, search={"depth": 1, "max_plies": 20})


@pytest.fixture(autouse=True)
def no_evaluator_stays(monkeypatch):
    monkeypatch.setattr(checkers.GAME, "evaluators", dict(checkers.GAME.evaluators))


def recipe(text=CODE):
    """As a notebook's cell makes it, each time that it is run."""
    exec(text, names := {"__name__": "cell"})
    return SMALL.replace(evaluator=names["lead"], strategy=names["Climber"], fitness=names["wins"])


@pytest.mark.parametrize("setting", CHANGES)
def test_a_change_is_refused_by_name_until_it_is_accepted(tmp_path, setting):
    run, changed = evolve(recipe(), tmp_path), recipe(CODE.replace(*CHANGES[setting]))
    with pytest.raises(SettingError, match=f"your code for {setting}, .* has changed.*--accept-changes"):
        snowball.evolve(changed, resume=run, generations=3)
    assert run.generations == 2
    for _ in range(2):  # the second time, there is nothing to accept
        snowball.evolve(changed, resume=run, accept_changes=True)
    assert snowball.evolve(changed, resume=run, generations=4).generations == 4
    assert summarise(run)["caveats"] == ["its code was changed after generation 2."]


def test_comments_and_what_the_code_notes_as_it_runs_are_no_change(tmp_path):
    whole = evolve(first := recipe(), tmp_path / "whole", generations=4)
    parts = snowball.evolve(first, resume=evolve(first, tmp_path / "parts"), generations=3)
    commented = CODE.replace("):\n    return", '):\n    """Now explained."""\n    # And why.\n\n    return')
    assert_same_run(whole, snowball.evolve(recipe(commented), resume=parts, generations=4))


@pytest.mark.parametrize("sigma", [lambda size: [size] * 128, np.float32], ids=["list", "float32"])
def test_an_operators_setting_of_any_type_counts(tmp_path, sigma):
    def with_sigma(size):
        made = base.Toolbox()
        made.register("select", tools.selBest)
        made.register("mutate", tools.mutGaussian, mu=0, sigma=sigma(size), indpb=0.5)
        return SMALL.replace(strategy={"kind": made, "population": 4})

    run = evolve(with_sigma(0.01), tmp_path)
    with pytest.raises(SettingError, match=r"strategy\.mutate"):
        snowball.evolve(with_sigma(5), resume=run, generations=3)
    assert snowball.evolve(with_sigma(0.01), resume=run, generations=3).generations == 3


def test_a_changed_game_is_refused(tmp_path):
    run = evolve(SMALL.replace(game=make("changing")), tmp_path)
    make("changing", quiet_limit=7)
    with pytest.raises(SettingError, match="your code for game"):
        snowball.evolve(resume=run, generations=3)
    make("changing")
    assert snowball.evolve(resume=run, generations=3).generations == 3


def test_a_worker_with_another_game_of_that_name_refuses_to_play():
    parcel = pack(snowball.load_player("material", game=make("travelling")).evaluator)
    make("travelling", quiet_limit=7)
    with pytest.raises(ClusterError, match=r"the code of travelling.* is not the client's"):
        unpack(parcel)
    assert make("travelling") is unpack(parcel).game


def test_a_yardstick_of_the_users_counts_too(tmp_path):
    def define(value):
        kit.evaluator(lambda position: value * kit.popcount(position.own), name="rival")

    define(1)
    run = evolve(SMALL.replace({"measure.against": "rival"}), tmp_path)
    define(-1)
    with pytest.raises(SettingError, match=r"your code for inputs/yardstick\.npz"):
        snowball.evolve(resume=run, generations=3)


@pytest.mark.parametrize("setting", ["evaluator", "strategy.kind"])
def test_a_study_pools_no_seeds_of_changed_code(tmp_path, setting):
    snowball.study(recipe(), seeds=[1], out=tmp_path, progress=False)
    changed = recipe(CODE.replace(*CHANGES[setting]))
    with pytest.raises(SettingError, match=f"your code for {setting}"):
        snowball.study(changed, resume=tmp_path, seeds=[2])
    accepted = snowball.study(changed, resume=tmp_path, seeds=[2], accept_changes=True)
    assert "run: its seeds met different players, or ran different code." in accepted.notes
    assert snowball.study(changed, resume=tmp_path, seeds=[3]).seeds == [1, 2, 3]


def test_a_study_adds_no_row_with_another_evaluator_of_the_same_name(tmp_path):
    snowball.study({"a": recipe()}, seeds=[1], out=tmp_path, progress=False)
    changed = recipe(CODE.replace(*CHANGES["evaluator"])).replace(strategy="snes")
    with pytest.raises(SettingError, match="your code for evaluator"):
        snowball.study({"b": changed}, resume=tmp_path)


def test_a_study_has_one_copy_of_each_player_that_it_names(tmp_path):
    snowball.load_player("random").save(rival := tmp_path / "rival.npz")
    given = SMALL.replace(
        {"measure.against": str(rival), "fitness": "fixed", "fitness.opponents": [f"{rival}:1"]}
    )
    path = snowball.study({"a": given}, seeds=[1], out=tmp_path / "study", progress=False).path
    snowball.load_player("material").save(rival)
    grown = snowball.study({"b": given.replace(strategy="snes")}, resume=path, seeds=[2], progress=False)
    copies = list(grown.path.glob("*/*/inputs/*.npz"))
    assert len(copies) == 8 and {snowball.load_player(copy).evaluator.kind for copy in copies} == {"random"}


def test_a_released_run_adopts_the_digest_of_its_code(tmp_path):
    run = snowball.load_run(shutil.copytree(DATA / "formats-2/own-saved", tmp_path / "run"))
    assert run.identity.code is None
    snowball.evolve(RECIPES["own-saved"], resume=run, generations=3)
    assert list(run.identity.code) == ["strategy.kind"]


def test_a_released_hall_of_fame_still_meets_no_peers(tmp_path):
    run = snowball.evolve(
        resume=shutil.copytree(DATA / "release-5674165/runs/mirrored", tmp_path / "run"), generations=3
    )
    assert len(set(run.log["games"])) == 1 and run.recipe["fitness"]["peers"] == 0
    as_it_was_typed = run.recipe
    del as_it_was_typed["fitness"]["peers"]
    assert len(set(snowball.evolve(as_it_was_typed, resume=run, generations=4).log["games"])) == 1


def test_a_row_keeps_the_repeated_patterns_that_it_began_with(tmp_path):
    given = SMALL.replace(game="othello", evaluator={"kind": "n-tuple", "patterns": "1 + 1"})
    snowball.study(given.replace({"evaluator.repeats": True}), seeds=[1], out=tmp_path, progress=False)
    (runs,) = snowball.study(given, resume=tmp_path, seeds=[2], progress=False).runs.values()
    assert [run.best().evaluator.size for run in runs] == [2 * given.evaluator.size] * 2


def test_each_run_starts_with_the_users_generator_as_it_was(tmp_path):
    made = snowball.toolbox("genetic", population=6)
    made.register(
        "mutate", lambda child, own: child + own.normal(size=len(child)), own=np.random.default_rng(1)
    )
    given = SMALL.replace(strategy=made)
    whole, parts = evolve(given, tmp_path / "a", generations=4), evolve(given, tmp_path / "b")
    snowball.evolve(given, resume=parts, generations=4)
    np.testing.assert_array_equal(whole.population().weights, parts.population().weights)


def test_a_fitness_function_with_a_generator_is_not_resumed_in_silence(tmp_path):
    own = np.random.default_rng(1)
    given = SMALL.replace(fitness=lambda games: own.random(games.size))
    run = evolve(given, tmp_path)
    with pytest.raises(FileError, match="changes a value that it reads"):
        snowball.evolve(given, resume=run, generations=3)
    assert snowball.evolve(given, resume=run, generations=3, accept_changes=True).generations == 3


def test_a_study_uses_a_length_that_was_changed_in_its_recipe(tmp_path):
    def lengths(recipe, **options):
        return [run.generations for run in snowball.study(recipe, progress=False, **options).runs["run"]]

    assert lengths(SMALL, seeds=[1], generations=1, out=tmp_path) == lengths(SMALL, resume=tmp_path) == [1]
    assert lengths(SMALL.replace(generations=3), resume=tmp_path) == [3]
