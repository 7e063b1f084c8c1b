import json
import math

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.checkers import GAME, Board, parse_pdn, read_pdn
from tests.core import random_boards
from tests.twins.search import WIN, move_values

GAME_TEXT = "1. 11-15 {mine} 22-18 2. 15x22 25x18 3. 8-11 29-25 4. 4-8 25-22 5. 12-16 24-20 *"


def test_a_forced_win_has_its_line_and_distance():
    found = snowball.analyse("B:W14,23:B9", "material", depth=2)
    assert (found.move, found.score, found.plies_to_end, found.line) == ("9x18x27", math.inf, 1, ["9x18x27"])
    assert found.to_dict()["winner"] == "Black"
    assert "win in 1 ply for Black" in repr(found)


def test_one_move_alone_has_its_minimax_value():
    player = snowball.load_player("material", depth=3)
    for board in random_boards(GAME, 15, seed=4):
        values = move_values(board, 3, lambda position: player.evaluate(Board.from_position(position, 0)))
        for move, value in values.items():
            found = player.analyse(board, only=move)
            assert found.move == move
            assert found.score == (value if abs(value) < WIN / 2 else math.copysign(math.inf, value))


def test_a_game_gets_a_comment_on_each_choice():
    (game,) = parse_pdn("1. 11-15 {mine} 23-19 2. 15-18 22x15 *")
    comments = snowball.analyse(game, "material", depth=4).comments
    assert comments[1] == "+0.00 for Black. mine"
    assert comments[3].startswith("-1.00 for Black; best ")
    assert 4 not in comments


def test_a_comment_names_whose_score_it_is_when_white_moves_first():
    (ahead,) = parse_pdn('[FEN "W:W29,30,31:B1"]\n1... 29-25 *')
    assert snowball.analyse(ahead, "material", depth=2).comments[1] == "-2.00 for Black"
    (won,) = parse_pdn('[FEN "W:W17,22:B5"]\n1... 17-14 *')
    assert snowball.analyse(won, "material", depth=6).comments[1] == "win in 3 plies for White"


def test_the_command_analyses_a_position_or_a_file(tmp_path, capsys):
    assert main(["analyse", "B:W14,23:B9", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["line"] == ["9x18x27"]
    source, out = tmp_path / "in.pdn", tmp_path / "out.pdn"
    source.write_text(f'[Event "a"]\n{GAME_TEXT}\n\n[Event "b"]\n1. 11-15 32-28 *\n')
    assert main(["analyse", str(source), "--depth", "4", "--number", "1", "--out", str(out)]) == 0
    (game,) = read_pdn(out)
    assert (len(game.moves), "Annotator" in game.tags) == (10, True)
    assert main(["analyse", str(source), "--depth", "2"]) == 1
    assert "32-28" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.pdn"], "cannot read"),
        (["B:W40:B1"], "bad FEN"),
        (["W:W29:B22,25"], "no legal move"),
        (["--player", "random"], "does not search"),
    ],
)
def test_bad_analyses_get_one_line(arguments, message, capsys):
    assert main(["analyse", *arguments]) == 1
    assert message in capsys.readouterr().err
