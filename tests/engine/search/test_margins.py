"""A game may score its final margin, as Othello does."""

import math
import random

import pytest

import snowball
from snowball.engine.evaluators.linear import Material
from snowball.engine.game.transcript import Transcript
from tests.core import assert_search_is_minimax, random_game, random_group

GAME = snowball.othello.GAME
ENDING = GAME.board("XXXXOOOXOXOXOOOOOOXOXXOO-XOXOOOOXXXXXOO-XXXXXXOXX-XXXOOX--OXX-OX X")


@pytest.mark.parametrize("budget", [{"depth": 14}, {"nodes": 20_000}], ids=str)
def test_the_largest_win_is_played(budget):
    found = snowball.analyse(ENDING, "material", best=2, **budget)
    assert (found.move, found.score, found.verdict) == ("a4", math.inf, "win by at least 36 for Black")
    assert (found.to_dict()["margin"], found.alternatives[0].margin) == (36, 12)
    reply = snowball.analyse(ENDING.play("a4"), "material", **budget)
    assert reply.verdict == "loss by at least 36 for White"


def test_the_package_has_the_game():
    assert "othello" in snowball.__all__


def test_the_winner_gets_the_empty_squares():
    assert snowball.analyse(GAME.board("XO" + "-" * 62 + " X"), "material", depth=2).margin == 64


def test_a_review_names_the_larger_win_once():
    review = snowball.analyse(Transcript(ENDING, [ENDING.parse_move("f8")]), "material", depth=14)
    assert review.comments == {1: "win by at least 12 for Black; best a4 win by at least 36 for Black"}
    assert snowball.analyse(review, "material", depth=14).comments == review.comments


@pytest.mark.parametrize("depth", [4, 8])
def test_endings_equal_minimax(depth):
    boards = [list(random_game(GAME, random.Random(seed)))[-6] for seed in range(6)]
    assert_search_is_minimax(random_group(Material(GAME), depth), boards)
