"""The published formula, as a run, a player file and source."""

import runpy

import pytest

import morris
import snowball
from morris.cli import main
from morris.formulas import below_a_win
from morris.names import PROGRAMS, RULES
from snowball.engine.evaluators.graph import Graph, Node, formula
from snowball.errors import SettingError
from tests.core import random_boards
from tests.paths import ROOT

RUN, BOARD = ROOT / "generations/published/morris-formula", "xWBBBBxWxWxxWBWWBx"


def test_the_printed_source_has_the_runs_values(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(morris.GAME, "evaluators", dict(morris.GAME.evaluators))
    assert main(["formula", str(RUN)]) == 0
    (tmp_path / "mine.py").write_text(capsys.readouterr().out)
    evolved, player = runpy.run_path(tmp_path / "mine.py")["evolved"], snowball.load_player(RUN)
    for board in random_boards(morris.GAME, 30, 1):
        assert evolved(board) == player.evaluate(board)
    for program in PROGRAMS:
        for rules in RULES:
            first, second = (
                morris.run_program(program, BOARD, 3, rules=rules, estimate=each)
                for each in (evolved, player)
            )
            assert first == second != morris.run_program(program, BOARD, 3, rules=rules)


def test_the_programs_take_a_run_or_its_file_and_never_write_over_it(tmp_path, capsys):
    board, file = tmp_path / "board.txt", tmp_path / "player.npz"
    board.write_text(BOARD)
    snowball.load_player(RUN).save(file)
    for estimate in (RUN, file):
        assert main(["ABGame", str(board), str(tmp_path / "out"), "2", "--estimate", str(estimate)]) == 0
        assert capsys.readouterr().out == f"{morris.run_program('ABGame', BOARD, 2, estimate=RUN)}\n"
    assert main(["ABGame", str(board), str(file), "2", "--estimate", str(file)]) != 0
    assert "holds something other than a position" in capsys.readouterr().err


def test_other_networks_are_refused():
    champion = snowball.load_player("champion", game="morris")
    with pytest.raises(SettingError, match="give a formula"):
        morris.run_program("ABGame", BOARD, 1, estimate=champion)
    with pytest.raises(SettingError, match="only a graph has a formula"):
        morris.formula_source(champion)


def test_the_manual_prints_it_and_it_beats_improved():
    player = snowball.load_player(RUN)
    assert formula(player.evaluator, player.weights) in (ROOT / "docs/morris.md").read_text(encoding="utf-8")
    assert snowball.match(player, "improved", depth=4, games=432).interval[0] > 0.5


@pytest.mark.parametrize("operation", ["sum", "product", "min", "max"])
def test_a_large_formula_is_scaled_below_a_win_and_keeps_its_moves(operation, tmp_path, monkeypatch):
    monkeypatch.setattr(morris.GAME, "evaluators", dict(morris.GAME.evaluators))
    evaluator = Graph(morris.GAME, "measures")
    pieces, mobility = map(evaluator.names.index, ("pieces", "mobility"))
    player = snowball.Player(
        evaluator, evaluator.encode([Node(operation, 7, [(pieces, 6561), (mobility, 7000)])])
    )
    (tmp_path / "mine.py").write_text(morris.formula_source(player))
    evolved, scaled = runpy.run_path(tmp_path / "mine.py")["evolved"], below_a_win(player)
    boards = random_boards(morris.GAME, 30, 1)
    assert abs(player.evaluate(boards)).max() > 10_000 >= abs(scaled.evaluate(boards)).max()
    assert len(set(player.evaluate(boards) / scaled.evaluate(boards))) == 1
    first, second = (
        morris.run_program("ABGame", BOARD, 2, rules="standard", estimate=each) for each in (player, evolved)
    )
    assert first.board == second.board and first.estimate == pytest.approx(second.estimate)
