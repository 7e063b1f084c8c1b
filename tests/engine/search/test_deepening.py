import math
import threading

import numpy as np
import pytest

import snowball
from snowball.checkers import GAME, Board
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, Stopped
from tests.core import random_boards

PLENTY = 10**9
UNFADING = snowball.load_player("material").with_search({"fade": 0})


def played(fen, moves):
    board = Board(fen)
    for move in moves.split():
        board = board.play(move)
    return board


def test_a_node_budget_is_kept_and_repeats():
    player = snowball.load_player("material:5000n")
    first, second = (player.analyse(Board()) for _ in range(2))
    assert (first.nodes, first.line) == (5000, second.line)
    assert 5 < first.depth < player.with_budget(nodes=500_000).analyse(Board()).depth
    assert player.with_budget(nodes=1).analyse(Board()).depth == 1
    one, two = (snowball.match("material:300n", "material:2", games=20, threads=n).pairs for n in (1, 2))
    assert np.array_equal(one, two)


def test_the_clock_ends_a_search_that_would_never_end():
    found = snowball.analyse(Board(), "material", seconds=0.01)
    assert found.move in Board().legal_moves
    assert snowball.match("material", "random", seconds=0.001, games=4).score > 0.5


def test_a_third_repetition_is_avoided_when_ahead_and_taken_when_behind():
    player, shuffle = UNFADING.with_budget(2, nodes=PLENTY), "1-5 32-28 5-1 28-32 1-5 32-28 5-1"
    behind = played("B:WK32:BK1,K2,K3", shuffle)
    assert (player.choose(behind), player.analyse(behind).score) == ("28-32", 0)
    assert player.analyse(Board(behind.fen())).score == -3
    ahead = played("B:WK32,K31,K30:BK1", shuffle)
    assert player.analyse(ahead, only="28-32").score == 0
    assert all(player.choose(ahead, seed) != "28-32" for seed in range(30))


def test_the_limit_on_quiet_moves_is_seen():
    board = Board("B:WK32:BK1,K2,K3")
    late = Board.from_position(board.position, 0, tuple(b.position for b in random_boards(GAME, 78, seed=1)))
    player = UNFADING.with_budget(4, nodes=PLENTY)
    assert (player.analyse(board).score, player.analyse(late).score) == (3, 0)


def test_a_lead_fades_with_each_quiet_ply():
    fading = UNFADING.with_search({"fade": 0.5}).with_budget(4, nodes=PLENTY)
    assert fading.analyse(Board("B:WK32:BK1,K2,K3")).score == pytest.approx(3 * (1 - 0.5 * 4 / 80))


@pytest.mark.parametrize("fen", ["B:WK1:BK29,K4", "W:WK1,K2,K5:BK32"])
def test_won_endings_are_won_against_itself(fen):
    board, player = Board(fen), snowball.load_player("material:1000000n")
    while not board.outcome:
        found = player.analyse(board)
        board = board.play(found.move)
    assert (board.outcome.winner[0], found.score) == (fen[0], math.inf)


def test_a_search_can_be_stopped_from_another_thread():
    stop = threading.Event()
    stop.set()
    with pytest.raises(Stopped):
        snowball.load_player("material:3600s").analyse(Board(), stop=stop)


@pytest.mark.parametrize(
    ("ending", "budget"),
    [
        ("6", Budget(6)),
        ("250ms", Budget(seconds=0.25)),
        (".5s", Budget(seconds=0.5)),
        ("9,80n", Budget(9, nodes=80)),
    ],
)
def test_a_name_may_end_with_its_budget(ending, budget):
    player = snowball.load_player(f"material:{ending}", depth=2, seconds=7)
    assert player.budget == budget == snowball.load_player(str(player)).budget


@pytest.mark.parametrize("limits", [{"seconds": 0}, {"seconds": math.nan}, {"seconds": "1"}, {"nodes": 0.5}])
def test_bad_budgets_are_refused(limits):
    with pytest.raises(SettingError, match="must be"):
        snowball.load_player("material", **limits)


def test_a_recipe_cannot_play_by_time(tmp_path):
    with pytest.raises(SettingError, match="must repeat"):
        snowball.evolve({"measure": {"against": "material:1s"}}, out=tmp_path)
