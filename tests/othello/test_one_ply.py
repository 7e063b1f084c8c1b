import subprocess
import sys

import snowball
from snowball.othello import Board

# c1 takes White's last disc, and wins. It is also the only move.
WIPE_OUT = Board("XO" + "-" * 62 + " X")


def test_one_ply_gives_a_finished_game_no_special_value():
    swh = snowball.load_player("swh", game="othello")
    end = WIPE_OUT.play("c1")
    assert end.outcome.winner == "Black"
    assert swh.with_depth(1).analyse(WIPE_OUT).score == -swh.evaluate(end) < 2
    assert swh.with_depth(2).analyse(WIPE_OUT).score == float("inf")


def test_ties_at_one_ply_go_by_the_seed():
    swh = snowball.load_player("swh", 1, "othello")
    assert {str(swh.choose(Board(), seed)) for seed in range(40)} == {"d3", "c4", "f5", "e6"}


def test_a_users_game_keeps_the_name_othello():
    script = """
from tests.engine.game import noughts
own = noughts.make(name="othello")
from snowball.engine.evaluators.catalogue import built_in_games, find_game
import snowball.othello
assert find_game("othello") is own
"""
    subprocess.run([sys.executable, "-c", script], check=True)
