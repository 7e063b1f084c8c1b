import dataclasses
import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure

import snowball
from snowball.contests.statistics import find_cycles
from snowball.errors import SettingError


def test_cycles_equal_a_plain_count():
    upper = np.triu(np.random.default_rng(0).choice([-0.3, -0.1, 0, 0.1, 0.3, np.nan], (16, 16)), 1)
    scores = 0.5 + upper - upper.T

    def rings(level):
        orders = (each for each in itertools.permutations(range(16), 3) if each[0] == min(each))
        return [(a, b, c) for a, b, c in orders if all(scores[[a, b, c], [b, c, a]] > level)]

    decided = [
        all(abs(scores[[a, b, c], [b, c, a]] - 0.5) > 0) for a, b, c in itertools.combinations(range(16), 3)
    ]
    assert find_cycles(scores, scores - 0.2) == (rings(0.5), rings(0.7), sum(decided))
    assert 0 < len(rings(0.7)) < len(rings(0.5))


@pytest.mark.parametrize(("wins", "significant"), [(11, []), (18, [(0, 1, 2)])])
def test_a_cycle_is_significant_only_if_every_lead_is(wins, significant):
    played = snowball.tournament(["random"] * 3, games=40, max_plies=1)

    def winning(pairing, count):
        pairs = np.repeat(np.arange(20) < count, 2).reshape(20, 2).astype(float)
        return pairing, dataclasses.replace(played.matches[pairing], pairs=pairs)

    matches = dict([winning((0, 1), 18), winning((1, 2), 18), winning((0, 2), 20 - wins)])
    standings = snowball.Standings(played.players, matches, played._openings, None)
    assert standings.cycles == ([(0, 1, 2)], significant, 1)


def test_the_heat_map_draws_the_crosstable(small_run):
    table = snowball.crosstable(small_run, points=[4, 0, 2], games=10, depth=1)
    assert table.generations == [0, 2, 4] and "Cycles: " in repr(table)
    assert table.scores[1, 2] == snowball.match(small_run.best(2), small_run.best(4), games=10, depth=1).score
    for given, options in ((table, {}), (small_run, {"points": [0, 2, 4], "games": 10, "depth": 1})):
        ax = snowball.plots.generations(given, Figure().subplots(), **options)
        np.testing.assert_array_equal(ax.collections[0].get_array().filled(np.nan), table.scores)
    with pytest.raises(SettingError, match="already played"):
        snowball.plots.generations(table, games=100)
