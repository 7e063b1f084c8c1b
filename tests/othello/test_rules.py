import random

import numpy as np
import pytest

import snowball
from snowball.contests.books import choose_openings
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.game.perft import perft
from snowball.othello import GAME, Board
from tests.core import random_game
from tests.twins import othello as twin


@pytest.fixture(scope="module")
def boards():
    """Whole games; and scattered discs, for the long lines, passes and early endings that games lack."""
    rng = random.Random(0)
    played = [board for _ in range(3) for board in random_game(GAME, rng)]
    mixes = [(5, 5, 1), (1, 12, 2), (12, 1, 2), (1, 1, 20), (1, 1, 0)] * 60
    return played + [Board("".join(rng.choices("XO-", mix, k=64)) + rng.choice("XO")) for mix in mixes]


def test_perft():
    assert [perft(Board(), depth) for depth in range(1, 9)] == [4, 12, 56, 244, 1396, 8200, 55092, 390216]


def test_moves_and_endings_equal_the_twins(boards):
    met = set()
    for board in boards:
        marks, mover = board.fen().split()
        moves = twin.moves(marks, mover)
        expected = {name: f"{after} {twin.OTHER[mover]}" for name, after in moves.items()}
        assert {str(move): board.play(move).fen() for move in board.legal_moves} == expected
        assert (board.outcome is None) == bool(moves)
        if not moves:
            winner = {1: "Black", 0: None, -1: "White"}[np.sign(twin.lead(marks, "X"))]
            assert board.outcome.winner == winner
            met |= {winner, "early"} if "-" in marks else {winner}
        met |= moves.keys()
    assert met >= {"pass", "a1", "h8", "Black", "White", None, "early"}


def test_swh_equals_its_twin(boards):
    expected = [twin.swh(*board.fen().split()) for board in boards]
    assert snowball.load_player("swh", game="othello").evaluate(boards) == pytest.approx(expected, abs=1e-6)


def test_measures_equal_their_twins(boards):
    for board in boards[::5]:
        found = {name: measure.function(board.position) for name, measure in GAME.measures.items()}
        assert found == twin.measures(*board.fen().split())
    assert make_evaluator(GAME, {"kind": "graph", "inputs": "measures"}).size


def test_a_position_has_one_form_for_its_eight_images(boards):
    for board in boards[::10]:
        marks, mover = board.fen().split()
        images = [Board(image + mover).position for image in twin.images(marks)]
        assert GAME.canonical(np.array(images)).tolist() == [list(min(images))] * 8


def test_mirror_images_are_one_opening():
    after_one = [Board().play(move) for move in Board().legal_moves]
    assert len(choose_openings(GAME, None, 0, after_one)) == 1


def test_an_addition_is_one_more_disc_of_the_mover():
    added = Board().play("f5").additions()
    assert len(added) == 59
    assert Board.from_position(added["disc", "h8"], 1) == Board(Board().play("f5").fen()[:63] + "O O")
