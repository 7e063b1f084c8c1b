import json
import subprocess
import sys

import pytest

from snowball.app.cli.main import main
from snowball.app.cli.recipe_options import parse_value

# Changes whenever the search does. If that was meant, pin the new count.
BENCH_SIGNATURE = 6489003


def printed(capsys, *arguments):
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().out


def test_perft_ends_with_the_count(capsys):
    lines = printed(capsys, "perft", 5, "--divide", "--fen", "B:B1,2:W31,32").splitlines()
    assert lines[-1] == "624"
    assert sum(int(line.split()[1]) for line in lines[:-1]) == 624
    assert json.loads(printed(capsys, "perft", 3, "--json"))["count"] == 302


def test_match_reports_for_a(capsys):
    result = json.loads(printed(capsys, "match", "material", "random", "--depth", 2, "--games", 20, "--json"))
    assert result["wins"] + result["draws"] + result["losses"] == 20
    assert result["score"] > 0.8


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (".5", 0.5),
        ("True", True),
        ("−2", -2),
        ("007", 7),
        ("32, 8", [32, 8]),
        ("“dense”", "dense"),
        ("é 1", "é 1"),
    ],
)
def test_set_takes_values_as_people_type_them(text, value):
    assert repr(parse_value(text)) == repr(value)


def test_bench_is_pinned(capsys):
    assert json.loads(printed(capsys, "bench", "--json", "--threads", 2))["signature"] == BENCH_SIGNATURE


def test_evolve_reports_and_its_next_command_names_the_run(capsys, tmp_path):
    small = ["--set", "strategy.pairs=2", "--set", "measure.depth=1", "--generations", 2]
    text = printed(capsys, "evolve", "--out", tmp_path / "a run", *small)
    assert "95% interval" in text
    assert f"Next: snowball match '{tmp_path / 'a run'}' material" in text
    summary = json.loads(
        printed(capsys, "evolve", "--resume", tmp_path / "a run", "--generations", 3, "--json")
    )
    assert (summary["generations"], summary["training_games"], summary["games"]) == (3, 12, 432)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("perft 99", "from 0 to 16"),
        ("perft 1 --fen B:W33:B1", "square 33"),
        ("match material random --depth 0", "depth must be"),
        ("match material random --games 7", "must be even"),
        ("match material random --threads 0", "threads must be"),
        ("evolve quik", "did you mean 'quick'"),
        ("evolve missing.toml", "no such file"),
        ("evolve --seed -1", "seed must be"),
        ("evolve --set strategy.sgima=1", "did you mean 'sigma'"),
        pytest.param(f"evolve --set seed=0x{'f' * 5000}", "too large to show", id="huge"),
        ("match ~\0 random", "cannot be a path"),
        ("evolve --from nobody", "unknown checkers player"),
        ("evolve --resume nowhere", "no such folder"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(capsys, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
    assert message in err


def test_importing_and_help_load_nothing_heavy():
    script = (
        "import contextlib, sys, snowball, snowball.app.cli.main\n"
        "with contextlib.suppress(SystemExit): snowball.app.cli.main.main(['evolve', '--help'])\n"
        "print(sorted({'numba', 'deap', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"
