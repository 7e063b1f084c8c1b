"""No output may be one of the command's inputs, under any name."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import snowball
from morris.cli import main as morris
from snowball.app.cli.main import main
from snowball.checkers import GAME
from snowball.players import review
from tests.paths import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links")
QUICK = " --depth 1 --games 2"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "generations" / "published" / "quick", "run")
    shutil.copy("run/best/001000.npz", "me.npz")
    # A copy stands in for the package's champion, which a failure here would destroy.
    monkeypatch.setitem(GAME.players, "champion", Path(shutil.copy("me.npz", "packaged.npz")))
    os.link("me.npz", "hard.csv")
    os.symlink("me.npz", "soft.csv")
    os.symlink("run/checkpoint.npz", "soft.html")
    Path("book.pdn").write_text('[Event "?"]\n1. 11-15 (1. 9-13) 23-19 and so on *')
    Path("engine.sh").write_text("#!/bin/sh\nexec snowball engine --hub me.npz\n")
    Path("engine.sh").chmod(0o755)
    Path("board.txt").write_text("xWBBBBxWxWxxWBWWBx")
    Path("my_helper.py").write_text("first = lambda board: board.legal_moves[0]")
    Path("my_player.py").write_text("from my_helper import first")
    yield
    for module in ("my_helper", "my_player"):
        sys.modules.pop(module, None)


@pytest.mark.parametrize(
    "command",
    [
        "match me.npz random --csv me.npz",
        "match random me.npz:2 --pdn ./run/../me.npz",
        "match me.npz random --csv hard.csv",
        "match me.npz random --csv soft.csv",
        "match soft.csv random --csv me.npz",
        "match champion random --csv packaged.npz",
        "match run random --csv run/log.csv",
        "match run@50:2 random --pdn run/best/000050.npz",
        "match material random --book book.pdn --pdn book.pdn",
        "match material random --pdn book.pdn",
        "analyse board.txt --out book.pdn",
        "match material random --import my_helper --csv my_helper.py",
        "match my_player.py:first random --csv my_player.py",
        "match my_player:first random --csv my_helper.py",
        "match material random --csv board.txt --pdn ./board.txt",
        "match random hub:./engine.sh --csv engine.sh",
        "match random hub:./engine.sh --pdn me.npz",
        "tournament material random run --csv run/run.json",
        "analyse book.pdn --player me.npz --out me.npz",
        "analyse book.pdn --out packaged.npz",
        "analyse book.pdn --out book.pdn",
        "report run --out soft.html",
        "ABGame board.txt my_helper.py 1 --estimate my_helper:first",
    ],
)
def test_an_input_is_never_an_output(command, capsys):
    def contents():
        return {file: file.read_bytes() for file in [*Path().glob("*.*"), *Path("run").rglob("*.*")]}

    before = contents()
    assert (morris if command.startswith("ABGame") else main)(command.split()) == 1
    assert re.search("also uses that file|holds something other than", capsys.readouterr().err)
    assert contents() == before


def test_a_result_may_be_kept_beside_a_run_and_written_again():
    Path("run/match.csv").touch()
    for command, rows in (("match", 2), ("tournament material", 3), ("match", 2)):
        assert main(f"{command} run random --csv run/match.csv --pdn run/games.pdn{QUICK}".split()) == 0
        assert len(Path("run/match.csv").read_text().splitlines()) == 1 + rows


def test_an_analysis_replaces_an_analysis_but_not_a_contests_games(capsys):
    assert main(f"match material random --pdn games.pdn{QUICK}".split()) == 0
    for out, status in (("notes.pdn", 0), ("notes.pdn", 0), ("games.pdn", 1)):
        assert main(f"analyse book.pdn --player material:1 --out {out}".split()) == status
    assert "something other than an earlier analysis" in capsys.readouterr().err


def test_both_outputs_may_go_to_standard_output(capfd):
    assert main(f"match material random --csv /dev/stdout --pdn /dev/stdout{QUICK}".split()) == 0
    printed = capfd.readouterr().out
    assert printed.count("[Result ") == 2 and printed.index("Elo") < printed.index("[Result ")


def test_a_link_into_a_missing_folder_is_refused_before_any_game(capsys):
    os.symlink("missing/a.csv", "a.csv")
    assert main(f"match material random --csv a.csv{QUICK}".split()) == 1
    printed = capsys.readouterr()
    assert "there is no folder" in printed.err and not printed.out


def test_a_morris_program_may_write_over_its_board():
    assert morris(["ABGame", "board.txt", "board.txt", "5"]) == 0
    assert Path("board.txt").read_text() == "xWBBBBxWxWxxWBxWBW"


def test_analyse_and_a_book_say_what_was_not_played(capsys):
    assert main(["analyse", "book.pdn", "--depth", "1", "--json"]) == 0
    printed = capsys.readouterr()
    assert "a variation" in printed.err and "'and so on' is no move" in printed.err
    assert len(json.loads(printed.out)["games"][0]["warnings"]) == 2
    assert main(f"match material random --book book.pdn{QUICK}".split()) == 0
    assert "in ( ) is read as a comment (and 1 more)" in capsys.readouterr().out


def test_an_interrupted_analysis_writes_the_games_that_it_finished(tmp_path, monkeypatch):
    analyse, seen = review.analyse, []

    def until_the_third(game, *arguments, **options):
        seen.append(game)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return analyse(game, *arguments, **options)

    monkeypatch.setattr(review, "analyse", until_the_third)
    (games := tmp_path / "games.pdn").write_text("1. 11-15 22-18 *\n\n" * 4)
    assert main(["analyse", str(games), "--player=material:1", f"--out={tmp_path}/out.pdn"]) == 130
    assert [len(game.comments) for game in snowball.checkers.read_pdn(tmp_path / "out.pdn")] == [2, 2]


def test_an_analysis_writes_the_games_before_a_damaged_one():
    Path("games.pdn").write_text("1. 11-15 22-18 *\n\n" * 2 + "1. 11-15 " + "(" * 200)
    assert main(["analyse", "games.pdn", "--player=material:1", "--out=out.pdn"]) == 1
    assert len(list(snowball.checkers.read_pdn("out.pdn"))) == 2
