"""Several populations in one run, and the examples of the manual's page on them."""

import re
import signal

import numpy as np
import pytest

import snowball
from snowball.errors import SettingError
from snowball.support.importing import import_module
from tests.paths import ROOT
from tests.small import assert_same_run, evolve, history, rows, running, small_recipe

PAGE = (ROOT / "docs/coevolution.md").read_text(encoding="utf-8")
BLOCKS = [block for block in re.findall(r"(?ms)^```python\n(.*?)^```", PAGE) if "evolve(" not in block]
EXAMPLES = ("grid", "swiss", "islands", "hosts")


def write_examples(folder):
    """As a module, with matches that take a moment."""
    short = "".join(
        f"{name} = {name}.closed().replace({{'measure.games': 2, 'measure.final_games': 2}})\n"
        for name in EXAMPLES
    )
    (path := folder / "coevolving.py").write_text("\n".join([*BLOCKS, short]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("examples"))


def test_each_example_has_at_most_15_lines():
    assert len(BLOCKS) == 1 + len(EXAMPLES)
    assert max(block.count("\n") for block in BLOCKS) <= 15


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_the_same_bits_on_threads_and_after_a_kill(examples, tmp_path, name):
    recipe, out = getattr(import_module(str(examples)), name), tmp_path / "killed"
    with running(
        ["evolve", f"{examples}:{name}", "--generations", 500, "--out", out], lambda: rows(out) > 3
    ) as process:
        process.send_signal(signal.SIGKILL)
        process.wait()
    length = rows(out) + 3
    resumed = snowball.evolve(recipe, resume=out, generations=length, threads=1, progress=False)
    assert_same_run(resumed, evolve(recipe, tmp_path / "whole", generations=length, threads=2))
    assert len(set(history(resumed))) > 1


def test_a_cell_of_the_grid_has_a_neighbour_for_its_parent(examples, tmp_path):
    parents = evolve(import_module(str(examples)).grid, tmp_path, generations=2).population().parents[:, 0]
    assert set((parents - np.arange(64)) % 64) == {0, 1, 8, 56, 63}


MIXED = {
    "islands": {"count": 2, "interval": 2},
    "fitness": {"kind": "pairs", "hall": 1, "nash": True, "interval": 1, "size": 2, "rivals": 1},
    "populations": {
        "tests": {"strategy": {"kind": "lifetime"}, "fitness": {"kind": "rivals", "rounds": 1}},
        "other": {"strategy": {"kind": "self-adaptive", "parents": 2, "children": 2}, "island": True},
    },
}


def test_populations_of_different_kinds_resume_exactly(tmp_path):
    recipe = small_recipe(**MIXED)
    whole = evolve(recipe, tmp_path / "whole", threads=2)
    evolve(recipe, tmp_path / "parts", threads=1, generations=3)
    parts = snowball.evolve(resume=tmp_path / "parts", generations=4, threads=1, progress=False)
    assert_same_run(whole, parts)
    for name, size in {"main": 8, "island_2": 8, "tests": 4, "other": 4}.items():
        weights = whole.population(name=name).weights
        assert len(weights) == size
        np.testing.assert_array_equal(weights, parts.population(name=name).weights)


@pytest.mark.parametrize("migrants", [0, 2])
def test_the_fittest_migrate_round_the_ring_at_the_interval(tmp_path, migrants):
    events = []
    recipe = small_recipe("genetic", islands={"count": 3, "interval": 2, "migrants": migrants}, generations=3)
    evolve(recipe, tmp_path, callback=lambda event: events.append(dict(event.populations)))

    def arrived(generation, source, target):
        before, after = events[generation - 1][source], events[generation][target]
        fittest = before.weights[np.argsort(-before.fitness, kind="stable")[:2]]
        return sum((after.weights == each).all(axis=1).any() for each in fittest)

    ring = [("main", "island_2"), ("island_2", "island_3"), ("island_3", "main")]
    assert [arrived(2, *pair) for pair in ring] == [migrants] * 3
    assert [arrived(1, *pair) for pair in ring] == [0] * 3


def test_rivals_are_judged_by_the_same_games(tmp_path):
    table = {"fitness": {"kind": "rivals", "rounds": 0}, "strategy": {"population": 4}}
    run = evolve(
        small_recipe("genetic", fitness={"kind": "rivals", "rounds": 4}, populations={"tests": table}),
        tmp_path,
    )
    assert set(run.log["games"]) == {8 * 4 * 2}
    assert run.log["fitness_std"].any()
    np.testing.assert_allclose(8 * run.log["fitness_mean"], -4 * run.log["tests.fitness_mean"])


def test_an_island_of_the_users_must_take_migrants():
    class Closed:
        def ask(self): ...

        def tell(self, fitness): ...

    with pytest.raises(SettingError, match="welcome"):
        small_recipe(strategy=Closed, islands={"count": 2})


def test_settings_for_islands_are_refused_where_there_are_none(tmp_path):
    recipe = small_recipe(islands={"interval": 2}, generations=1)
    with pytest.raises(SettingError, match=r"give islands\.count"):
        evolve(recipe, tmp_path / "run")
    study = snowball.study(recipe, vary={"islands.count": [1, 2]}, seeds=[1], out=tmp_path, progress=False)
    assert len(study.runs) == 2


def test_rivals_share_the_games_equally_and_a_mirrored_pair_meets_the_same_ones(tmp_path):
    tests = {"strategy": {"kind": "genetic", "population": 12}, "fitness": {"kind": "rivals", "rounds": 0}}
    recipe, events = small_recipe(fitness={"kind": "rivals", "rounds": 3}, populations={"tests": tests}), []
    evolve(recipe, tmp_path / "run", generations=1, callback=events.append)
    met = ~np.isnan(events[0].games.crosstable(events[0].games.result))
    assert met.sum(axis=0).tolist() == [2] * 12 and (met[0::2] == met[1::2]).all()
    with pytest.raises(SettingError, match="4 of 12 rivals met nobody"):
        evolve(recipe.replace({"fitness.rounds": 2}), tmp_path / "few")


def test_another_kind_of_strategy_follows_the_chosen_size_of_mutation(tmp_path):
    others = {
        "plain": {"strategy": {"kind": "genetic", "population": 6}},
        "own": {"strategy": {"kind": "cma", "sigma": 7}},
    }
    recipe = snowball.Recipe(game="othello", evaluator="piece-square", generations=1, populations=others)
    run = evolve(
        recipe.replace(search={"depth": 1}, measure={"depth": 1, "games": 2, "final_games": 2}), tmp_path
    )
    assert run.log["plain.step_size"][0] == run.chosen["strategy.sigma"] != 0.05
    assert snowball.Recipe(**run.recipe).populations["own"].strategy.sigma == 7
