"""Reading: what people write, what goes wrong in it, and the limits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snowball.checkers import Board, parse_pdn, read_pdn
from snowball.errors import FileError, SettingError

MOVES = ["11-15", "22-18", "15x22", "25x18"]
GAME = '[Event "Café"]\n\n1. 11-15 22-18 {two\nlines} 2. 15x22 25x18 1/2-1/2\n\n'
# The man on 2 reaches 18 by 9, or by 11.
FORK = '[FEN "B:W6,7,14,15,32:B2"] '


def only(text):
    (game,) = parse_pdn(text)
    return game


@pytest.mark.parametrize(
    "text",
    [
        "11-15 22-18 15x22 25x18",
        "1.11-15 22-18 2.15x22 25x18 *",
        "1. 11x15 22x18 2. 15-22 25-18",
        "1. 11-15 1... 22-18 2.\n15x22 2. ... 25x18",
        "1. 11-15 1. … 22-18 2. 15X22 25X18.",
        "1) 11-15 22-18 2) 15x22 25x18",
        "1\t11-15\t22-18\n2\t15x22\t25x18",
        "| 1 | 11-15 | 22-18 |\n| 2 | 15x22 | 25x18 |",
        "11–15,\u00a022\u201418; 15×22,25\u00a0×\u00a018",
        "11 - 15, 22 - 18, 15 x 22, 25 x 18",
        "11-15!? 22-18* $4 15x22 (!) 25x18??",
        "% 9-13\n11-15 22-18 ; not 23-19\n15x22 25x18 // or 26x17",
        '11-15 {9-13 ( * 1-0\n[Event "x"]\n% "} 22-18 15x22 25x18',
        '[GameType "21,B,8,8,N1,0"][FEN ""]11-15 22-18 15x22 25x18',
        "B:W21-32:B1-12 1. 11-15 22-18 2. 15x22 25x18",
    ],
)
def test_spellings(text):
    game = only(text)
    assert (game.start, game.moves, game.errors, game.warnings) == (Board(), MOVES, [], [])


def test_leading_zeros():
    assert only("09-13 22-18 06-09").moves == ["9-13", "22-18", "6-9"]


@pytest.mark.parametrize(
    ("result", "spellings"),
    [
        ("1-0", ["1-0", "2-0", "1–0", "1 - 0"]),
        ("0-1", ["0-1", "0-2"]),
        ("1/2-1/2", ["1/2-1/2", "½-½", "½–½", "1-1", "0.5-0.5"]),
        ("0-0", ["0-0"]),
        ("*", ["*", ""]),
    ],
)
def test_results(result, spellings):
    for spelling in spellings:
        for game in only(f"11-15 {spelling}"), only(f'[Result "{spelling}"] 11-15 *'):
            assert (game.moves, game.result, game.errors, game.warnings) == (["11-15"], result, [], [])


def test_a_result_tag_that_disagrees_is_a_warning():
    game = only('[Result "1-0"] 11-15 0-1')
    assert game.result == "0-1"
    assert "Result tag is 1-0" in str(*game.warnings)


@pytest.mark.parametrize(
    ("tag", "value"),
    [
        (r'[A "x \"y\" \\ ]"]', 'x "y" \\ ]'),
        ('[A "x "y" z"]', 'x "y" z'),
        ('[A "C:\\games\\"]', "C:\\games\\"),
        ("[ A “x” ]", "x"),
        ("[A 'x']", "x"),
        ('[A "x', "x"),
        ('[A ""]', ""),
    ],
)
def test_tags(tag, value):
    game = only(f"{tag}\n11-15")
    assert (game.tags, game.moves) == ({"A": value}, ["11-15"])


def test_prose_is_a_comment_with_a_warning():
    game = only("Smith v Jones 1-0, pages 12-14\n\n11-15 22-18 15x22 25x18Black resigns")
    assert (game.moves, game.errors) == (MOVES, [])
    assert [warning.line for warning in game.warnings] == [1, 3]
    assert "'Black resigns'" in str(game.warnings[1])


def test_comments_stay_with_their_game():
    first, second = parse_pdn("{a} 11-15 {b} {c} 1-0 {d}\n{e} 9-13 *\n{f}")
    assert (first.comments, second.comments) == ({0: "a", 1: "b c d"}, {0: "e", 1: "f"})


@pytest.mark.parametrize(
    "text",
    [
        '[A "1"] 11-15 22-18 [A "2"] 9-13',
        "1. 11-15 22-18\n1. 9-13",
        "11-15 22-18 * 9-13",
        '[A "1"]\n\n[B "1"]\n\n[A "1"]\n\n11-15 22-18\n\n[A "2"]\n\n9-13',
    ],
)
def test_where_games_end(text):
    assert [game.moves for game in parse_pdn(text)] == [["11-15", "22-18"], ["9-13"]]


@pytest.mark.parametrize(
    "line",
    [
        "{}",
        '"{}",',
        "{}.  # note",
        "{} ; note\n",
        "7. {} White to play",
        '[FEN "{}"]',
        "[fen {}]",
        '% note\n[SetUp "1"]\n[FEN "{}"]',
        '[Event "?"]\n[FEN "{}"] {{note}}',
    ],
)
def test_a_file_of_fens(line):
    fens = ["W:WK3,18:B9,10", "b:w21-32:b1-12", "B : W 30, K31 : B 1", "B : W 30, K31 : B 1", "W:W:B21"]
    games = list(parse_pdn("\n".join(map(line.format, fens))))
    assert [(game.start, game.moves, game.errors) for game in games] == [(Board(f), [], []) for f in fens]


@pytest.mark.parametrize(
    ("bad", "played", "move", "cause"),
    [
        ("11-15 22-18 {x}\n9-13 25-22 {y}", 2, "9-13", "'9-13' at ply 3 is not legal in B:W18,21"),
        ("11-15\n22-l8", 1, "22-l8", "'22-l8' at ply 2 is not legal"),
        ("11-15\n22-180", 1, "22-180", "not legal"),
        ("11-15\n86-82", 1, "86-82", "not legal"),
        ("11-15\n22-17-18", 1, "22-17-18", "not legal"),
        ("\nc3-d4", 0, "c3-d4", "not legal"),
        ("11-15\n(9-13", 1, "", "( is never closed"),
        ("11-15\n{no end\n22-18", 1, "", "{ is never closed"),
        ('\n[FEN "B:W33:B1"] 1-5', 0, "", "square 33 is not from 1 to 32"),
        ("\nB:W21,x:B1", 0, "", "is not a square"),
        ('\n[GameType "20,W,10,10,N2,0"] 32-28', 0, "", "GameType 20 (international draughts, 10x10) is not"),
    ],
)
def test_an_error_spoils_only_its_own_game(bad, played, move, cause):
    before, game, after = parse_pdn(f"{GAME}{bad} *\n{GAME}")
    (error,) = game.errors
    assert (error.game, error.line, error.move, len(game.moves)) == (2, 7, move, played)
    assert str(error).startswith("game 2, line 7: ")
    assert cause in str(error)
    assert before == after == only(GAME) == only(str(after))
    assert only(str(game)) == game


@pytest.mark.parametrize(
    ("moves", "jump"), [("2x18 7-3", "2x9x18"), ("2x18 6-1", "2x11x18"), ("2x11x18", "2x11x18")]
)
def test_the_moves_that_follow_settle_a_short_jump(moves, jump):
    game = only(FORK + moves)
    assert (game.moves[0], game.errors, game.warnings) == (jump, [], [])


def test_a_jump_that_nothing_settles_is_a_warning():
    assert "'2x18' at ply 1 fits more than one jump" in str(*only(FORK + "2x18 32-27").warnings)


def test_a_jump_may_leave_out_some_squares():
    assert only('[FEN "B:W6,7,14,15,23:B2"] 2x11x27').moves == ["2x11x18x27"]


def test_a_full_path_wins_over_a_longer_one_with_its_ends():
    start = Board("B:W6,14,15,22,23:BK10")
    assert set(start.legal_moves) == {"10x1", "10x17x26x19x10x1", "10x19x26x17x10x1"}
    for move in start.legal_moves:
        game = only(f"{start.fen()} {move}")
        assert (game.moves, game.warnings) == ([move], [])


def test_forks_are_limited(monkeypatch):
    monkeypatch.setattr("snowball.checkers.pdn.replay.MAX_READINGS", 2)
    assert "write every square" in str(*only(FORK + "2x18").errors)


def test_a_man_on_its_crowning_row_is_crowned():
    game = only('[FEN "W:W3:B12"] 3-7')
    assert (game.start, game.moves) == (Board("W:WK3:B12"), ["3-7"])
    assert "the man on 3" in str(*game.warnings)


def test_replay_goes_past_the_draw_rules():
    assert len(only("B:WK32:BK1 " + "1-5 32-28 5-1 28-32 " * 50).moves) == 200


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-32"])
def test_encodings_and_line_ends(tmp_path, encoding, end):
    path = tmp_path / "games.pdn"
    path.write_bytes(f"{GAME}9-20\n\x1a".replace("\n", end).encode(encoding))
    good, bad = read_pdn(path)
    assert (good.tags, good.moves, good.comments) == ({"Event": "Café"}, MOVES, {2: "two lines"})
    assert (bad.errors[0].line, bad.warnings) == (6, [])


def test_joined_files_may_each_have_a_byte_order_mark(tmp_path):
    (tmp_path / "joined.pdn").write_bytes(GAME.encode("utf-8-sig") * 2)
    games = list(read_pdn(tmp_path / "joined.pdn"))
    assert [(game.tags, game.moves, game.warnings) for game in games] == [({"Event": "Café"}, MOVES, [])] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * 100_000, "line 6: variations are nested more than 100 deep"),
        ("{" + "words\n" * 20_000, "line 6: a comment is longer than the limit of 100,000"),
        ("{" + "a" * 100_001 + "}", "line 6: a comment is longer"),
        (" " * 1_000_001, "line 6: longer than the limit of 1,000,000"),
        (("a" * 999 + "\n") * 1001, "game 2 is longer than the limit of 1,000,000"),
        ("PK\3\4\0\0a", "line 6: this is binary data"),
    ],
    ids=["nesting", "long comment", "wide comment", "line", "game", "binary"],
)
def test_limits(text, cause):
    with pytest.raises(FileError, match=cause):
        list(parse_pdn(GAME + text))


def test_nesting_up_to_the_limit_is_read():
    assert only("11-15 " + "(9-13 " * 100 + ")" * 100 + " 22-18").moves == MOVES[:2]


def test_games_come_before_the_rest_of_the_file_is_read(tmp_path):
    (tmp_path / "games.pdn").write_text(GAME * 2 + "a\0b", encoding="utf-8")
    assert next(read_pdn(tmp_path / "games.pdn")).moves == MOVES


def test_what_is_not_pdn(tmp_path):
    assert list(parse_pdn(" \n% nothing\n")) == []
    with pytest.raises(FileError, match="no games or FENs; line 1 is 'Dear Sir'"):
        list(parse_pdn("Dear Sir"))
    for path in tmp_path, tmp_path / "missing.pdn":
        with pytest.raises(FileError, match="cannot read"):
            list(read_pdn(path))
    with pytest.raises(SettingError, match="parse_pdn"):
        read_pdn(GAME)
    with pytest.raises(SettingError, match="read_pdn"):
        parse_pdn(tmp_path)


PIECES = [
    *'{}()[]"\\%;#*.-x:,\n \u00a0²٣',
    *MOVES,
    "1.",
    "1-0",
    "[A ",
    "[FEN ",
    "B:W",
    ":B",
    FORK,
    "2x18",
    GAME,
]


@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=40).map(lambda parts: "".join(parts).encode())
)
def test_any_bytes_give_games_or_a_file_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.pdn"
    path.write_bytes(data)
    try:
        games = list(read_pdn(path))
    except FileError:
        return
    for game in games:
        assert len(game.boards()) == len(game.moves) + 1
        assert all(len(str(problem).splitlines()) == 1 for problem in game.errors + game.warnings)
        assert only(str(game)) == game


@pytest.mark.parametrize("captures", ["15:22 25:18", "15 : 22 25 : 18"])
def test_a_colon_is_a_capture(captures):
    game = only(f'[GameType "21"]\n1. 11-15 22-18 2. {captures} 1-0')
    assert (list(map(str, game.moves)), game.result, game.errors, game.warnings) == (MOVES, "1-0", [], [])


@pytest.mark.parametrize("heading", ["Game 1: ", "Round 2, 10:30\n"])
def test_a_colon_in_a_heading_is_no_capture(heading):
    game = only(f"{heading}11-15 22-18 15x22 25x18")
    assert (list(map(str, game.moves)), game.errors) == (MOVES, [])


@pytest.mark.parametrize("number", [1, 2])
def test_a_setup_command_is_one_error_of_one_game(number):
    game = only(f'[GameType "21"]\n1. 11-15 23-19 /FEN "B:W19,30:B1,8"/ {number}. 8-11 30-26 *')
    (error,) = game.errors
    assert (len(game.moves), error.line, game.warnings) == (2, 2, [])
    assert "setup command" in error.reason


@pytest.mark.parametrize("text", ['[Result "0-0"]\n1. 11-15 23-19 0-0', '[Result "0-0"] 11-15', "11-15 0–0"])
def test_a_double_forfeit_is_read_and_written(text):
    assert only(text).result == only(str(only(text))).result == "0-0"


@pytest.mark.parametrize("size", ["10,10", "8,10"])
def test_english_rules_on_another_board_are_refused(size):
    game = only(f'[GameType "21,B,{size},N1,0"] 1. 11-15 *')
    assert not game.moves and f"{size.replace(',', 'x')} board" in game.errors[0].reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1. 11-15 (1. 9-13 {)} (1. 9-14 1-0) 22-18) 22-18 (1. 9-13)", "a variation or other"),
        ("11-15 22-18 (then 15x22 25x18)", "a variation or other"),
        ("11-15 22-18 1-0 (15x22 25x18)", "a variation or other"),
        ("11-15 22-18\n; 15x22 25x18", "'15x22 25x18' follows a ; and is read as a comment"),
        ('[Result "Black wins"] 11-15 22-18', "'Black wins' is read as *"),
        ('[GameType "21,B,8,8,N2,0"] 11-15 22-18', "numbers the squares another way"),
    ],
)
def test_what_is_passed_over_gets_a_warning(text, reason):
    game = only(text)
    (warning,) = game.warnings
    assert len(game.moves) == 2 and reason in warning.reason
