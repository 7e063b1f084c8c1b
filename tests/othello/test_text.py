import pickle
import struct

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.errors import FileError, PositionError
from snowball.othello import GAME, Board, compact

OBF = "---------------------------OX------XXX-------------------------- O"
ROWS = [OBF[at : at + 8] for at in range(0, 64, 8)]
WIPEOUT = "d3c3b3d2e1d6d7e3f4"
BEFORE_A_PASS = "d3c3b3b2f5a3a1c1"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "games.txt").write_bytes(text.encode(encoding))
    return list(GAME.read(tmp_path / "games.txt"))


@pytest.mark.parametrize(
    "text",
    [
        OBF.lower(),
        OBF.replace(" ", ""),
        OBF.replace("X", "*").replace("-", "."),
        OBF.replace("X", "b").replace("O", "w").replace("-", "–"),
        f'"{OBF};"',
        f"{OBF}; D6:+0; F6:+0; F4:-8;",
        "\r\n".join([*map(" ".join, ROWS), "White to move"]),
        "/".join(ROWS) + "\to\n",
    ],
)
def test_a_typed_position(text):
    assert Board(text) == Board().play("F5")
    assert Board(text).fen() == OBF


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OBF[:64], "then the mover, and has 64 marks"),
        (OBF[1:], "has 64 marks"),
        (f"{OBF} X", "has 66 marks"),
        (OBF[:64] + " -", "is X or O"),
        (OBF.replace("O", "0"), "not '0'"),
    ],
)
def test_a_bad_position_names_its_fault(text, cause):
    with pytest.raises(PositionError, match=cause):
        Board(text)


def test_the_pictures_count_the_discs():
    board, caption = Board(OBF), "White to move; Black 4, White 1"
    assert str(board).splitlines()[4:6] == ["4 - - - O X - - -", "5 - - - X X X - -"]
    assert str(board).endswith(caption) and board.diagram().caption == caption
    assert board.diagram().pieces == {"d4": "light", **dict.fromkeys(["e4", "d5", "e5", "f5"], "dark")}
    assert pickle.loads(pickle.dumps(board)) == board


def test_the_command_line_takes_a_position_that_starts_with_dashes(capsys):
    assert main(["perft", "1", "--game", "othello", "--fen", OBF]) == 0
    assert main(["analyse", OBF, "--game", "othello", "--player", "swh", "--depth", "1"]) == 0
    assert capsys.readouterr().out.startswith("3\nbest move ")


@pytest.mark.parametrize(
    "text",
    [
        "f5d6c3",
        "F5D6C3;\r\n",
        "# the Tiger\n\nf5 d6, c3  # mine\n",
        '```\n"f5-d6-c3"\n```',
        "1. f5 d6\n2.c3 *",
        '[Event "A # {"]\n[Date "1977"]\n\n1. F5 D6\nC3\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_typed_game(tmp_path, text, encoding):
    (game,) = read(tmp_path, text, encoding)
    assert (game.start, game.moves, game.errors) == (Board(), ["f5", "d6", "c3"], [])


@pytest.mark.parametrize("written", ["", "PA", " pass ", "--"])
def test_a_pass_may_be_left_out(tmp_path, written):
    (game,) = read(tmp_path, f"{BEFORE_A_PASS}{written}e3")
    assert game.moves[-3:] == ["c1", "pass", "e3"]
    assert compact(game) == f"{BEFORE_A_PASS}e3"


def test_each_line_is_a_game_or_a_position(tmp_path):
    games = read(tmp_path, f"% Edax\n{WIPEOUT}\n{OBF}; D6:+0;\n{OBF} d6c3\nf5d6 31-33\n")
    assert [compact(game) for game in games] == [WIPEOUT, OBF, f"{OBF} d6c3", "f5d6"]
    assert [game.result for game in games] == ["1-0", "*", "*", "0-1"]


@pytest.mark.parametrize("fault", ["a1", "c", "c33", "pass"])
def test_a_game_stops_at_its_fault_and_spares_the_next(tmp_path, fault):
    _, bad, good = read(tmp_path, f"f5\n\nf5d6{fault} d3\ne6\n")
    assert (bad.moves, good.moves) == (["f5", "d6"], ["e6"])
    assert [(error.game, error.line) for error in bad.errors] == [(2, 3)]


@pytest.mark.parametrize(("line", "cause"), [(OBF[1:], "bad Othello position"), ("a1b2", "is not legal")])
def test_a_line_with_a_fault_spares_the_others(tmp_path, line, cause):
    first, bad, last = read(tmp_path, f"My games\nf5\n{line}\ne6")
    assert (first.moves, first.comments, last.moves) == (["f5"], {0: "My games"}, ["e6"])
    assert cause in str(*bad.errors)


def test_another_games_file_is_refused(tmp_path):
    with pytest.raises(FileError, match="has no games or FENs"):
        read(tmp_path, "1. 11-15 22-18 2. 15x22")


def ggf(moves="B[F5//0.1]W[d6/-1.5]", more="", start=Board.start):
    return f'(;GM[othello]PB[A "B"]{more}BO[8 {start.replace("X", "*")}]{moves};)'


def test_ggf_as_servers_write_it(tmp_path):
    wrapped = ggf().replace("]", "]\n")
    games = read(tmp_path, f"2 {ggf(more='TY[s8r16]')}{ggf()}\r\n\r\n{wrapped}\n{ggf('B[f5]W[a1]')}")
    assert [compact(game) for game in games] == ["f5d6"] * 3 + ["f5"]
    assert games[0].tags["Black"] == 'A "B"' and games[3].errors[0].line == 9


@pytest.mark.parametrize(
    ("more", "start", "result"),
    [
        ("RE[-64.000:r]", Board.start, "0-1"),
        ("RE[+0.00]", Board.start, "32-32"),
        ("TY[8k]RE[+2.00]", Board.start, "1-0"),
        ("RE[?]", Board.start, "*"),
        ("RE[+4]", OBF, "34-30"),
        ("PC[Edax]RE[+4]", OBF, "30-34"),
    ],
)
def test_ggfs_result(tmp_path, more, start, result):
    (game,) = read(tmp_path, ggf("W[d6]" if start == OBF else "B[f5]", more, start))
    assert f'[Result "{result}"]' in str(game) and not game.errors + game.warnings


@pytest.mark.parametrize(("kind", "named"), [("8a", "anti-Othello"), ("s10r8", "size 10")])
def test_another_kind_of_othello_is_refused_and_spares_the_next(tmp_path, kind, named):
    other, ours = read(tmp_path, ggf(more=f"TY[{kind}]") + ggf())
    assert named in str(*other.errors) and (other.moves, ours.moves) == ([], ["f5", "d6"])


@pytest.mark.parametrize("text", [ggf()[:-9], ggf()[:-2] + ggf(), ggf("B[zz]"), ggf("B[f5]W d6]")])
def test_damaged_ggf(tmp_path, text):
    with pytest.raises(FileError, match="line 2: this GGF is damaged"):
        read(tmp_path, f"{ggf()}\n{text}\n")


def wthor(moves=(56, 64), size=8):
    return struct.pack("<4xI2xHB3x3HBx60s", 1, 1999, size, 0, 1, 0, 40, bytes(moves))


def test_wthor_takes_its_names_from_the_lists_beside_it(tmp_path):
    (tmp_path / "WTH.WTB").write_bytes(wthor())
    (tmp_path / "wthor.jou").write_bytes(struct.pack("16x20s20s", b"Ann", "René".encode("latin-1")))
    (tmp_path / "WTHOR.TRN").write_bytes(struct.pack("16x26s", b"Paris"))
    (game,) = GAME.read(tmp_path / "WTH.WTB")
    assert game.moves == ["f5", "d6"]
    assert list(game.tags.values()) == ["Paris", "1999.??.??", "René", "Ann", "40-24"]


@pytest.mark.parametrize(
    "data", [b"", wthor()[:-1], wthor() * 2, wthor([56, 0, 64]), wthor([59]), wthor(size=10)]
)
def test_damaged_wthor(tmp_path, data):
    (tmp_path / "games.wtb").write_bytes(data)
    with pytest.raises(FileError, match="is damaged, or is not a WTHOR file"):
        list(GAME.read(tmp_path / "games.wtb"))


def test_a_matchs_games_read_back_and_serve_as_a_book(tmp_path):
    games = list(snowball.match("swh", "random", game="othello", depth=1, games=8, threads=1).transcripts())
    assert any("pass" in game.moves for game in games)
    assert read(tmp_path, "\n\n".join(map(str, games))) == games
    again = read(tmp_path, "\n".join(map(compact, games)))
    assert [(game.moves, game.result) for game in again] == [(game.moves, game.result) for game in games]
    result = snowball.match("swh", "random", game="othello", book=tmp_path / "games.txt", book_plies=0)
    assert set(result.table["opening"]) == {game.start.fen() for game in games}
