"""What the server tells the page of any game: its moves' clicks, and why a click is refused."""

import random
from types import SimpleNamespace

import pytest

from snowball import kit
from snowball.app.cli.main import main
from snowball.app.web import pictures, view
from snowball.engine.evaluators.catalogue import find_game
from tests.core import random_game

NINE = "WWxxxxxxxxxxxxxxxxBxxBBB W 5 5"
SLIDING = "WWBWBxxxxBxxxxxxxxBWxxBB W 0 0"
pytestmark = pytest.mark.usefixtures("connect_four")


@pytest.mark.parametrize(
    ("game", "fen", "clicks", "place", "reason"),
    [
        ("checkers", "B:W6,14,32:B2,4", "", "4", "A capture is forced, by the piece on 2."),
        ("checkers", "B:W6,14,32:B2,4", "2", "7", "A capture is forced: jump to 9."),
        ("checkers", "B:W6,14,32:B2,4", "2 9", "13", "The jump must go on, to 18."),
        ("checkers", None, "11", "20", "A piece moves one square diagonally, unless it jumps a foe."),
        ("checkers", None, "11", "12", "12 is taken."),
        ("morris-nine", SLIDING, "b6", "a7", "a7 is taken."),
        ("checkers", None, "", "15", "First pick a piece with a ring."),
        ("morris-nine", NINE, "", "a7", "a7 is taken. No piece moves until all are placed."),
        ("morris-nine", NINE, "g7", "a1", "The piece on a1 is in a mill, which protects it."),
        ("morris-nine", NINE, "g7", "d6", "First remove a piece with a red ring."),
        ("morris-nine", SLIDING, "", "a7", "The piece on a7 is blocked."),
        ("morris-nine", SLIDING, "", "a4", "That piece is Black's, and White is to move."),
        (
            "morris-nine",
            SLIDING,
            "b6",
            "c5",
            "c5 is not next to b6, and only a side with three",
        ),
        ("othello", None, "", "a1", "A disc on a1 would flip none."),
        ("othello", None, "", "d4", "d4 is taken."),
        ("connect4", "xoxoxo//////", "", "a6", "That column is full."),
    ],
)
def test_a_refusal_has_its_reason(game, fen, clicks, place, reason):
    assert view.refusal(find_game(game).board(fen), clicks.split(), place).startswith(reason)


@pytest.mark.parametrize("game", ["checkers", "morris", "morris-nine", "othello", "connect4"])
def test_clicks_tell_every_move_apart_and_a_set_up_position_is_the_one_drawn(game):
    for board in random_game(find_game(game), random.Random(0)):
        moves, drawn = pictures.legal_moves(board), pictures.position(board)
        assert len({tuple(move["clicks"]) for move in moves}) == len(moves)
        assert all(move["clicks"] or move["text"] == "pass" for move in moves)
        if guide := board.diagram().guide:
            assert (
                type(board)(guide(board).fen_of(drawn["drawn"], board.turn, drawn["hands"])).fen()
                == board.fen()
            )


@pytest.mark.parametrize("written", ["{}{}", "{}-{}", "N{1}", "slide"])
def test_a_piece_is_moved_by_two_clicks_in_any_notation(written):
    board = find_game("morris-nine").board(SLIDING)
    move = board.parse_move("b6-b4")
    guide = kit.Guide(SimpleNamespace(diagram=board.diagram, play=lambda _: board.play(move)))
    assert guide.clicks(SimpleNamespace(notation=written.format("b6", "b4"))) == ["b6", "b4"]


@pytest.mark.parametrize(
    ("diagram", "reason"),
    [(kit.Board.diagram, "its Board needs a diagram()"), (lambda board: 1 / 0, "test_advice.py, line")],
)
def test_a_game_with_no_diagram_gets_one_line(connect_four, monkeypatch, capsys, diagram, reason):
    monkeypatch.setattr(connect_four.board, "diagram", diagram)
    assert main(["play", "--game", "connect4", "--no-browser"]) == 1
    assert reason in capsys.readouterr().err.splitlines()[-1]
