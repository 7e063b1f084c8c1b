"""Which search a player gets, and what naming one changes."""

import pickle

import pytest

import snowball
from snowball.checkers import Board
from snowball.engine.search.catalogue import SEARCHES
from snowball.errors import SettingError


@pytest.mark.parametrize(
    ("spec", "game", "algorithm"),
    [
        ("material:1", "checkers", "exact"),
        ("material:1", "othello", "greedy"),
        ("material:2", "othello", "exact"),
        ("material:1,50n", "othello", "selective"),
        ("material:1s", "checkers", "selective"),
        ("random:1s", "checkers", "exact"),
    ],
)
def test_the_limits_decide_unless_a_search_is_named(spec, game, algorithm):
    assert snowball.load_player(spec, game=game).algorithm == algorithm


def test_a_named_search_is_the_one_that_plays():
    named = snowball.Player("material", depth=2, algorithm="selective").with_depth(7).with_name("named")
    copied = pickle.loads(pickle.dumps(named))
    selective, exact = (snowball.load_player(spec) for spec in ("material:7,1000000000n", "material:7"))
    nodes = [player.analyse(Board()).nodes for player in (named, copied, selective, exact)]
    assert nodes[0] == nodes[1] == nodes[2] < nodes[3]


def test_a_new_search_is_one_entry_of_the_table(monkeypatch):
    monkeypatch.setitem(SEARCHES, "hasty", SEARCHES["greedy"]._replace(name="hasty", takes=bool))
    player = snowball.Player("material", depth=6, algorithm="hasty")
    assert player.analyse(Board()).nodes == len(Board().legal_moves)
    assert snowball.match(player, "material:4", games=10).score < 0.25


@pytest.mark.parametrize(
    ("algorithm", "limits", "message"),
    [
        ("exact", {"nodes": 50}, "the exact search cannot keep to a limit of 50n"),
        ("greedy", {"depth": 2}, "the greedy search cannot keep to a limit of 2"),
        ("exakt", {}, "unknown search algorithm"),
        (["exact"], {}, "unknown search algorithm"),
    ],
)
def test_a_search_that_does_not_fit_is_refused(algorithm, limits, message):
    with pytest.raises(SettingError, match=message):
        snowball.Player("material", depth=1, algorithm=algorithm).with_budget(**limits)
