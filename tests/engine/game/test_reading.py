"""One reader serves every game: what any of them writes, and what people write."""

import random
from pathlib import Path

import pytest

import morris
from snowball import checkers, kit, othello
from snowball.app.cli.analyse import _game_of
from snowball.engine.game.transcript import write_transcripts
from snowball.errors import FileError

RECORDS = Path(__file__).with_name("records")
NINE = morris.game_on("nine")


def record(name):
    game = {"othello": othello.GAME, "checkers": checkers.GAME, "morris": NINE}[name.partition("_")[0]]
    return list(game.read(RECORDS / name))


def said(game):
    return " ".join(map(str, game.moves))


@pytest.fixture
def read(tmp_path):
    def read(board, text):
        (tmp_path / "games").write_text(text, encoding="utf-8")
        return list(kit.read_transcripts(board, tmp_path / "games"))

    return read


@pytest.mark.parametrize("game", [checkers.GAME, morris.GAME, othello.GAME], ids=lambda game: game.name)
def test_transcripts_read_back(game, tmp_path):
    rng, board, moves = random.Random(0), game.board(), []
    for _ in range(30):
        moves.append(rng.choice(board.legal_moves))
        board = board.play(moves[-1])
    odd = 'a "b” \\ {c} # d; [e]\n1. ½ –  f ' * 5
    games = [
        kit.Transcript(game.board(), moves, {"Event": odd}, "1/2-1/2", {0: odd, 7: odd, 30: "end"}),
        kit.Transcript(board, [], comments={0: "nothing yet"}),
        kit.Transcript(game.board().play(moves[0]), moves[1:], result="0-0"),
    ]
    write_transcripts(tmp_path / "games", games)
    found = list(kit.read_transcripts(game.board, tmp_path / "games"))
    assert found == games
    assert not any(each.errors for each in found)


def test_a_bad_start_spoils_only_its_own_game(tmp_path):
    (tmp_path / "games").write_text('[Event "A"]\n[FEN "x"]\n1. a0 g6\n[Event "B"]\n1. a0 {a\nb} z9 *\n')
    first, second = kit.read_transcripts(morris.Board, tmp_path / "games")
    assert (first.moves, [error.line for error in first.errors]) == ([], [2])
    assert (second.moves, [(error.line, error.move) for error in second.errors]) == (["a0"], [(6, "z9")])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("othello_position_then_moves.txt", [(6, "*")]),
        ("othello_ending.obf", [(0, "*")]),
        ("othello_wrapped.txt", [(60, "1-0")]),
        ("othello_double_spaced.pgn", [(8, "*")]),
        ("othello_two_dates.pgn", [(4, "*")]),
        ("othello_remarks.txt", [(4, "*")] * 3),
        ("othello_score_dash.pgn", [(60, "33–31")]),
        ("othello_half_points.pgn", [(60, "1/2-1/2")]),
        ("othello_disc_score.pgn", [(59, "47-17")]),
        ("othello_fen_by_ranks.pgn", [(4, "*")]),
        ("othello_game.ggf", [(61, "42-22")]),
        ("othello_games.wtb", [(60, "18-46"), (61, "45-19")]),
        ("checkers_line_comments.pdn", [(4, "*")]),
        ("checkers_move_in_comment.pdn", [(4, "*")]),
        ("morris_wrapped.txt", [(6, "*")]),
        ("morris_variant_name.pgn", [(4, "*")]),
    ],
)
def test_a_record_is_read_whole_and_written_back(tmp_path, name, expected):
    games = record(name)
    assert not any(game.errors for game in games)
    for game, (plies, result) in zip(games, expected, strict=True):
        assert len(game.moves) == plies and f'[Result "{result}"]' in str(game)
    write_transcripts(tmp_path / "copy", games)
    assert list(games[0].start.game.read(tmp_path / "copy")) == games


def test_othellos_records():
    assert record("othello_wrapped.txt")[0].end.discs == (33, 31)
    assert record("othello_score_dash.pgn")[0].result == "1-0"
    assert record("othello_fen_by_ranks.pgn")[0].start.turn == 1
    assert record("othello_game.ggf")[0].end.discs == (42, 22)
    assert [game.result for game in record("othello_games.wtb")] == ["0-1", "1-0"]
    assert (
        _game_of(str(RECORDS / "othello_game.ggf"))
        == _game_of(str(RECORDS / "othello_games.wtb"))
        == "othello"
    )


@pytest.mark.parametrize(
    ("name", "comments"),
    [
        ("othello_remarks.txt", [{4: "first line"}, {4: "second line"}, {0: "the third follows"}]),
        ("checkers_line_comments.pdn", [{0: "played without clocks", 2: "both sides knew this line"}]),
        ("checkers_move_in_comment.pdn", [{2: "9-14 is also played here"}]),
        ("morris_variation.pgn", [{2: "(1... g7 2. a1)"}]),
    ],
)
def test_remarks_are_kept(name, comments):
    assert [game.comments for game in record(name)] == comments


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("morris_variant_name.pgn", "d6 d5 c4 e4"),
        ("morris_variation.pgn", "d7 a4 g4 d1"),
        ("morris_glyph.pgn", "d7 a4 g4 d1"),
        ("morris_numbered_points.pgn", "a7 a4 d7 d1 g7xa4 f4"),
    ],
)
def test_a_morris_record_names_its_board(name, moves):
    (game,) = morris.read_games(RECORDS / name)
    assert (game.start.game, said(game), game.errors) == (NINE, moves, [])
    assert _game_of(str(RECORDS / name)) == "morris-nine"


@pytest.mark.parametrize("game", [None, "nine"])
def test_another_kind_of_morris_is_refused(game):
    with pytest.raises(FileError, match="Twelve Men's Morris"):
        list(morris.read_games(RECORDS / "morris_other_rules.pgn", game))


def spelt(*names):
    """A user's game, which says nothing of records: Morris, with these names for its first points."""

    class Board(morris.Board):
        move_pattern = position_pattern = ""
        parse_move = kit.Board.parse_move

        def notation(self, code):
            point = code >> 5 & 31
            return names[point] if point < len(names) else f"p{point}"

    return Board


@pytest.mark.parametrize(
    "names", ["a b c d", "0 1 2 3", "1-2 0-2 1-1 33-31", "(0,1) (1,1) (2,1) (3,1)", "1.2 a! *b c(d)"]
)
def test_a_users_notation_is_read_as_it_is_written(read, names):
    board, moves = spelt(*names.split()), names.split()
    game = kit.Transcript(board(), moves, {"Event": "A"}, "0-1", {1: "why"}, marks={4: "?!"})
    assert read(board, f"{game}\n\n{game}") == [game] * 2
    assert [(each.moves, each.errors) for each in read(board, f"{names}\n{names}")] == [(moves, [])] * 2


@pytest.mark.parametrize(
    ("board", "moves"),
    [
        (checkers.Board, "11-15 22-18 15x22 25x18"),
        (othello.Board, "f5 d6 c3 d3"),
        (morris.Board, "a0 g0 g6 a6"),
        (spelt(*"abcd"), "a b c d"),
    ],
    ids=["checkers", "othello", "morris", "a user's"],
)
def test_every_game_gets_the_same_care(read, board, moves):
    text = '[Event "A"]\n\n[Site "?"]\n\n[Event "B"]\n\n% one\n'
    text += "1. {0} $1 (1. {0} ({0}) {{x}}) {1} ; too slow\n\n2. {2} $14\n{3}?! ½–½"
    text, first = text.format(*moves.split()), moves.split()[0]
    (game,) = checkers.parse_pdn(text) if board is checkers.Board else read(board, text)
    assert (said(game), game.result, game.marks, game.errors) == (moves, "1/2-1/2", {1: "!", 4: "?!"}, [])
    assert game.comments == {0: "Event: B one", 1: f"(1. {first} ({first}) x)", 2: "too slow", 3: "$14"}


def test_prose_and_what_follows_a_fault_are_kept():
    (game,) = checkers.parse_pdn("Smith v Jones, 1-0\n11-15 best, he said. 22-18 9-13! {no} 25-22 *")
    assert game.comments == {0: "Smith v Jones, 1-0", 1: "best, he said.", 2: "9-13! no 25-22"}


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("d7 a4\ng4 d1", ["d7 a4", "g4 d1"]),
        ("1. d7 a4 2. g4\nd1\n1. g4", ["d7 a4 g4 d1", "g4"]),
        ("1\td7\ta4\n2\tg4\td1\n1\tg4", ["d7 a4 g4 d1", "g4"]),
        ("a7 a4 d7 d1\ng7 x a4 f4", ["a7 a4 d7 d1 g7xa4 f4"]),
        ("1. d7 a4 g4\n2. d7 g4 a4\n3. b6 f2 d1", ["d7 a4 g4", "d7 g4 a4", "b6 f2 d1"]),
        ("1. d7 a4\n2. g4 d1 3. b6 f2", ["d7 a4 g4 d1 b6 f2"]),
        ("* d7 a4\n* g4 d1", ["d7 a4", "g4 d1"]),
        ("name,moves\nAnn,d7 a4\nBob;g4 d1", ["d7 a4", "g4 d1"]),
        ("1. d7 a4\n12 moves followed, and White won by 3", ["d7 a4"]),
        ("Game 1\nd7 a4 *\nGame 2\ng4 d1", ["d7 a4", "g4 d1"]),
        ('[Event "A"]\nd7 a4\n\ng4 d1', ["d7 a4 g4 d1"]),
    ],
)
def test_a_line_is_a_game_or_goes_on_with_one(read, text, games):
    assert [(said(game), game.errors) for game in read(NINE.board, text)] == [(each, []) for each in games]


def test_where_any_word_may_be_a_move_a_line_that_begins_nothing_is_refused(read):
    with pytest.raises(FileError, match=r"line 2: bad Morris position .* nor does a game start"):
        read(spelt(*"abcd"), "a b\nnonsense")
