import itertools

import numpy as np

from snowball.checkers import GAME
from snowball.engine.arena.batches import Played, schedule
from snowball.evolution.fitness import FixedOpponents, Games, HallOfFame, Pairs, RandomPairings, RoundRobin


def meetings(scheme, size, outsiders=0):
    first, second, _ = scheme.pairings(size, outsiders, np.random.default_rng(0))
    return list(zip(first.tolist(), second.tolist(), strict=True))


def test_mirrored_individuals_meet_each_other():
    assert meetings(Pairs(), 6) == [(0, 1), (2, 3), (4, 5)]


def test_everyone_moves_first_five_times_against_others():
    games = meetings(RandomPairings(), 30)
    assert [first for first, _ in games] == sorted(list(range(30)) * 5)
    assert all(first != second and 0 <= second < 30 for first, second in games)


def test_a_round_robin_has_each_meeting_once():
    assert sorted(map(sorted, meetings(RoundRobin(), 5))) == [
        list(p) for p in itertools.combinations(range(5), 2)
    ]


def test_everyone_meets_the_same_outsiders():
    assert meetings(FixedOpponents(rounds=1), 2, outsiders=2) == [(0, 2), (0, 3), (1, 2), (1, 3)]
    games = meetings(HallOfFame(peers=0, rounds=3), 2, outsiders=5)
    assert [second for _, second in games[:3]] == [second for _, second in games[3:]]
    assert len({second for _, second in games}) == 3


def test_both_sides_score_and_outsiders_do_not():
    games = schedule([0, 1, 2], [1, 2, 3], np.zeros((3, 3)), 0)
    games["result"] = 1, 0, -1
    fitness = RandomPairings(win=1, draw=0.25, loss=-2).rate(Games(GAME, Played(games, None, 0, 0), 3))
    assert fitness.tolist() == [1, -1.75, -1.75]


def test_the_hall_keeps_the_latest_at_its_interval():
    hall, past = HallOfFame(size=3, interval=2), np.zeros((0, 1))
    for generation in range(8):
        past = hall.remember(past, np.array([generation]), generation)
    assert past.ravel().tolist() == [2, 4, 6]
