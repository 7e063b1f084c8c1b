import random

import pytest

from snowball.checkers import Board
from snowball.errors import PositionError
from tests.twins.checkers import random_fen, read_fen


def test_random_positions_round_trip():
    rng = random.Random(3)
    for _ in range(500):
        fen = random_fen(rng)
        board = Board(fen)
        assert board.fen() == fen
        assert (board.pieces(), "bw"[board.turn]) == read_fen(fen)


@pytest.mark.parametrize(
    ("given", "canonical"),
    [
        (None, "B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12"),
        ("B:W21-23,30:B1,5-6", "B:W21,22,23,30:B1,5,6"),
        ("B:WK1-3:BK30-K31", "B:WK1,K2,K3:BK30,K31"),
        ("B:W23-21:B7-7", "B:W21,22,23:B7"),
        ("W:W:B21", "W:W:B21"),
    ],
)
def test_ranges_and_empty_sides(given, canonical):
    assert Board(given).fen() == canonical


@pytest.mark.parametrize(
    "pasted",
    [
        "W:B9,10:W18,K3",
        "w:wk3,18:b9,10",
        "W:WK3,18:B9,10.",
        " W : W K3, 18 : B 9 - 10 \r\n",
        "W:WK03,18,:B09,10,",
        '"W:WK3,18:B9,10"',
        "'W:WK3,18:B9,10'",
        '[FEN "W:WK3,18:B9,10."]',
        "[FEN “W:WK3,18:B9–10”]",
        "\ufeffW:WK3,\u00a018:B9,10",
        "W\uff1aWK\uff13,18:B9,10",
        "W:WK3,18:B9,10:H0:F12",
    ],
)
def test_pasted_forms(pasted):
    assert Board(pasted).fen() == "W:WK3,18:B9,10"


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("", "must start with the side to move"),
        ("X:W21:B1", "must start with the side to move"),
        ("W21:B1", "must start with the side to move"),
        ("B:W21", "one list of squares"),
        ("B:W21:W22", "one list of squares"),
        ("B:W21:B1:B2", "one list of squares"),
        ("B:W21:B1,a3", "'A3' is not a square"),
        ("B:W21:B1 2", "'1 2' is not a square"),
        ("B:W21:BK", "'K' is not a square"),
        ("B:W21:B1\n2", "is not a square"),
        ("B:W21:B0", "square 0 is not from 1 to 32"),
        ("B:W30-9999:B1", "square 33 is not from 1 to 32"),
        ("B:W21:B1,K1", "square 1 is given twice"),
        ("B:W21:B21", "square 21 is given twice"),
        ("B:W21:B1-13", "Black has more than 12"),
        ("B:W20-32:B1", "White has more than 12"),
        ("B:W21:B29", "Black's man on 29 .* write K29"),
        ("B:W4:B9", "White's man on 4 .* write K4"),
        ("B:W:B", "the board is empty"),
        pytest.param("B:W21:B1" + " " * 1000, "longer than 1000", id="too long"),
        (b"B:W21:B1", "given as text"),
    ],
)
def test_each_error_names_its_cause_in_one_line(fen, cause):
    with pytest.raises(PositionError, match=cause) as raised:
        Board(fen)
    assert "\n" not in str(raised.value)
    assert len(str(raised.value)) < 200
