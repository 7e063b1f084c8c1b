import random

import pytest

from snowball.checkers import Board
from snowball.engine.game.interface import Outcome

SHUFFLE = ["1-5", "32-28", "5-1", "28-32"]


def after(board, moves):
    for move in moves:
        assert board.outcome is None
        board = board.play(move)
    return board


def wander(board, plies):
    """Kings move, with no capture on offer and no position met twice."""
    rng, seen = random.Random(0), {board}
    for _ in range(plies):
        assert board.outcome is None
        children = [board.play(move) for move in board.legal_moves]
        quiet = [c for c in children if c.past and all("-" in str(move) for move in c.legal_moves)]
        board = rng.choice([child for child in quiet if child not in seen])
        seen.add(board)
    return board


@pytest.mark.parametrize(
    ("fen", "winner"), [("W:W29:B22,25", "Black"), ("W:W:B21", "Black"), ("B:W21:B", "White")]
)
def test_a_side_with_no_move_has_lost(fen, winner):
    assert Board(fen).outcome == Outcome(winner, "the final position")


def test_the_third_occurrence_draws_and_the_second_does_not():
    twice = after(Board("B:WK32:BK1"), SHUFFLE)
    assert twice.outcome is None
    thrice = after(twice, SHUFFLE)
    assert thrice.outcome == Outcome(None, "repetition")
    assert thrice.legal_moves == twice.legal_moves


def test_occurrences_need_not_come_by_the_same_route():
    board = after(Board("B:WK32:BK1"), [*SHUFFLE, "1-6", "32-27", "6-1", "27-32"])
    assert board.outcome == Outcome(None, "repetition")


def test_the_same_view_for_the_other_side_is_no_repetition():
    start = Board("B:WK32:BK1")
    past = (start.play("1-5").position, start.position) * 2
    assert Board.from_position(start.position, 0, past).outcome is None


def test_eighty_quiet_plies_draw():
    assert wander(Board("B:WK31,K32:BK1,K2"), 79).outcome is None
    assert wander(Board("B:WK31,K32:BK1,K2"), 80).outcome == Outcome(None, "lack of progress")


def test_a_mans_move_restarts_the_count():
    board = wander(Board("B:WK31,K32,29:BK1,K2,4"), 79)
    assert board.play("29-25").outcome is None
    assert board.play("29-25").past == ()


def test_a_win_on_the_eightieth_quiet_ply_is_a_win():
    blocked = Board("W:W29:BK22,K25")
    board = Board.from_position(blocked.position, blocked.turn, (Board().position,) * 80)
    assert board.outcome == Outcome("Black", "the final position")
