import contextlib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowball.checkers import Board
from snowball.checkers.protocol import comm
from snowball.checkers.protocol.comm import Watch, format_board, look, parse_move, parse_start, shadow_state
from snowball.errors import PositionError
from snowball.players.specs import is_original_weights
from tests.twins.checkers import random_fen

START = "11111111111100000000222222222222"
CELLS = [(index // 4, 2 * (index % 4) + index // 4 % 2) for index in range(32)]
WAYS = {"1": "23", "2": "01", "3": "0123", "4": "0123", "0": ""}
STEPS = {"0": (-1, -1), "1": (-1, 1), "2": (1, -1), "3": (1, 1)}


def plain_shadow(digits):
    """From the protocol's own diagram, with no code of the package's."""
    at = dict(zip(CELLS, digits, strict=True))

    def ways(cell, reach):
        def beyond(way, distance):
            return at.get((cell[0] + distance * STEPS[way][0], cell[1] + distance * STEPS[way][1]))

        foes = ("2", "4") if at[cell] in "13" else ("1", "3")
        return "".join(
            way
            for way in WAYS[at[cell]]
            if beyond(way, reach) == "0" and (reach == 1 or beyond(way, 1) in foes)
        )

    jumping = {int(at[cell]) % 2 for cell in CELLS if ways(cell, 2)}
    return "".join(f"{at[cell]} {ways(cell, 1 + (int(at[cell]) % 2 in jumping)) or -1}\n" for cell in CELLS)


def test_the_shadow_state_agrees_with_its_twin():
    rng = random.Random(1)
    for _ in range(1000):
        board = Board(random_fen(rng))
        assert shadow_state(board) == plain_shadow(format_board(board)), board


def test_squares_are_mirrored():
    assert format_board(Board()) == START
    assert format_board(Board("W:W29,K17:B4,K5")) == "10000003000000000004000000000002"
    assert parse_start("10000003000000000004000000000002") == Board("B:W29,K17:B4,K5")
    assert shadow_state(Board()).splitlines()[8:10] == ["1 3", "1 23"]


@pytest.mark.parametrize(
    ("digits", "reason"),
    [
        ("0" * 32, "empty"),
        ("1" * 13 + "0" * 18 + "2", "more than 12"),
        ("0" * 30 + "21", "red man"),
        ("21" + "0" * 30, "black man"),
        (START + "0", "32 digits"),
        (START[:-1] + "5", "32 digits"),
    ],
)
def test_a_bad_start_is_named(digits, reason):
    with pytest.raises(PositionError, match=reason):
        parse_start(digits)


def test_half_a_multiple_jump_is_illegal():
    board = Board("B:W6,15,32:B1")
    assert parse_move(board, format_board(Board("W:W32:B19"))) == "1x10x19"
    with pytest.raises(PositionError, match="must jump"):
        parse_move(board, format_board(Board("W:W15,32:B10")))


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["", "\n", "\r\n", " \r\n\r\n"])
def test_a_board_is_read_however_it_is_saved(tmp_path, encoding, end):
    (tmp_path / "board").write_bytes((START + end).encode(encoding))
    assert Watch(tmp_path / "board", parse_start).poll() == Board()


@pytest.mark.parametrize("settle", [0, 1e9])
def test_only_a_finished_and_settled_file_is_wrong(tmp_path, monkeypatch, settle):
    monkeypatch.setattr(comm, "SETTLE_SECONDS", settle)
    watching = Watch(tmp_path / "board", parse_start)
    for text in ("", START[:1], START[:31]):
        watching.path.write_text(text)
        assert (watching.poll(), watching.poll()) == (None, None)
    watching.path.write_text(START[:31] + "\n")
    assert watching.poll() is None
    with contextlib.nullcontext() if settle else pytest.raises(PositionError, match="32 digits"):
        watching.poll()
    watching.path.write_text(START)
    assert watching.poll() == Board()


@settings(max_examples=150)
@given(st.binary(max_size=80) | st.text("000000001234", min_size=32, max_size=32).map(str.encode))
def test_any_bytes_give_a_value_or_our_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any-board.txt"
    path.write_bytes(data)
    text = look(path).text
    with contextlib.suppress(PositionError):
        assert shadow_state(parse_start(text)) == plain_shadow(text.strip())
    with contextlib.suppress(PositionError):
        assert format_board(Board().play(parse_move(Board(), text))) == text.strip()
    assert not is_original_weights(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 -2.5 3e-2 .4 5 6 7 8 9 10 11 12 13", True),
        ("\ufeff" + "0.5, " * 13 + "\r\n", True),
        ("1 " * 12, False),
        ("1 " * 14, False),
        ("1 " * 12 + "x", False),
    ],
)
def test_the_originals_weights_are_recognised(tmp_path, text, expected):
    (tmp_path / "weights.txt").write_bytes(text.encode())
    assert is_original_weights(tmp_path / "weights.txt") is expected
    assert not is_original_weights(tmp_path)
