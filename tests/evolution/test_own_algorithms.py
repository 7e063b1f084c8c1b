"""A user's strategy, operator and fitness function get all that a built-in one has."""

import json
import pickle
import random
from dataclasses import dataclass

import numpy as np
import pytest
from deap import base, tools

import snowball
from snowball.errors import FileError, SettingError
from snowball.evolution.strategies.operators import individual
from snowball.support.importing import import_module
from tests.evolution import ideas
from tests.small import assert_same_run, evolve, history, rows, run_command, running, small_recipe


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return import_module(str(ideas.save(tmp_path_factory.mktemp("code"), "all_ideas", libraries=True)))


@pytest.mark.filterwarnings("error:this run could not")
@pytest.mark.parametrize("kind", ideas.SETTINGS)
def test_threads_and_resuming_change_nothing(tmp_path, module, kind):
    recipe = snowball.Recipe(**ideas.settings(kind, "all_ideas"), generations=5, population_every=1)
    whole = evolve(recipe, tmp_path / "whole", threads=2)
    evolve(recipe, tmp_path / "parts", threads=1, generations=3)
    parts = snowball.evolve(recipe, resume=tmp_path / "parts", generations=5, threads=1)
    assert_same_run(whole, parts)
    np.testing.assert_equal(whole.population(4).parents, parts.population(4).parents)
    assert len(set(history(whole))) > 1


@pytest.mark.parametrize("kind", ["strategy", "operator"])
def test_a_killed_run_resumes_by_import_and_opens_without_it(tmp_path, module, kind):
    file, folder = ideas.save(tmp_path, "ideas"), tmp_path / "run"
    flags = [f"--set={key}={value}" for key, value in ideas.settings(kind, file).items()]
    with running(
        ["evolve", "--out", folder, "--generations=90000", *flags], (folder / "checkpoint-before.npz").exists
    ):
        pass
    total = rows(folder) + 5
    assert total > 5
    recipe = snowball.Recipe(base="quick", **ideas.settings(kind, "all_ideas"), generations=total)
    whole = evolve(recipe, tmp_path / "whole")
    refused = run_command("evolve", "--resume", folder, cwd=tmp_path)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "a file runs no code: add --import ideas" in refused.stderr
    assert run_command("evolve", "--import", file, "--resume", folder, "--generations", total).returncode == 0
    assert_same_run(whole, snowball.load_run(folder))
    assert snowball.match(folder, "random", depth=1, games=2).games == 2


class Walk:
    """Asks for steps from wherever `draw` leads."""

    draw = staticmethod(lambda: np.random.normal(size=(4, 128)))

    def ask(self):
        return self.draw()

    def tell(self, fitness):
        self.told = fitness


def test_ask_and_tell_are_enough_and_the_best_is_the_fittest(tmp_path):
    seen = []
    run = evolve(
        small_recipe(strategy=Walk()), tmp_path, callback=lambda event: seen.append(event.strategy.told)
    )
    population = run.population()
    np.testing.assert_array_equal(population.fitness, seen[-1])
    np.testing.assert_array_equal(run.best().weights, population.weights[population.fitness.argmax()])


def test_a_state_that_the_seed_does_not_decide_is_said_not_to_be_saved(tmp_path):
    class Unseeded(Walk):
        draw = staticmethod(lambda: np.random.default_rng().normal(size=(4, 128)))

    recipe = small_recipe(strategy=Unseeded)
    with pytest.warns(UserWarning, match="could not be resumed: the state of .*Unseeded"):
        run = evolve(recipe, tmp_path)
    before = history(run)
    with pytest.raises(FileError, match="cannot be restored, as it now comes to other weights"):
        snowball.evolve(recipe, resume=run, generations=5)
    assert history(run) == before


@dataclass
class Drift:
    step: float = 0.1
    saved = ("best", "count")

    def start(self, context):
        self.best, self.count, self.context = context.weights, 0, context

    def ask(self):
        return self.best + self.step * self.context.random.normal(size=(4, 128)) / (1 + self.count)

    def tell(self, fitness):
        self.best += fitness[0] / 100  # in place, which must not reach an earlier checkpoint
        self.count += 1
        return {"count": self.count}


@pytest.mark.filterwarnings("error:this run could not")
def test_saved_arrays_are_the_checkpoint(tmp_path):
    recipe = small_recipe(strategy=Drift(0.2))
    assert recipe.to_dict()["strategy"]["step"] == 0.2
    whole, parts = evolve(recipe, tmp_path / "a"), evolve(recipe, tmp_path / "b", generations=2)
    assert np.load(parts.path / "checkpoint.npz")["strategy/count"] == 1  # and one generation to replay
    with pytest.raises(SettingError, match=r"gives 0\.3 for strategy\.step, but the run was made with 0\.2"):
        snowball.evolve(recipe.replace({"strategy.step": 0.3}), resume=parts)
    assert_same_run(whole, snowball.evolve(recipe, resume=parts, generations=4))
    assert parts.log["count"].tolist() == [1, 2, 3, 4]


def test_saved_that_leaves_something_out_or_is_no_array_is_named(tmp_path):
    with pytest.warns(UserWarning, match="`saved` leaves something out"):
        evolve(small_recipe(strategy=type("Part", (Drift,), {"saved": ("best",)})), tmp_path / "a")
    with pytest.raises(SettingError, match="cannot be saved: context is"):
        evolve(small_recipe(strategy=type("All", (Drift,), {"saved": ("context",)})), tmp_path / "b")
    assert not (tmp_path / "b").exists()


def toolbox(select=tools.selBest, mate=None, mutate=lambda child: None):
    made = base.Toolbox()
    for name, operator in (("select", select), ("mate", mate), ("mutate", mutate)):
        if operator:
            made.register(name, operator)
    return made


def bred(tmp_path, strategy, **changes):
    """Generations 1 and 2."""
    recipe = small_recipe(strategy={"kind": strategy, "population": 12}, generations=2, population_every=1)
    run = evolve(recipe.replace(changes), tmp_path)
    return run.population(1), run.population(2)


@pytest.mark.parametrize("crossover", [tools.cxOnePoint, tools.cxTwoPoint])
def test_a_crossover_that_swaps_slices_does_what_it_does_to_lists(crossover):
    lists = [list(range(9)), list(range(10, 19))]
    arrays = [individual(np.float32(each), 0) for each in lists]
    for pair in (lists, arrays):
        random.seed(1)
        crossover(*pair)
    assert [each.tolist() for each in arrays] == lists != [sorted(lists[0]), list(range(10, 19))]


def test_children_are_made_of_their_recorded_parents(tmp_path):
    old, new = bred(tmp_path, toolbox(mate=tools.cxTwoPoint), **{"strategy.crossover": 1})
    mixed = 0
    for child, (mother, father) in zip(new.weights[6:], old.weights[new.parents[6:]], strict=True):
        assert ((child == mother) | (child == father)).all()
        if (mother != father).all():
            # Two cuts give the father one stretch, and leave the mother the rest.
            (his,) = np.nonzero(child == father)
            assert 0 < len(his) == his[-1] - his[0] + 1 < len(child)
            mixed += 1
    assert mixed >= 3
    np.testing.assert_array_equal(new.weights[:6], old.weights[new.parents[:6, 0]])


def test_nsga2_keeps_the_first_front(tmp_path):
    def two(games):
        return [0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 9], [9, 8, 1, 1, 1, 2, 8, 7, 1, 6, 5, 0]

    old, new = bred(tmp_path, toolbox(tools.selNSGA2), fitness=two)
    front = {row for row, own in enumerate(old.objectives) if (old.objectives >= own).all(axis=1).sum() == 1}
    assert front == set(new.parents[:6, 0]) == {0, 1, 5, 9, 10, 11}
    np.testing.assert_array_equal(old.fitness, old.objectives[:, 0])


@pytest.mark.parametrize("select", [tools.selRoulette, tools.selStochasticUniversalSampling, tools.selBest])
def test_selection_favours_the_fit_whatever_the_sign_and_count(tmp_path, select):
    made = snowball.toolbox("genetic", elites=0)
    made.register("select", select)
    _, new = bred(tmp_path, made, fitness=lambda games: np.where(np.arange(games.size) < 6, -9.0, -3.0))
    assert new.parents[:, 0].min() >= 6


def test_deaps_own_step_sizes_are_inherited(tmp_path):
    _, new = bred(tmp_path, toolbox(mutate=lambda child: tools.mutESLogNormal(child, c=1, indpb=1)))
    assert (new.sigmas[6:] != np.float32(0.05)).all()


@pytest.mark.parametrize("kind", ["genetic", "self-adaptive"])
def test_a_built_in_toolbox_is_that_strategy_until_an_operator_is_registered(tmp_path, kind):
    made = snowball.toolbox(kind)
    assert snowball.Recipe(strategy=made) == snowball.Recipe(strategy=kind)
    made.register("mutate", lambda child: np.full(len(child), random.random()))
    weights = evolve(small_recipe(strategy=made, generations=2), tmp_path).population().weights
    assert np.ptp(weights[-1]) == 0 < weights[-1, 0]


def test_a_changed_operator_is_named_on_resuming(tmp_path):
    made = snowball.toolbox("genetic", population=6)
    made.register("select", tools.selTournament, tournsize=2)
    run = evolve(small_recipe(strategy=made, generations=1), tmp_path)
    made.register("select", tools.selTournament, tournsize=5)
    with pytest.raises(SettingError, match=r"strategy\.select, but the run was made with"):
        snowball.evolve(small_recipe(strategy=made), resume=run)


def test_a_recipe_with_own_code_is_json_and_pickles():
    recipe = small_recipe(strategy=Drift, fitness=len)
    assert json.loads(json.dumps(recipe.to_dict()))["fitness"]["function"] == "builtins:len"
    assert pickle.loads(pickle.dumps(recipe)) == recipe


class TwoArguments(Walk):
    def tell(self, solutions, values): ...


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategy": "os:system"}, "a file runs no code: add --import os"),
        ({"fitness": "os:system"}, "a file runs no code"),
        ({"strategy": "all_ideas:np.save"}, "not a DEAP toolbox"),
        ({"strategy": "all_ideas:GridArchive"}, "or has ask and tell"),
        ({"strategy": TwoArguments}, r"must have ask\(\) and tell\(fitness\)"),
        ({"strategy": {"kind": Drift, "stpe": 1}}, "did you mean 'step'"),
        ({"strategy": {"kind": Walk(), "step": 1}}, "give its class"),
        ({"strategy": toolbox(mutate=None)}, "needs select and mutate"),
        ({"strategy": toolbox(mutate=lambda child: child[:5])}, "mutate must return 128 weights"),
        ({"strategy": toolbox(select=lambda population, count: [])}, "select must return 32"),
        ({"strategy": toolbox(select=lambda population, count: None)}, "select must return a list"),
        ({"strategy": toolbox(select=tools.selTournament)}, r"only \(individuals, k\): missing .*tournsize"),
        ({"strategy": toolbox(mutate=tools.cxTwoPoint)}, r"only \(individual\): missing"),
        ({"strategy": toolbox(mutate=lambda child: child * np.nan)}, "made a weight NaN"),
        ({"strategy": type("Scores", (Walk,), {"tell": lambda *_: {"score": 1}})}, "the run logs itself"),
        ({"strategy": type("Lines", (Walk,), {"lineage": [0, 1, 2, 3]})}, "two parents for each of 4"),
        ({"fitness": dict}, "must be a function"),
        ({"strategy": {"kind": toolbox(tools.selTournamentDCD), "population": 3}}, "population of 4 or more"),
        ({"fitness": lambda games, more: 0}, r"only \(games\)"),
        ({"strategy": Walk, "evaluator": "dense"}, r"ask\(\) of the strategy .*Walk: .* takes 4289 weights"),
        ({"fitness": lambda games: games.result}, "a finite number for each of 8 individuals"),
        ({"fitness": lambda games: np.full(8, np.nan), "strategy.pairs": 4}, "a finite number"),
    ],
)
def test_mistakes_are_named(tmp_path, module, settings, message):
    with pytest.raises(SettingError, match=message):
        evolve(small_recipe(**{"fitness.rounds": 2}).replace(settings), tmp_path)


def test_a_misnamed_operator_and_a_callback_without_an_event_are_refused(tmp_path):
    misnamed = snowball.toolbox("genetic")
    misnamed.register("mutation", tools.mutShuffleIndexes, indpb=0.1)
    with pytest.raises(SettingError, match="register it as mutate"):
        small_recipe(strategy=misnamed)
    with pytest.raises(SettingError, match=r"only \(event\)"):
        evolve(small_recipe(), tmp_path / "run", callback=lambda: None)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("kind", ["genetic", "self-adaptive"])
@pytest.mark.parametrize("name", ["select", "mutate"])
def test_an_operator_with_its_own_generator_resumes_to_the_same_bits(tmp_path, kind, name):
    def recipe():
        """As a new process would make it."""
        own, made = np.random.default_rng(0), snowball.toolbox(kind)
        operators = {
            "select": lambda members, k: [members[row] for row in own.integers(len(members), size=k)],
            "mutate": lambda child: child + own.normal(size=len(child)),
        }
        made.register(name, operators[name])
        return small_recipe(strategy=made, **{"fitness.rounds": 1, "search.depth": 1})

    parts = evolve(recipe(), tmp_path / "parts", generations=2)
    snowball.evolve(recipe(), resume=parts, generations=4)
    np.testing.assert_array_equal(
        parts.population().weights, evolve(recipe(), tmp_path / "whole").population().weights
    )


def test_a_selection_with_memory_repeats_and_resumes(tmp_path):
    select = tools.selNSGA3WithMemory(tools.uniform_reference_points(2, 4))
    made = toolbox(select, mutate=lambda child: tools.mutGaussian(child, 0, 0.05, 0.5))
    recipe = small_recipe(strategy={"kind": made, "population": 16}, generations=6, search={"depth": 1})
    recipe = recipe.replace(fitness=lambda games: (games.mean(games.result), -games.mean(games.plies)))
    whole, again = (evolve(recipe, tmp_path / name) for name in ("whole", "again"))
    parts = snowball.evolve(recipe, resume=evolve(recipe, tmp_path / "parts", generations=2), generations=6)
    for run in (again, parts):
        np.testing.assert_array_equal(run.population().weights, whole.population().weights)


class Momentum(Drift):
    """`saved` leaves out `velocity`."""

    saved, velocity = ("best", "count"), 0.0

    def tell(self, fitness):
        self.velocity = 0.9 * self.velocity + 0.01
        self.best = self.best + self.velocity


def test_an_incomplete_state_is_refused_unless_the_user_accepts_it(tmp_path):
    recipe = small_recipe(strategy=Momentum)
    with pytest.warns(UserWarning, match="could not be resumed"):
        run = evolve(recipe, tmp_path, generations=2)
    with pytest.raises(FileError, match=r"`saved` leaves something out.*--accept-changes"):
        snowball.evolve(recipe, resume=run, generations=4)
    snowball.evolve(recipe, resume=run, generations=3, accept_changes=True)
    np.testing.assert_allclose(run.best(3).weights - run.best(2).weights, 0.01, rtol=1e-4)


@pytest.mark.parametrize("select", [tools.selRoulette, tools.selStochasticUniversalSampling])
def test_a_selection_is_the_same_through_a_users_function(tmp_path, select):
    def wheel(individuals, k):
        return select(individuals, k)

    direct, wrapped = (bred(tmp_path / each.__name__, toolbox(each))[1] for each in (select, wheel))
    assert wrapped.parents.tolist() == direct.parents.tolist() and len(set(direct.parents[:, 0])) > 2


def test_any_other_selection_sees_the_true_fitness(tmp_path):
    seen = []

    def first(individuals, k):
        seen.append(sorted(each.fitness.values[0] for each in individuals))
        return individuals[:k]

    assert sorted(bred(tmp_path, toolbox(first))[0].fitness) == seen[0]


@pytest.mark.parametrize(
    "strategy", [{"kind": "genetic", "population": 16}, {"population": 10, "survivors": 9}]
)
def test_the_crowded_tournament_takes_any_sizes(tmp_path, strategy):
    made = {"kind": toolbox(tools.selTournamentDCD), "select": tools.selTournamentDCD} | strategy
    recipe = small_recipe(
        strategy=made, fitness=lambda games: (games.mean(games.result), games.mean(games.plies))
    )
    assert evolve(recipe, tmp_path, generations=2).generations == 2


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("mutator", "mutate"),
        ("Mutate", "mutate"),
        ("mutation", "mutate"),
        ("selector", "select"),
        ("selection", "select"),
        ("crossover", "mate"),
    ],
)
def test_a_near_miss_of_an_operator_is_refused(name, meant):
    made = snowball.toolbox("genetic")
    for usual in ("evaluate", "individual", "population", "attr_float", "migrate", "compile", "expr_mut"):
        made.register(usual, print)
    assert small_recipe(strategy=made).strategy.kind == "genetic"
    made.register(name, print)
    with pytest.raises(SettingError, match=f"{name} is never called: register it as {meant}"):
        small_recipe(strategy=made)


def test_a_mutation_that_is_lost_is_noticed(tmp_path):
    def on_a_slice(child):
        layer = child[:10]
        layer += 1
        return (child,)

    with pytest.warns(UserWarning, match="changed no weight in 100 calls"):
        evolve(small_recipe(strategy=toolbox(mutate=on_a_slice), generations=4), tmp_path)


@pytest.mark.filterwarnings("error::UserWarning")
def test_operators_may_reshape_return_lists_and_remove(tmp_path):
    def by_rows(child):
        child.reshape(4, 32)[1][3] = 7
        return [child]

    def worst_out(members, k):
        while len(members) > k:
            members.remove(min(members[::-1], key=lambda member: member.fitness))
        return members

    first, second = bred(tmp_path, toolbox(worst_out, lambda one, other: [other, one], by_rows))
    assert (first.weights[6:, 35] == 7).all()
    assert sorted(first.fitness[second.parents[:6, 0]]) == sorted(first.fitness)[6:]


def test_the_crowded_tournament_has_its_distances(tmp_path):
    objectives = {"fitness": lambda games: (np.arange(12), np.arange(12) % 5)}
    _, second = bred(tmp_path, toolbox(tools.selTournamentDCD), **objectives, **{"strategy.survivors": 8})
    assert 0 not in second.parents[:8, 0]


def test_a_tuple_of_one_objective_is_one_objective(tmp_path):
    seen, odd = [], type("Odd", (Walk,), {"step_sizes": 0.3})
    recipe = small_recipe(strategy=odd, fitness=lambda games: (np.arange(4),), generations=1)
    run = evolve(recipe, tmp_path, callback=lambda event: seen.append(event.strategy.told.tolist()))
    assert seen == [[0, 1, 2, 3]] and run.population().sigmas is None
