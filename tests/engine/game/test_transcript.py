import pytest

import morris
from snowball.checkers import Board
from snowball.engine.game.transcript import Problem, Transcript, write_transcripts
from snowball.errors import FileError, SettingError


def first_moves(start, count, **details):
    board, moves = start, []
    for _ in range(count):
        moves.append(min(board.legal_moves, key=str))
        board = board.play(moves[-1])
    return Transcript(start, moves, **details)


def test_text():
    game = first_moves(Board(), 3, tags={"Event": 'A "b" \\'}, result="0-1", comments={0: "Go", 2: "a } b"})
    assert str(game) == (
        '[Event "A \\"b\\" \\\\"]\n[Result "0-1"]\n[GameType "21"]\n\n'
        "{Go} 1. 10-14 21-17 {a &#125; b} 2. 14x21 0-1"
    )


def test_stale_tags_give_way_to_the_start_and_result():
    game = first_moves(Board("W:WK18:B1"), 2, tags={"fen": "B:W21:B1", "Result": "1-0", "gametype": "20"})
    assert str(game) == '[Result "*"]\n[GameType "21"]\n[SetUp "1"]\n[FEN "W:WK18:B1"]\n\n1. 18-14 1-5 *'


def test_another_game_is_written_and_wrapped():
    game = first_moves(morris.Board(), 30)
    header, moves = str(game).split("\n\n")
    assert header == '[Result "*"]\n[Variant "morris"]'
    assert [word for word in moves.split() if not word.endswith(".")] == [*game.moves, "*"]
    assert 70 < max(map(len, moves.splitlines())) < 80


def test_boards():
    game = first_moves(Board(), 2)
    assert game.boards() == [Board(), Board().play("10-14"), game.end]
    assert game.end == Board().play("10-14").play("21-17")


def test_equality():
    game = first_moves(Board(), 2, tags={"A": "1", "B": "2"})
    assert game == first_moves(Board(), 2, tags={"B": "2", "A": "1", "GameType": "21"})
    assert game != first_moves(Board(), 1, tags=game.tags)
    assert game != first_moves(Board(), 2, tags={"A": "1"})
    assert game != first_moves(Board(), 2, tags=game.tags, result="1-0")
    assert game != first_moves(Board(), 2, tags=game.tags, comments={1: "!"})
    assert Transcript(Board(), []) != Transcript(Board("W:WK18:B1"), [])


def test_display():
    errors = [Problem(1, 2, "", "<i>")]
    game = first_moves(Board(), 2, tags={"Black": "<b>", "White": "W"}, comments={1: "<u>"}, errors=errors)
    assert repr(game) == "<Transcript '<b>' against 'W', 2 moves, *, 1 error>"
    page = game._repr_html_()
    assert all(f"&lt;{name}&gt;" in page and f"<{name}>" not in page for name in "biu")
    assert game.end._repr_svg_() in page


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"tags": {"two words": ""}}, "tag's name"),
        ({"result": "won"}, "unknown result"),
        ({"comments": {3: "late"}}, "0 to 2 moves"),
    ],
)
def test_a_game_that_cannot_be_written_leaves_the_old_file(tmp_path, details, cause):
    path, good = tmp_path / "games.pdn", first_moves(Board(), 2)
    write_transcripts(path, good)
    with pytest.raises(SettingError, match=cause):
        write_transcripts(path, iter([good, good, first_moves(Board(), 2, **details)]))
    assert path.read_text() == f"{good}\n\n"
    assert list(tmp_path.iterdir()) == [path]


def test_wrong_arguments(tmp_path):
    with pytest.raises(SettingError, match="is a Transcript"):
        write_transcripts(tmp_path / "games.pdn", ["11-15"])
    with pytest.raises(FileError, match="cannot write"):
        write_transcripts(tmp_path / "missing" / "games.pdn", [])
