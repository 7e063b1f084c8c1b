"""The statistics, against simulated players whose strengths are known."""

import itertools

import numpy as np
import pytest

from snowball.contests import statistics
from snowball.contests.statistics import Sprt
from snowball.errors import SettingError
from tests.contests.sprt_simulation import error_rates


def simulated_pairs(leads, openings, rng):
    """Pair scores with these true Elo leads. Each opening is drawish to its own degree and favours one
    colour, alike in every pairing."""
    mean = statistics.expected_score(np.array(leads, float))[:, None, None]
    room = np.minimum(mean, 1 - mean)
    tilt = rng.uniform(-0.6, 0.6, (openings, 1)) * [1, -1]
    expected = mean + room * tilt
    draws = 2 * np.minimum(expected, 1 - expected) * rng.uniform(0.1, 0.9, (openings, 1))
    luck = rng.random(expected.shape)
    return np.where(luck < draws, 0.5, luck < expected + draws / 2).mean(axis=2)


@pytest.mark.parametrize(
    ("truth", "openings", "gauntlet", "zero"),
    [
        ([0, 60], 50, False, [0, 1]),
        ([0, 300], 216, False, [0]),
        ([0, 40, 150, 400], 20, False, [0, 1, 2, 3]),
        ([0, 40, 150, 400, -200], 100, False, [1]),
        ([0, -100, 50, 250], 60, True, [0]),
    ],
)
def test_elo_intervals_cover_the_truth(truth, openings, gauntlet, zero):
    truth, rng = np.array(truth), np.random.default_rng(0)
    pairings = np.array([p for p in itertools.combinations(range(len(truth)), 2) if not (gauntlet and p[0])])
    leads, rated = truth[pairings[:, 0]] - truth[pairings[:, 1]], [[i] != zero for i in range(len(truth))]
    fits = [
        statistics.fit_ratings(pairings, simulated_pairs(leads, openings, rng), zero) for _ in range(1500)
    ]
    target = truth - truth[zero].mean()
    covered = np.mean([(low <= target) & (target <= high) for _, low, high in fits], axis=0)
    assert all(0.93 <= share <= 0.97 for share in covered[rated]), covered


def test_elo_is_where_each_player_scores_as_expected():
    pairings = np.array([[0, 1], [0, 2], [1, 2]])
    scores = np.repeat([[0.7], [0.4], [0.6]], 100_000, axis=1)
    elo = statistics.fit_ratings(pairings, scores, [0, 1, 2]).elo
    expected = statistics.expected_score(elo[:, None] - elo).sum(axis=1) - 0.5
    assert expected == pytest.approx([1.1, 0.9, 1.0], abs=1e-4)
    assert elo.sum() == pytest.approx(0, abs=1e-6)


def test_a_ladder_of_clean_sweeps_is_finite_and_in_order():
    pairings = np.array(list(itertools.combinations(range(12), 2)))
    elo, low, high = statistics.fit_ratings(pairings, np.ones((len(pairings), 5000)), [11])
    assert np.isfinite([elo, low, high]).all()
    assert (np.diff(elo) < -800).all()
    assert (high - low)[:-1].min() > 200


@pytest.mark.parametrize(("openings", "t"), [(10, 2.2622), (31, 2.0423), (216, 1.9711)])
def test_a_sweep_is_bounded_where_its_likelihood_has_fallen_by_half_t_squared(openings, t):
    """`t` is from a printed table. A quarter of a drawn pair is the prior."""
    won, lost = openings + 1 / 8, 1 / 8
    leads = np.arange(0, 2000, 0.01)
    chance = 1 / (1 + 10 ** (-leads / 400))
    likelihood = won * np.log(chance) + lost * np.log(1 - chance)
    # A sweep shows no spread, so the unseen pair's variance of 1/16 stands against the model's.
    scale = (1 / 16) / (won * lost / (won + lost))
    plausible = leads[likelihood >= likelihood.max() - t**2 / 2 * scale]
    elo, low, _ = statistics.fit_ratings(np.array([[0, 1]]), np.ones((1, openings)), [1])
    assert elo[0] == pytest.approx(400 * np.log10(won / lost), abs=0.01)
    assert low[0] == pytest.approx(plausible[0], abs=1)


def plain_reach(logits, slopes, count, fall):
    """By bisection, with every pairing followed exactly."""
    points, ends = count / (1 + np.exp(-logits)), []
    for way in (-slopes, slopes):
        near, far = np.zeros(len(fall)), np.full(len(fall), 20.0)
        peak = points @ logits - count @ np.logaddexp(0, logits)
        for _ in range(25):
            moved = logits[:, None] + way * (middle := (near + far) / 2)
            inside = points @ moved - count @ np.logaddexp(0, moved) > peak - fall
            near, far = np.where(inside, middle, near), np.where(inside, far, middle)
        ends.append(near * (fall > 0))  # an anchor has no interval
    return ends


@pytest.mark.parametrize(("gap", "zero"), [(0, range(40)), (0, [3]), (3000, range(40))])
def test_many_players_get_the_intervals_of_the_whole_likelihood(monkeypatch, gap, zero):
    rng, pairings = np.random.default_rng(0), np.array(list(itertools.combinations(range(40), 2)))
    truth = rng.normal(0, 200, 40) + gap * (np.arange(40) < 10)
    scores = simulated_pairs(truth[pairings] @ [1, -1], 2, rng)
    fast = statistics.fit_ratings(pairings, scores, zero)
    monkeypatch.setattr(statistics, "_reach", plain_reach)
    assert np.array(fast) == pytest.approx(
        np.array(statistics.fit_ratings(pairings, scores, zero)), rel=0.003, abs=1
    )


def test_an_opening_that_was_not_played_is_no_evidence():
    pairings, scores = np.array([[0, 1], [1, 2]]), simulated_pairs([50, 90], 40, np.random.default_rng(0))
    alone = statistics.fit_ratings(pairings[:1], scores[1:, :10], [0])
    scores[1, 10:] = np.nan
    assert np.array(statistics.fit_ratings(pairings, scores, [1]))[:, 2] == pytest.approx(
        np.array(alone)[:, 1], abs=0.01
    )


def test_playing_the_same_games_again_is_no_new_evidence():
    scores = simulated_pairs([50], 200, np.random.default_rng(0))
    once = statistics.fit_ratings(np.array([[0, 1]]), scores, [1])
    twice = statistics.fit_ratings(np.array([[0, 1], [0, 1]]), np.tile(scores, (2, 1)), [1])
    assert twice.high[0] == pytest.approx(once.high[0], rel=0.01)


@pytest.mark.parametrize("test", [Sprt(), Sprt(-30, 30, 0.02, 0.1), Sprt(100, 200), Sprt(0, 300)], ids=str)
def test_sprt_holds_its_error_rates(test):
    rng, trials = np.random.default_rng(0), 500
    for truth, wrong, rate in ((test.elo0, "H1", test.alpha), (test.elo1, "H0", test.beta)):
        verdicts = []
        for _ in range(trials):
            scores = simulated_pairs([truth], 2500 if test == Sprt() else 500, rng)[0]
            verdicts.append(test.report(scores[: test.settled_after(scores)])["verdict"])
        assert verdicts.count(wrong) / trials <= rate + 2 * (rate / trials) ** 0.5
        assert verdicts.count("undecided") / trials < 0.01


@pytest.mark.parametrize(
    ("test", "level", "lost", "won"),
    [
        # With no level pairs, the usual bounds take thousands of pairs to part.
        (Sprt(0, 50), 0, 0, 1),
        (Sprt(0, 50), 0, 0, 0.75),
        (Sprt(), 0.8, 0.25, 0.75),
        (Sprt(), 0.98, 0, 1),
        (Sprt(-20, 0), 0.98, 0, 1),
        (Sprt(), 0.98, 0.25, 0.75),
        (Sprt(0, 5), 0.98, 0.25, 1),
    ],
    ids=str,
)
def test_sprt_errs_about_one_time_in_twenty_however_many_pairs_are_level(test, level, lost, won):
    assert 0.005 < max(error_rates(test, level, lost, won, 4000)) <= 0.06


def test_level_pairs_count_against_a_lead_only_as_far_as_rare_wins_allow():
    fewest_wins = 2 * statistics.expected_score(20) - 1
    assert 45 * np.log(1 - fewest_wins) < Sprt().report(np.full(45, 0.5))["llr"] < -2


def test_the_evidence_of_decisive_pairs_is_a_coins():
    scores, chance = np.repeat([1.0, 0.0], [2700, 2300]), statistics.expected_score(20)
    coin = 2700 * np.log(2 * chance) + 2300 * np.log(2 - 2 * chance)
    assert Sprt().report(scores)["llr"] == pytest.approx(coin, rel=1e-3)


def test_the_test_settles_at_the_first_pair_past_a_limit():
    test, scores = Sprt(0, 5), simulated_pairs([20], 5000, np.random.default_rng(0))[0]
    counts = np.cumsum(4 * scores == np.arange(5)[:, None], axis=1)
    first = np.argmax(np.abs(test.llr(counts)) >= np.log(19)) + 1
    assert test.settled_after(scores) == test.settled_after(scores, first - 1) == first > 512


@pytest.mark.parametrize("given", [(5, 5), (0,), (0, float("nan")), (0, 5, 0.5, 0.1), "yes", (0, "5")])
def test_bad_sprt_settings_are_refused(given):
    with pytest.raises(SettingError, match=r"(?i)sprt"):
        Sprt.of(given)
