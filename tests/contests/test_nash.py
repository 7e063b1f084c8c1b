import itertools

import numpy as np
import pytest

import snowball
from snowball.contests.nash import nash_mixture

CYCLE = np.array([[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]])


def entropy(weights):
    return -(weights * np.log(weights.clip(1e-12))).sum(axis=-1)


def slow_equilibria(scores, steps=30):
    """The mixtures, in whole steps, that no player beats."""
    cuts = np.array(list(itertools.combinations_with_replacement(range(steps + 1), len(scores) - 1)))
    mixtures = np.diff(cuts, prepend=0, append=steps) / steps
    return mixtures[(mixtures @ scores.T).max(axis=1) <= 0.5 + 1e-12]


def random_table(size, random, leads):
    upper = np.triu(random.choice(leads, (size, size)), 1)
    return 0.5 + upper - upper.T


@pytest.mark.parametrize("seed", range(25))
def test_no_equilibrium_has_more_entropy(seed):
    scores = random_table(4, np.random.default_rng(seed), [-0.2, 0, 0, 0.2, 0.4])
    mixture = nash_mixture(scores)
    assert (scores @ mixture).max() <= 0.5 + 1e-5
    assert entropy(mixture) >= entropy(slow_equilibria(scores)).max(initial=0) - 1e-4


@pytest.mark.parametrize("seed", range(5))
def test_clones_share_one_weight_and_change_no_score(seed):
    random = np.random.default_rng(seed)
    scores, copies = random_table(12, random, random.uniform(-0.4, 0.4, 200)), random.integers(12, size=20)
    rows = np.concatenate([np.arange(12), copies])
    once, cloned = nash_mixture(scores), nash_mixture(scores[np.ix_(rows, rows)])
    assert cloned == pytest.approx((once / np.bincount(rows))[rows], abs=1e-4)


@pytest.mark.parametrize("seed", [59, 77, 102])
def test_a_table_whose_equilibrium_is_very_narrow_is_solved(seed):
    random = np.random.default_rng(seed)
    upper = np.triu(random.uniform(-0.5, 0.5, (8, 8)) * 10.0 ** random.integers(-5, 1, (8, 8)), 1)
    scores = 0.5 + upper - upper.T
    assert (scores @ nash_mixture(scores)).max() <= 0.5 + 1e-5


def test_known_tables():
    assert nash_mixture(CYCLE) == pytest.approx([1 / 3] * 3, abs=1e-6)
    assert nash_mixture(np.full((4, 4), 0.5)) == pytest.approx([0.25] * 4)
    assert nash_mixture(np.array([[np.nan, 0.4], [0.6, np.nan]])).tolist() == [0, 1]
    assert nash_mixture(np.array([[0.5]])).tolist() == [1]


def test_a_tournament_gives_each_players_score_against_the_mixture():
    result = snowball.tournament(["random", "material:1", "material:3"], games=20)
    assert result.nash_weights.tolist() == [0, 0, 1]
    assert result.nash == pytest.approx([*result.scores[:2, 2], 0.5])
    assert list(result.table["nash_weight"]) == [1, 0, 0]
    assert "the mixture that nobody beats: 100% material" in str(result)
