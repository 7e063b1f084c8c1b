import itertools

import numpy as np
import pytest

import snowball
from snowball.checkers import GAME
from snowball.engine.arena.batches import Played, schedule
from snowball.errors import SettingError
from snowball.evolution.choosing.schedule import games_a_generation
from snowball.evolution.deme import Hall
from snowball.evolution.fitness import read_fitness
from snowball.evolution.games import Games
from tests.small import evolve, small_recipe


def fitness_of(**table):
    return read_fitness(table, "random")


def among_peers(size, **table):
    first, second, _ = fitness_of(**table).among_peers(size, np.random.default_rng(0))
    return list(zip(first.tolist(), second.tolist(), strict=True))


def generations(tmp_path, strategy="genetic", **changes):
    events = []
    evolve(small_recipe(strategy, **changes), tmp_path / "run", callback=events.append)
    return events


def test_mirrored_individuals_meet_each_other():
    assert among_peers(6, kind="pairs") == [(0, 1), (2, 3), (4, 5)]


def test_everyone_moves_first_five_times_against_others():
    games = among_peers(30)
    assert [first for first, _ in games] == sorted(list(range(30)) * 5)
    assert all(first != second and 0 <= second < 30 for first, second in games)


def test_a_round_robin_has_each_meeting_once():
    pairs = sorted(map(sorted, among_peers(5, kind="round-robin")))
    assert pairs == [list(pair) for pair in itertools.combinations(range(5), 2)]


def test_a_mix_plays_each_source_its_rounds_and_everyone_meets_the_same_outsiders(tmp_path):
    mix = {"rounds": 1, "hall": 2, "fixed": 3, "newcomers": 4, "opponents": ["material", "random"]}
    event = generations(tmp_path, fitness=mix | {"kind": "round-robin", "interval": 1})[-1]
    games = event.games
    each = {"peers": 7, "hall": 2, "fixed": 6, "newcomers": 4}
    assert {name: set(games.total(games.source == name)) for name in each} == {
        name: {2 * meetings} for name, meetings in each.items()
    }
    outsiders = {
        tuple(sorted(games.opponent[(games.individual == one) & (games.source != "peers")]))
        for one in range(8)
    }
    assert len(outsiders) == 1
    assert len(set(*outsiders)) == 2 + 2 + 4
    assert event.row["games"] == small_recipe("genetic", fitness=mix | {"kind": "round-robin"}).fitness.games(
        8
    )


def test_newcomers_are_new_in_each_generation_and_no_copies(tmp_path):
    table = {"kind": "newcomers", "rounds": 12}
    first, second = generations(
        tmp_path, strategy="genetic", fitness=table, generations=2, search={"opening_plies": 0}
    )
    assert len(set(first.games.plies)) > 6
    assert first.games.plies.tolist() != second.games.plies.tolist()


def test_own_pairings_are_the_games_that_are_played(tmp_path):
    def chain(size, random):
        return ((one, one + 1) for one in range(size - 1))

    games = generations(tmp_path, fitness={"pairings": chain, "rounds": 2})[0].games
    assert set(abs(games.individual - games.opponent)) == {1}
    assert games.total(np.ones(len(games))).tolist() == [4, *[8] * 6, 4]


def test_a_knock_out_sees_each_rounds_results(tmp_path):
    def knock_out(size, random, games):
        played = games.total(np.ones(len(games)))
        left = np.flatnonzero(played == played.max())
        ranked = left[np.argsort(-games.total(games.result)[left], kind="stable")]
        return ranked[: len(left) // 4 * 2].reshape(-1, 2) if len(games) else left.reshape(-1, 2)

    games = generations(tmp_path, fitness={"pairings": knock_out, "rounds": 9})[0].games
    assert sorted(games.total(np.ones(len(games)))) == [2, 2, 2, 2, 4, 4, 6, 6]
    assert games_a_generation(small_recipe("genetic", fitness={"pairings": knock_out, "rounds": 9})) == 14


def test_a_learner_takes_both_seats_against_outsiders(tmp_path):
    recipe, events = snowball.Recipe(evaluator="piece-square", strategy="lifetime", fitness={"fixed": 2}), []
    evolve(recipe.replace({"measure.depth": 1}), tmp_path, generations=1, callback=events.append)
    assert events[0].games.moved_first[events[0].games.source == "fixed"].mean() == 0.5


@pytest.mark.parametrize(
    "pairs", [None, [1, 2], [(0, 8)], [(-1, 0)], [(0.5, 1)], [(0, 1, 2)], "01", [(0, 1), (2,)]]
)
def test_pairings_that_are_no_pairs_of_individuals_are_refused(pairs):
    with pytest.raises(SettingError, match="pairs of whole numbers from 0 to 7"):
        among_peers(8, pairings=lambda size, random: pairs)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fitness": {"nash": True}}, "give fitness.hall too"),
        ({"fitness": {"kind": "fixed", "fixed": 2}}, "fitness.rounds"),
        ({"fitness": {"rounds": 0}}, "nobody plays the population main"),
        ({"fitness": {"rivals": 1}}, "add one to"),
        ({"fitness": {"rivals": 1, "rival": "test"}, "populations": {"tests": {}}}, "did you mean 'tests'"),
        ({"populations": {"../up": {}}}, "cannot be called"),
        ({"populations": {"tests": {"strategy": {"size": 3}}}}, "in the population tests"),
        ({"strategy": "lifetime", "fitness": {"pairings": lambda size, random, games: []}}, "one batch"),
    ],
)
def test_meetings_that_cannot_be_played_are_refused_before_the_run(changes, message):
    with pytest.raises(SettingError, match=message):
        snowball.Recipe(**{"evaluator": "piece-square", "strategy": "genetic"} | changes)


def test_both_sides_score_and_outsiders_do_not():
    games = schedule([0, 1, 2], [1, 2, 3], np.zeros((3, 3)), 0)
    games["result"] = 1, 0, -1
    seen = Games(GAME, Played(games, None, 0, 0), 3)
    assert fitness_of(win=1, draw=0.25, loss=-2).rate(seen).tolist() == [1, -1.75, -1.75]
    table = [[np.nan, 1, np.nan, np.nan], [-1, np.nan, 0, np.nan], [np.nan, 0, np.nan, -1]]
    np.testing.assert_array_equal(seen.crosstable(seen.result), table)


def test_the_hall_keeps_the_latest_at_its_interval():
    hall = Hall(fitness_of(kind="hall-of-fame", size=3, interval=2), np.zeros(1))
    for generation in range(1, 8):
        hall.admit(np.array([generation]), generation, None)
    assert hall.members.ravel().tolist() == [2, 4, 6]


def test_a_nash_hall_keeps_and_draws_a_cycle_and_drops_the_beaten():
    def trial(members):
        """0, 1 and 2 are rock, paper and scissors, and each beats any later number."""
        *others, new = members.ravel()
        return np.array([float(new < 3 and (new - other) % 3 == 1) for other in others])

    hall = Hall(fitness_of(kind="hall-of-fame", size=4, interval=1, nash=True), np.zeros(1))
    for generation in range(1, 8):
        hall.admit(np.array([generation]), generation, trial)
    assert hall.members.ravel().tolist() == [0, 1, 2, 7]
    drawn = np.bincount(hall.draw(3000, np.random.default_rng(0)), minlength=4)
    assert drawn / 3000 == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.03)
