import numpy as np
import pytest
import scipy.linalg
from deap import cma
from threadpoolctl import threadpool_limits

from snowball.checkers import GAME, Spatial
from snowball.engine.evaluators.linear import PieceSquare
from snowball.evolution.strategies.base import Context
from snowball.evolution.strategies.choice import Cma, Genetic, Mirrored, SelfAdaptive, Snes
from snowball.evolution.strategies.operators import rated
from snowball.players.genomes import Weights

TABLE = PieceSquare(GAME)


def nearness(weights):
    return -float(np.sum((weights - 0.3) ** 2))


def generations(strategy, count, objective=nearness, evaluator=TABLE):
    """Each generation's candidates and fitness. The strategy holds what it made of them."""
    strategy.start(context := Context(Weights(evaluator), 1))
    for generation in range(1, count + 1):
        context.go_to(generation)
        with context.seeded("ask and tell"):
            candidates = np.asarray(strategy.ask())
            fitness = np.array([objective(weights) for weights in candidates])
            strategy.tell(fitness)
        yield candidates, fitness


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
        list(generations(strategy, count, lambda weights: nearness(weights[:dimensions])))
    np.testing.assert_allclose(strategy.best[:dimensions], 0.3, atol=0.02)


def test_cma_through_saved_arrays_equals_one_deap_object():
    plain, strategy = cma.Strategy(np.zeros(TABLE.size), 0.1, lambda_=64), Cma()
    for candidates, fitness in generations(strategy, 5):
        plain.update(rated(candidates, fitness))
        np.testing.assert_allclose(strategy.C, plain.C, atol=1e-10)
        assert strategy.sigma == pytest.approx(plain.sigma)


def test_cma_samples_from_its_covariance_whatever_the_last_bits():
    strategy = Cma(population=8)
    list(generations(strategy, 2))  # too few to part most of the eigenvalues
    asked = strategy.ask()
    normal = strategy.context.stream("samples").standard_normal(asked.shape)
    steps = strategy.sigma * normal @ scipy.linalg.sqrtm(strategy.C)
    np.testing.assert_allclose(asked, strategy.centroid + steps, atol=1e-6)
    strategy.C = np.nextafter(strategy.C, 2)
    np.testing.assert_allclose(strategy.ask(), asked, atol=1e-6)


def test_the_mirrored_step_is_the_documented_sum():
    strategy = Mirrored(pairs=16, sigma=0.1, rate=0.5)
    ((candidates, fitness),) = generations(strategy, 1)
    noise, leads = candidates[::2] / 0.1, fitness[::2] - fitness[1::2]
    np.testing.assert_allclose(strategy.best, 0.5 * leads @ noise / np.linalg.norm(leads), atol=1e-5)


def test_snes_narrows_only_the_steps_that_matter():
    strategy = Snes(sigma_rate=0.5)
    list(generations(strategy, 40, lambda weights: -float(np.sum(weights[:4] ** 2))))
    assert strategy.sigmas[:4].max() < 0.3 * strategy.sigmas[4:].min()


def test_blondie24s_mutation():
    strategy = SelfAdaptive()
    ((candidates, _),) = generations(strategy, 1, evaluator=Spatial(GAME))
    np.testing.assert_array_equal(candidates[:15], strategy.context.founders(15))
    steps, sigmas = candidates[15:] - candidates[:15], strategy.step_sizes[15:]
    assert np.log(sigmas / 0.05).std() == pytest.approx((2 * 5046**0.5) ** -0.5, rel=0.02)
    assert (steps / sigmas)[:, :-1].std() == pytest.approx(1, rel=0.02)
    assert set(np.round(steps[:, -1].astype(float), 4)) == {-0.1, 0, 0.1}


def test_survivors_are_the_fittest_and_keep_their_step_sizes():
    strategy = SelfAdaptive()
    *_, (candidates, fitness) = generations(strategy, 3)
    assert len(set(fitness)) > 20
    rows = np.argsort(fitness)[::-1][:15]
    assert 0 < np.sum(rows < 15) < 15, "both parents and children should survive"
    np.testing.assert_array_equal(strategy.weights, candidates[rows])
    np.testing.assert_array_equal(strategy.sigmas, strategy.step_sizes[rows])


def test_crossover_mixes_the_two_recorded_parents_weight_by_weight():
    strategy = Genetic(population=8, elites=0, crossover=1, mutation=0)
    ((parents, _),) = generations(strategy, 1, lambda _: 0)
    couples = [
        (child, *parents[rows]) for child, rows in zip(strategy.weights, strategy.lineage, strict=True)
    ]
    assert all(((child == mother) | (child == father)).all() for child, mother, father in couples)
    shares = [np.mean(child == mother) for child, mother, father in couples if (mother != father).all()]
    assert len(shares) > 4 and 0.35 < min(shares) < max(shares) < 0.65
