import runpy
import subprocess
import sys

import pytest

from morris.cli import main
from morris.names import PROGRAMS
from snowball import __version__
from tests.paths import ROOT
from tests.twins import morris as twin

EXPERIMENTS = ROOT / "experiments" / "morris"
BOARD = "xWBBBBxWxWxxWBWWBx"
LINES = "Board Position: {}\nPositions evaluated by static estimation: {}\nMINIMAX estimate: {}\n"
PRINTED = LINES.format("xWBBBBxWxWxxWBxWBW", 2397, 994)


def run(tmp_path, data, *arguments):
    (tmp_path / "in.txt").write_bytes(data)
    (tmp_path / "out.txt").write_text("untouched")
    status = main(["ABGame", str(tmp_path / "in.txt"), str(tmp_path / "out.txt"), *(arguments or ["5"])])
    return status, (tmp_path / "out.txt").read_text()


@pytest.mark.parametrize(
    "data",
    [
        BOARD.encode(),
        f"{BOARD}\r\n".encode("utf-8-sig"),
        f"{BOARD}\r\n".encode("utf-16"),
        f"\n\n  {' '.join(BOARD.swapcase())}\t\n\n".encode(),
    ],
)
def test_a_board_reads_the_same_however_it_was_saved(tmp_path, capsys, data):
    assert run(tmp_path, data) == (0, "xWBBBBxWxWxxWBxWBW")
    assert capsys.readouterr().out == PRINTED


def test_show_and_trace_stay_off_standard_output(tmp_path, capsys):
    run(tmp_path, BOARD.encode(), "5", "--show", "--trace")
    out, err = capsys.readouterr()
    assert out == PRINTED
    assert [line.split()[0] for line in err.splitlines() if line.endswith("best")] == ["f5-g6"]
    assert "6 W-----------B-----------.       6 W-----------B-----------W" in err


@pytest.mark.parametrize(
    ("text", "depth", "message"),
    [
        (BOARD[:17], "2", "this has 17"),
        (BOARD + "\n W", "2", "line 2, column 2"),
        ("xW0" + BOARD[3:], "2", "'0' at line 1, column 3"),
        ("", "2", "this has 0"),
        (BOARD.encode("utf-16-le").decode(), "2", "UTF-16 with no byte order mark"),
        (BOARD, "25", "from 0 to 24"),
        ("WB" * 9, "2", "White has no legal move"),
    ],
)
def test_bad_input_leaves_the_output_alone(tmp_path, capsys, text, depth, message):
    assert run(tmp_path, text.encode(), depth) == (1, "untouched")
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


@pytest.mark.parametrize(
    ("argument", "said"),
    [("--version", __version__), ("abgame", "mean 'ABGame'?"), ("MinMaxGame", "mean 'MiniMaxGame'?")],
)
def test_the_first_argument(capsys, argument, said):
    with pytest.raises(SystemExit):
        main([argument])
    assert said in "".join(capsys.readouterr())


def run_experiment(monkeypatch, name, *arguments):
    """As `python NAME.py` would, but in this process."""
    path = str(EXPERIMENTS / f"{name}.py")
    monkeypatch.setattr(sys, "argv", [path, *map(str, arguments)])
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as end:
        assert not end.code


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_script_is_its_program(tmp_path, monkeypatch, capsys, program):
    (tmp_path / "in").write_text(BOARD)
    run_experiment(monkeypatch, program, tmp_path / "in", tmp_path / "out", 3)
    assert capsys.readouterr().out == LINES.format(*twin.program(program, BOARD, 3, True))


def test_a_script_imports_an_estimate_from_the_current_folder(tmp_path):
    (tmp_path / "in").write_text("x" * 18)
    source = "import morris\n@morris.estimate\ndef top(position):\n    return position.own / 8\n"
    (tmp_path / "mine.py").write_text(source)
    command = [sys.executable, EXPERIMENTS / "ABOpening.py", "in", "out", "1", "--estimate", "mine:top"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert printed == LINES.format("x" * 17 + "W", 18, 2**14)


def test_the_experiments_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_experiment(monkeypatch, "reproduce")
    assert capsys.readouterr().out.endswith("12 of 12 agree.\n")
    small = "--max-depth", 2, "--games", 20, "--boards", "18", "nine"
    run_experiment(monkeypatch, "compare_heuristics", *small)
    assert len((tmp_path / "heuristics.csv").read_text().splitlines()) == 1 + 2 * 2 * 3
    assert (tmp_path / "heuristics.png").stat().st_size > 10_000


@pytest.mark.parametrize("flags", [[], ["--board", "18"]])
def test_the_default_board_has_the_published_rules_named_or_not(tmp_path, capsys, flags):
    board = "BxxBWBBWxBWWxxxxxW"
    published, standard = (LINES.format(*twin.program("ABGame", board, 1, each)) for each in (True, False))
    run(tmp_path, board.encode(), "1", *flags)
    assert capsys.readouterr().out == published != standard
    run(tmp_path, board.encode(), "1", *flags, "--rules", "standard")
    assert capsys.readouterr().out == standard


def test_what_a_program_prints_is_read_as_its_board(tmp_path):
    printed = LINES.format(BOARD, 14, -1)
    assert run(tmp_path, printed.encode()) == (0, "xWBBBBxWxWxxWBxWBW")
    assert run(tmp_path, printed.encode() * 2) == (1, "untouched")
