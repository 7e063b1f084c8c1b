"""An estimate of one's own, with the mistakes that a newcomer makes."""

from os.path import basename

import pytest

import morris
import snowball
from morris.measures import LINES, neighbours, piece_at, pieces, swap
from snowball.errors import KernelError, PositionError, SettingError
from tests.project.test_docs import ROOT, blocks

BOARD = "xWBBBBxWxWxxWBWWBx"
CORNERS = [0, 1, 15, 17]


@pytest.fixture(autouse=True)
def own_names(monkeypatch):
    monkeypatch.setattr(morris.GAME, "evaluators", dict(morris.GAME.evaluators))


def off_the_board(p):
    return piece_at(p, 18)


def divides(p):
    return 7 // (pieces(p) - 6)


def reads_letters(p):
    count = 0
    for i in range(18):
        count += p[i] == "W"
    return count


def infinite(p):
    return float("inf")


def generator(p):
    return sum(piece_at(p, i) for i in range(18))


def global_list(p):
    return piece_at(p, CORNERS[0])


def counts_letters(p):
    return p.count("W")


def no_return(p):
    if pieces(p) > 3:
        return 1


def foreign(p):
    return basename(p)


def named_point(p):
    return piece_at(p, "a0")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (off_the_board, r"IndexError: points run from 0 to 17 .*: return piece_at\(p, 18\)"),
        (divides, "ZeroDivisionError.*: return 7 //"),
        (reads_letters, r"IndexError.*not letters.*: count \+= p"),
        (infinite, "returned inf"),
        (generator, "as a loop"),
        (global_list, "use a tuple"),
        (counts_letters, "not letters.*: return p.count"),
        (no_return, "some path returns nothing"),
        (foreign, "kit.inline"),
        (named_point, r'takes a number.*: return piece_at\(p, "a0"\)'),
    ],
)
def test_a_mistake_is_explained_in_one_line(function, message):
    with pytest.raises(KernelError, match=message) as caught:
        morris.run_program("ABGame", BOARD, 0, estimate=function)
    assert "\n" not in str(caught.value)
    assert "test_estimates.py, line" in str(caught.value)


def test_a_value_past_a_win_is_refused_with_the_board_as_given():
    huge = morris.estimate(lambda p: 10001, name="huge")
    assert morris.run_program("MiniMaxGameBlack", BOARD, 0, estimate=huge).estimate == 10001
    with pytest.raises(KernelError, match=f"for {BOARD} .*returned 10001, but a win is worth 10000"):
        morris.run_program("MiniMaxGameBlack", BOARD, 0, rules="standard", estimate=huge)


def test_a_built_in_name_keeps_its_meaning():
    @morris.estimate(weights=[100])
    def improved(p, weights):
        lines = 0
        for a, b, c in LINES:
            lines += piece_at(p, a) + piece_at(p, b) + piece_at(p, c)
        return weights[0] * lines + neighbours(swap(p).own)

    # Point 0 is in one mill and point 1 in two; 1 is next to 0, 3 and 8.
    letters, expected = "WB" + "x" * 16, -100 + 0b100001001
    board = morris.Board(f"{letters} W 7 7")
    assert improved(letters) == improved(board) == improved(board.fen()) == expected
    assert morris.run_program("ABOpening", board, 0, estimate=improved).estimate == expected
    assert snowball.load_player(improved).evaluate(board) == expected
    assert snowball.load_player(improved).name == "my-improved"
    assert snowball.load_player("improved", game="morris").evaluate(board) == 0
    with pytest.raises(PositionError, match="morris Board"):
        improved(3)


def test_an_estimate_is_a_function():
    with pytest.raises(SettingError, match=r"@morris\.estimate"):
        morris.run_program("ABOpening", BOARD, 1, estimate="improved")


def test_the_manuals_example_prints_nothing_when_imported(capsys):
    names = {"__name__": "mine"}
    exec(blocks(ROOT / "docs/morris-programs.md", "python")[0], names)
    assert names["cautious"](morris.Board()) == 0
    assert capsys.readouterr().out == ""
