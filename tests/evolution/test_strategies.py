import numpy as np
import pytest
from deap import cma
from threadpoolctl import threadpool_limits

from snowball.checkers import GAME, Spatial
from snowball.engine.evaluators.linear import PieceSquare
from snowball.evolution.strategies import Cma, Genetic, Mirrored, SelfAdaptive, Snes
from snowball.evolution.strategies.base import Context, Individual

TABLE = PieceSquare(GAME)


def scored(brood, objective):
    population = [Individual(brood, row) for row in range(len(brood.weights))]
    for individual in population:
        individual.fitness.values = (objective(np.asarray(individual)),)
    return population


def nearness(weights):
    return -float(np.sum((weights - 0.3) ** 2))


def generations(strategy, count, objective=nearness):
    state = strategy.start(Context(TABLE, 1, 0), None)
    for generation in range(1, count + 1):
        context = Context(TABLE, 1, generation)
        population = scored(strategy.generate(context, state), objective)
        before, frozen = state, {key: np.copy(array) for key, array in state.items()}
        state = strategy.update(context, state, population)
        np.testing.assert_equal(before, frozen)
        yield population, state


@pytest.mark.parametrize(
    ("strategy", "count", "dimensions"),
    [
        (Mirrored(pairs=32, rate=0.02, anneal=100), 200, 128),
        (Snes(), 200, 128),
        (Cma(), 150, 128),
        # These two keep the luckiest of a few, which is slow in many dimensions.
        (SelfAdaptive(), 400, 6),
        (Genetic(), 200, 6),
    ],
    ids=lambda value: getattr(value, "kind", None),
)
def test_each_strategy_reaches_the_top_of_a_smooth_hill(strategy, count, dimensions):
    with threadpool_limits(1):
        *_, (_, state) = generations(strategy, count, lambda weights: nearness(weights[:dimensions]))
    np.testing.assert_allclose(state["best"][:dimensions], 0.3, atol=0.02)


def test_cma_through_explicit_states_equals_one_deap_object():
    plain = cma.Strategy(np.zeros(TABLE.size), 0.1, lambda_=64)
    for population, state in generations(Cma(), 5):
        plain.update(list(population))
        np.testing.assert_allclose(state["C"], plain.C, atol=1e-10)
        assert state["sigma"] == pytest.approx(plain.sigma)


def test_the_mirrored_step_is_the_documented_sum():
    ((population, state),) = generations(Mirrored(pairs=16, sigma=0.1, rate=0.5), 1)
    noise = np.asarray(population[0].brood.weights)[::2] / 0.1
    leads = -np.diff([each.fitness.values[0] for each in population])[::2]
    np.testing.assert_allclose(state["best"], 0.5 * leads @ noise / np.linalg.norm(leads), atol=1e-5)


def test_snes_narrows_only_the_steps_that_matter():
    def ridge(weights):
        return -float(np.sum(weights[:4] ** 2))

    *_, (_, state) = generations(Snes(sigma_rate=0.5), 40, ridge)
    assert state["sigmas"][:4].max() < 0.3 * state["sigmas"][4:].min()


def test_blondie24s_mutation():
    strategy, context = SelfAdaptive(), Context(Spatial(GAME), 1, 1)
    state = strategy.start(context, None)
    brood = strategy.generate(context, state)
    np.testing.assert_array_equal(brood.weights[:15], state["weights"])
    steps, sigmas = brood.weights[15:] - state["weights"], brood.sigmas[15:]
    assert np.log(sigmas / 0.05).std() == pytest.approx((2 * 5046**0.5) ** -0.5, rel=0.02)
    assert (steps / sigmas)[:, :-1].std() == pytest.approx(1, rel=0.02)
    assert set(np.round(steps[:, -1].astype(float), 4)) == {-0.1, 0, 0.1}


def test_survivors_are_the_fittest_and_keep_their_step_sizes():
    *_, (population, state) = generations(SelfAdaptive(), 3)
    fitness = [each.fitness.values[0] for each in population]
    assert len(set(fitness)) > 20
    rows, brood = np.argsort(fitness)[::-1][:15], population[0].brood
    assert 0 < np.sum(rows < 15) < 15, "both parents and children should survive"
    np.testing.assert_array_equal(state["weights"], brood.weights[rows])
    np.testing.assert_array_equal(state["sigmas"], brood.sigmas[rows])


def test_crossover_mixes_two_parents_weight_by_weight():
    strategy, context = Genetic(population=8, elites=0, crossover=1, mutation=0), Context(TABLE, 1, 1)
    state = {"weights": np.repeat(np.arange(8, dtype=np.float32)[:, None], TABLE.size, axis=1)}
    children = strategy.update(context, state, scored(strategy.generate(context, state), lambda _: 0))[
        "weights"
    ]
    assert max(len(set(child)) for child in children) == 2
