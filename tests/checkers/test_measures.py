"""Each measure against a count on rows and columns."""

import numpy as np
import pytest

import snowball
from snowball import checkers, kit
from snowball.checkers import measures
from snowball.checkers.rules import row_and_column
from tests.core import random_boards

BOARDS = random_boards(checkers.GAME, 40, seed=5)
SQUARES = {row_and_column(square): square for square in range(32)}


def pieces(board, turn):
    """From the FEN: what stands on each square, as the side `turn` sees it."""
    found = dict.fromkeys(range(32), 0)
    for part in board.fen().split(":")[1:]:
        for item in filter(None, part[1:].split(",")):
            number, sign = int(item.lstrip("K")), 1 if part[0] == "BW"[turn] else -1
            found[32 - number if turn else number - 1] = sign * (1 + item.startswith("K"))
    return found


def as_set(squares):
    return sum(1 << square for square in squares)


@pytest.mark.parametrize("swapped", [0, 1])
def test_measures_agree_with_the_fen(swapped):
    for board in BOARDS:
        position = measures.swap(board.position) if swapped else board.position
        at = pieces(board, board.turn ^ swapped)
        assert {square: measures.piece_at(position, square) for square in at} == at
        sets = {1: measures.men, 2: measures.kings, -1: measures.foe_men, -2: measures.foe_kings}
        for piece, read in sets.items():
            assert read(position) == as_set(square for square in at if at[square] == piece)
        assert measures.advancement(position) == sum(square // 4 for square in at if at[square] == 1)
        lines = [
            [at.get(SQUARES.get((row + n * down, column + n * across))) for n in (1, 2)]
            for (row, column), square in SQUARES.items()
            for down in (1, -1)[: max(at[square], 0)]
            for across in (1, -1)
        ]
        assert measures.mobility(position) == sum(near == 0 for near, _ in lines)
        assert measures.can_jump(position) == any(near in (-1, -2) and far == 0 for near, far in lines)


def test_the_named_sets():
    assert as_set(s for (row, _), s in SQUARES.items() if row == 0) == measures.BACK_ROW
    assert as_set(s for (_, column), s in SQUARES.items() if column in (0, 7)) == measures.EDGES
    assert as_set(s for place, s in SQUARES.items() if set(place) <= {2, 3, 4, 5}) == measures.CENTRE


def test_compiled_measures_equal_plain_ones():
    def all_measures(p, weights):
        sets = measures.men(p) + 3 * measures.kings(p) + 5 * measures.foe_men(p) + 7 * measures.foe_kings(p)
        counts = measures.advancement(p) + 100 * measures.mobility(p) + measures.piece_at(p, 30)
        return sets % 1009 + counts + weights[0] * measures.can_jump(measures.swap(p))

    player = snowball.load_player(kit.evaluator(all_measures, weights=[0.5]))
    assert [player.evaluate(b) for b in BOARDS] == [all_measures(b.position, np.array([0.5])) for b in BOARDS]
    del checkers.GAME.evaluators["all_measures"]
