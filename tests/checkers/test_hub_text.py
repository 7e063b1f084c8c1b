import random

import draughts
import pytest

from snowball.checkers import Board
from snowball.checkers.hub.engine import score_in_men
from snowball.checkers.hub.text import (
    Level,
    format_level,
    format_move,
    format_pos,
    format_position,
    parse_level,
    parse_move,
    parse_pos,
    parse_position,
    read_line,
    write_line,
)
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.engine.search.scores import WIN
from snowball.errors import PositionError


@pytest.mark.parametrize(
    ("fen", "text"),
    [
        (None, "Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww"),
        ("B:W26,K5:B1,K18", "WeeeeeebeeeeeeeWeeeeeeeeeeeeBeeew"),
        ("W:WK10:B14,15,22,23", "BeeeeeeeeewweeeeeewweeeBeeeeeeeee"),
    ],
)
def test_positions(fen, text):
    assert format_position(Board(fen)) == text
    assert parse_position(text) == Board(fen)


def test_a_jump_names_what_it_captures_in_any_order():
    board = Board("W:WK10:B14,15,22,23")
    assert {format_move(board, move) for move in board.legal_moves} == {"10x10x14x15x22x23"}
    assert board.play(parse_move(board, "10x10x23x14x22x15")).fen() == "B:WK10:B"
    with pytest.raises(PositionError, match="legal moves: 10x10x14"):
        parse_move(board, "10x17x26x19x10")


def test_a_game_is_written_as_pydraughts_writes_it_and_keeps_its_past():
    rng, board, oracle, texts = random.Random(3), Board(), draughts.Board(variant="english"), []
    start, longest_past = format_position(board), 0
    while not board.outcome:
        move = rng.choice(board.legal_moves)
        texts.append(format_move(board, move))
        oracle.push(theirs := draughts.Move(oracle, hub_move=texts[-1]))
        assert parse_move(board, theirs.hub_move) == move
        board = board.play(move)
        sent = parse_pos(read_line(write_line("pos", format_pos(board)))[1])
        assert (sent, sent.past) == (board, board.past)
        longest_past = max(longest_past, len(board.past))
    assert longest_past > 1
    assert parse_pos({"pos": start, "moves": " ".join(texts)}) == board


def test_lines():
    assert read_line(' go\tthink  a="b = c" d=e f=""\r\n') == (
        "go",
        {"think": "", "a": "b = c", "d": "e", "f": ""},
    )
    assert (
        write_line("error", {"message": 'a "b"\nc', "x": None, "y": ""}) == 'error message="a \'b\' c" y=""'
    )


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("depth=6", Level(Budget(6))),
        ("nodes=500", Level(Budget(nodes=500))),
        ("depth=6 move-time=0.25", Level(Budget(6, 0.25))),
        ("time=10", Level(Budget(), Clock(10))),
        ("time=9.5 inc=0.5", Level(Budget(), Clock(10, 0.5))),
        ("moves=9 time=60", Level(Budget(), Clock(60, 0, 9))),
    ],
)
def test_levels_go_both_ways(text, level):
    assert parse_level(read_line(f"level {text}")[1]) == level
    assert write_line("level", format_level(level)) == f"level {text}"


def test_a_level_is_brought_within_the_limits():
    assert parse_level({"infinite": ""}) == Level(Budget())
    assert parse_level({"depth": "99", "move-time": "0"}) == Level(Budget(24, 0.001))
    assert parse_level({"time": "-0.25", "inc": "1", "moves": "0"}).clock == Clock(0.75, 1)
    assert format_level(Level(Budget(), Clock(0.25, 1))).items() >= {"time": "0", "inc": "0.25"}.items()


def test_a_forced_end_scores_100_less_its_distance():
    assert (score_in_men(WIN - 3), score_in_men(4 - WIN)) == (99.97, -99.96)
