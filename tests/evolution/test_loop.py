import random
import shutil

import numpy as np
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.errors import FileError, SettingError
from snowball.evolution.fitness import KINDS
from snowball.evolution.loop import Loop
from snowball.evolution.summary import summarise
from snowball.support.files.outputs import sole_writer
from tests.small import STRATEGIES, assert_same_run, evolve, flags, history, small_recipe

FITNESS = {kind: {"kind": kind, "rounds": 2} for kind in KINDS if kind != "rivals"}
FITNESS["hall-of-fame"] |= {"interval": 1, "size": 2}
COMBINATIONS = [(strategy, "random") for strategy in STRATEGIES] + [("mirrored", kind) for kind in FITNESS]


@pytest.mark.parametrize(("strategy", "fitness"), sorted(set(COMBINATIONS)))
def test_threads_and_resuming_change_nothing(tmp_path, strategy, fitness):
    recipe = small_recipe(strategy, fitness=FITNESS[fitness])
    whole = evolve(recipe, tmp_path / "whole", threads=2)
    evolve(recipe, tmp_path / "parts", threads=1, generations=1)
    parts = snowball.evolve(resume=tmp_path / "parts", generations=4, threads=1, progress=False)
    assert_same_run(whole, parts)
    assert len(set(history(whole))) > 1


def test_another_seed_gives_other_weights(tmp_path):
    a, b = (evolve(small_recipe(), tmp_path / str(seed), seed=seed) for seed in (1, 2))
    assert history(a)[-1] != history(b)[-1]


def test_measuring_does_not_steer_evolution(tmp_path):
    other = small_recipe(measure={"against": "random", "every": 1})
    assert history(evolve(small_recipe(), tmp_path / "a")) == history(evolve(other, tmp_path / "b"))


@pytest.mark.parametrize("strategy", ["genetic", "cma"])
def test_the_callers_generators_are_left_alone(tmp_path, strategy):
    before = random.getstate(), np.random.get_state()[1].tolist()
    evolve(small_recipe(strategy, generations=1), tmp_path)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_a_short_quick_run_beats_material(tmp_path):
    recipe = snowball.Recipe(base="quick", generations=60, measure={"depth": 2, "every": 100})
    assert evolve(recipe, tmp_path).log["score_low"][-1] > 0.6


def test_the_final_score_is_that_of_a_plain_match(small_run):
    assert small_run.log["score"][-1] == snowball.match(small_run, "material", depth=1, games=4).score


def test_runs_get_new_folders_and_are_never_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (evolve(small_recipe(generations=1, name="../a b"), None) for _ in range(2))
    assert [run.path.as_posix() for run in (first, second)] == ["generations/a-b-1", "generations/a-b-2"]
    with pytest.raises(FileError, match="already holds a run"):
        evolve(small_recipe(), first.path)
    with pytest.raises(FileError, match="not empty"):
        evolve(small_recipe(), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["generations"]


def test_a_second_writer_is_refused(small_run):
    with sole_writer(small_run.path), pytest.raises(FileError, match="another process"):
        snowball.evolve(resume=small_run.path)


def test_resuming_keeps_what_the_run_was(small_run):
    with pytest.raises(SettingError, match="already has 4 generations"):
        snowball.evolve(resume=small_run.path, generations=2)
    with pytest.raises(SettingError, match="keeps its recipe"):
        snowball.evolve(resume=small_run.path, seed=2)
    assert snowball.evolve(resume=small_run.path).generations == small_run.recipe["generations"] == 4


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_any_strategy_starts_from_a_saved_player(tmp_path, small_run, strategy):
    run = evolve(small_recipe(strategy, generations=1), tmp_path, start_from=f"{small_run.path}@3")
    np.testing.assert_array_equal(run.best(0).weights, small_run.best(3).weights)


def test_a_saved_population_gives_its_fittest_as_parents(tmp_path, small_run):
    saved = small_run.population(2)
    recipe = small_recipe("self-adaptive", generations=1)
    run = evolve(recipe, tmp_path, start_from=small_run.path / "populations" / "000002.npz")
    fittest = saved.weights[np.argsort(-saved.fitness, kind="stable")[:3]]
    np.testing.assert_array_equal(run.population(1).weights[:3], fittest)


def test_a_population_hands_on_its_step_sizes_or_its_mean(tmp_path, small_run):
    saved = small_run.population()
    run = evolve(small_recipe("self-adaptive", generations=1), tmp_path / "a", start_from=saved)
    np.testing.assert_array_equal(run.population().sigmas[:3], saved.sigmas[saved.fittest(3)])
    parent = evolve(small_recipe(), tmp_path / "b")
    child = evolve(small_recipe(generations=1), tmp_path / "c", start_from=parent.population())
    assert history(child)[0] == history(parent)[-1]


def test_a_run_that_lost_its_checkpoints_is_refused_and_left_whole(tmp_path, small_run):
    run = snowball.load_run(shutil.copytree(small_run.path, tmp_path / "run"))
    for file in run.path.glob("checkpoint*"):
        file.unlink()
    with pytest.raises(FileError, match="no checkpoint"):
        snowball.evolve(resume=run.path, generations=5)
    assert history(run) == history(small_run)


def test_a_stopped_run_can_end_where_it_stands(tmp_path, monkeypatch):
    step = Loop.step

    def interrupted(self, generation):
        if generation == 4:
            raise KeyboardInterrupt
        return step(self, generation)

    monkeypatch.setattr(Loop, "step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        evolve(small_recipe(), tmp_path)
    run = snowball.evolve(resume=tmp_path, generations=3)
    assert summarise(run)["score"] == snowball.match(run, "material", depth=1, games=4).score


def test_a_start_that_does_not_fit_makes_no_folder(tmp_path, small_run):
    with pytest.raises(SettingError, match="does not fit the recipe"):
        evolve("blondie24", tmp_path / "run", start_from=small_run)
    assert not (tmp_path / "run").exists()


def test_a_run_resumes_after_its_inputs_are_gone(tmp_path, small_run):
    source = shutil.copytree(small_run.path, tmp_path / "source")
    recipe = small_recipe(fitness={"kind": "fixed", "rounds": 1, "opponents": [f"{source}@1:3", "random"]})
    whole = evolve(recipe, tmp_path / "whole", start_from=source)
    evolve(recipe, tmp_path / "parts", start_from=source, generations=1)
    shutil.rmtree(source)
    assert_same_run(whole, snowball.evolve(resume=tmp_path / "parts", generations=4))


def test_training_against_the_yardstick_is_pointed_out(tmp_path, small_run):
    assert summarise(small_run)["caveats"] == []
    run = evolve(small_recipe(fitness="fixed", generations=1, search={"opening_plies": 3}), tmp_path)
    assert len(summarise(run)["caveats"]) == 2


def test_the_halls_games_come_on_top_of_those_against_peers(tmp_path):
    seen = []
    recipe = small_recipe(fitness={"kind": "hall-of-fame", "rounds": 3}, generations=1)
    run = evolve(recipe, tmp_path, callback=lambda event: seen.append(event.games))
    is_peer = seen[0].opponent < seen[0].size
    # A game between peers stands twice.
    assert (is_peer.sum(), (~is_peer).sum()) == (8 * 5 * 2 * 2, 8 * 3 * 2)
    assert run.log["games"].tolist() == [recipe.fitness.games(8)]


def test_the_log_has_the_step_that_was_taken_beside_the_mutation_size(tmp_path):
    run = evolve(small_recipe(strategy={"pairs": 16, "anneal": 2}, generations=3), tmp_path)
    moves = np.diff([run.best(generation).weights for generation in range(4)], axis=0)
    np.testing.assert_allclose(run.log["step_taken"], np.sqrt((moves**2).mean(axis=1)), rtol=1e-4)
    assert run.log["step_taken"][2] < run.log["step_taken"][0] / 5 and set(run.log["step_size"]) == {0.05}


def test_a_learners_logged_rate_is_the_annealed_one(tmp_path):
    recipe = small_recipe("lifetime", generations=3, **{"strategy.anneal": 2, "strategy.rate_mutation": 0})
    np.testing.assert_allclose(evolve(recipe, tmp_path).log["step_size"], 0.002 * np.array([1, 0.51, 0.02]))


@pytest.mark.parametrize("strategy", ["genetic", "self-adaptive"])
def test_the_bests_ancestry_needs_no_saved_population(tmp_path, strategy):
    kept, bare = (evolve(small_recipe(strategy, population_every=n), tmp_path / str(n)) for n in (1, 0))
    line = bare.ancestry()
    assert line["generation"].tolist() == [1, 2, 3, 4]
    assert line["parent"].tolist() == [-1, *line["individual"][:-1]]
    np.testing.assert_array_equal(kept.population(4).weights[line["individual"][-1]], bare.best().weights)
    for generation, individual, *parents in zip(*line.values(), strict=True):
        assert kept.population(int(generation)).parents[individual].tolist() == parents


def test_a_start_hands_on_its_search_settings(tmp_path):
    tuned = snowball.Player("piece-square", np.zeros(128)).with_search({"futility": 0.9})
    run = snowball.evolve(
        resume=evolve(small_recipe(generations=1), tmp_path, start_from=tuned), generations=2
    )
    players = [run.best(0), run.best(2), run.population().player(0)]
    assert [player.search for player in players] == [tuned.search] * 3


def test_a_length_that_is_given_on_resuming_replaces_a_spent_budget(tmp_path):
    run = evolve(small_recipe(), tmp_path, games=16)
    assert (run.generations, snowball.evolve(resume=run, generations=5).generations) == (2, 5)
    with pytest.raises(SettingError, match="has spent 40 games, so its budget cannot be 20"):
        snowball.evolve(resume=run, games=20)


def test_a_recipe_beside_resume_has_its_length_used_and_its_seed_checked(tmp_path):
    recipe = small_recipe(generations=9)
    run = evolve(recipe, tmp_path, seed=3, generations=2)
    # What the first call's arguments replaced stays replaced.
    assert snowball.evolve(recipe, resume=run).generations == 2
    with pytest.raises(SettingError, match="gives 7 for seed, but the run was made with 3"):
        snowball.evolve(recipe.replace(seed=7), resume=run)
    assert snowball.evolve(recipe.replace(generations=5), resume=run).generations == 5
    assert run.recipe["seed"] == 3


def test_only_true_stops_a_run_and_the_summary_says_so(tmp_path, capsys, monkeypatch):
    assert (
        evolve(small_recipe(), tmp_path / "a", callback=[lambda event: 1, lambda event: "x"]).generations == 4
    )
    (tmp_path / "stopping.py").write_text(
        "import numpy\nstop = lambda event: numpy.int64(event.generation) == 2"
    )
    arguments = [*flags(small_recipe()), f"--callback={tmp_path}/stopping.py:stop", f"--out={tmp_path}/b"]
    assert main(["evolve", *arguments]) == 0
    assert "A callback stopped it at generation 2" in capsys.readouterr().out
