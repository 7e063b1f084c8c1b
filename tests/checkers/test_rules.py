import csv
import random

import pytest

from snowball.checkers import GAME, Board
from snowball.engine.game.perft import perft
from snowball.engine.game.position import FORCING, LOST, QUIET, successors
from snowball.errors import PositionError, SettingError
from snowball.support.limits import MAX_PERFT_DEPTH
from tests.core import random_game
from tests.paths import DATA
from tests.twins import checkers as twin

PERFT = [1, 7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564, 85242128, 388623673]
_TABLE = (DATA / "cases.tsv").read_text(encoding="utf-8")
CASES = list(csv.DictReader(_TABLE.splitlines(), delimiter="\t"))


@pytest.mark.parametrize(("depth", "leaves"), list(enumerate(PERFT)))
def test_perft_from_the_start(depth, leaves):
    assert perft(Board(), depth) == leaves


@pytest.mark.parametrize("depth", [-1, MAX_PERFT_DEPTH + 1, 2.0, True])
def test_perft_refuses_a_bad_depth(depth):
    with pytest.raises(SettingError, match="perft depth"):
        perft(Board(), depth)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_awkward_case(case):
    board, expected = Board(case["fen"]), (sorted(case["legal moves"].split()), int(case["perft 5"]))
    assert (sorted(map(str, board.legal_moves)), perft(board, 5)) == expected
    plain = twin.read_fen(board.fen())
    assert (sorted(twin.moves(*plain)), twin.perft(*plain, 5)) == expected


def assert_agrees_with_twin(board):
    pieces, side = twin.read_fen(board.fen())
    expected = twin.moves(pieces, side)
    assert board.pieces() == pieces
    assert sorted(map(str, board.legal_moves)) == sorted(expected), repr(board)
    status = LOST if not expected else FORCING if "x" in "".join(expected) else QUIET
    assert successors(GAME.name, GAME.generate, GAME.status, board.position)[0] == status, repr(board)
    for notation, after in expected.items():
        child = board.play(notation)
        # Boards are compared, not their text, so a stray king bit on an empty square would show.
        assert child == Board(twin.write_fen(after, twin.OTHER[side])), (board.fen(), notation)
        progress = "x" in notation or pieces[int(notation.split("-")[0])].islower()
        assert child.past == (() if progress else (*board.past, board.position))


def test_random_games_agree_with_the_twin():
    rng = random.Random(1)
    for _ in range(40):
        for board in random_game(GAME, rng):
            assert_agrees_with_twin(board)


@pytest.mark.parametrize("kings", [0.5, 0.9])
def test_king_rich_positions_agree_with_the_twin(kings):
    rng = random.Random(2)
    for _ in range(1500):
        assert_agrees_with_twin(Board(twin.random_fen(rng, kings=kings)))


def test_a_king_in_a_lattice_of_nine_men_agrees_with_the_twin():
    board = Board("B:W6,7,8,14,15,16,22,23,24:BK1")
    assert max(str(move).count("x") for move in board.legal_moves) == 9
    assert_agrees_with_twin(board)


@pytest.mark.parametrize("move", ["9-15", "21-17", "9x18", "", "nonsense"])
def test_an_illegal_move_is_refused_with_the_legal_ones(move):
    with pytest.raises(PositionError, match=r"is not legal in .*legal moves: .*11-15"):
        Board().play(move)


def test_a_move_from_the_other_side_is_refused_though_its_code_is_legal():
    move = Board().parse_move("9-13")
    board = Board().play("11-15")
    assert move.code in [legal.code for legal in board.legal_moves]
    with pytest.raises(PositionError, match="not legal"):
        board.play(move)


def test_a_capture_may_be_written_with_a_colon():
    board = Board().play("11-15").play("22-18")
    assert board.play("15:22").fen() == board.play("15x22").fen()
    assert Board("B:W6,15,24,32:B1").parse_move("1:10:19:28") == "1x10x19x28"


def test_a_jump_may_be_given_by_its_ends_where_that_is_clear():
    assert Board("B:W6,15,24,32:B1").parse_move("1x28") == "1x10x19x28"
    assert Board("B:W7,14,15,22,23:BK10").parse_move("10x3") == "10x3"
    with pytest.raises(PositionError, match="2x11x18"):
        Board("B:W6,7,14,15:B2").play("2x18")
