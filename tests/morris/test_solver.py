import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import morris
import snowball
from morris import solver
from morris.boards import DEFAULT
from morris.cli import main
from morris.indexing import Shape
from morris.solver.grading import Exam
from morris.tablebase import Tables, entries_of, moves_of, stages, tables_folder
from snowball.engine.arena.batches import play_games, schedule
from snowball.errors import FileError, KernelError, SettingError
from snowball.players.player import group_of
from snowball.players.specs import load_contestant
from snowball.support.files.outputs import sole_writer
from tests.morris.test_cli import run_experiment
from tests.twins import morris_solver as twin

EMPTY = "x" * 18
FULL = tables_folder()
NEEDS_FULL = pytest.mark.skipif(not (FULL / "0-0-16.npz").exists(), reason="needs `morris solve`")


@pytest.fixture(scope="module")
def four_pieces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MORRIS_TABLES", str(folder))
        morris.solve(4, threads=2)
    return folder


@pytest.fixture
def small(four_pieces, tmp_path, monkeypatch):
    """A copy of the four-piece game's tables, in use."""
    monkeypatch.setenv("MORRIS_TABLES", str(shutil.copytree(four_pieces, tmp_path / "tables")))
    return tmp_path / "tables"


@pytest.fixture(params=[4, pytest.param(8, marks=NEEDS_FULL)])
def pieces(request):
    if request.param == 4:
        request.getfixturevalue("small")
    return request.param


def shapes(pieces):
    return [shape for stage in stages(pieces) for shape in stage]


def contents(pieces):
    return {shape: entries.tobytes() for shape, entries in Tables().load_game(pieces).held.items()}


@pytest.mark.release
def test_the_four_piece_game_equals_the_plain_solvers(small):
    tables, distances = Tables(), set()
    for shape in shapes(4):
        own, foe = (np.array([sum(1 << p for p in each) for each in twin.sets(size)]) for size in shape[:2])
        rows, columns = np.nonzero(own[:, None] & foe == 0)
        entries = entries_of(tables, np.column_stack([own[rows], foe[columns], 0 * rows + shape.hands]))
        np.testing.assert_array_equal(np.sign(entries) * 101 - entries, twin.table(*shape)[rows, columns])
        distances |= set(np.unique(entries))
    assert {-13, 0, 2, 12} <= distances


def random_positions(pieces, count):
    """From every table, with more from the larger ones."""
    rng, known = np.random.default_rng(pieces), shapes(pieces)
    odds = np.array([shape.size(DEFAULT) ** 0.5 * (1 if shape.to_place else 5) for shape in known])
    own, foe, hands = rng.choice([(*s[:2], s.hands) for s in known], count, p=odds / odds.sum()).T
    order, bits = rng.random((count, 18)).argsort(axis=1), 1 << np.arange(18)
    mine, taken = (order < own[:, None]) @ bits, (order < (own + foe)[:, None]) @ bits
    return np.column_stack([mine, taken ^ mine, hands])


def test_a_million_values_agree_with_their_successors(pieces):
    tables = Tables()
    for positions in np.split(random_positions(pieces, 1_000_000), 10):
        moves, best = moves_of(morris.GAME, tables, positions), np.full(len(positions), -255)
        np.maximum.at(best, moves.parents, np.sign(moves.entries) * 256 - moves.entries)
        np.testing.assert_array_equal(entries_of(tables, positions), np.sign(best) * 256 - best)


@pytest.mark.parametrize("opponent", ["perfect", "random", "improved:3"])
def test_perfect_gets_at_least_the_value_of_every_position(pieces, opponent):
    positions = random_positions(pieces, 4000)
    values = np.sign(entries_of(Tables(), positions))
    groups = [group_of(snowball.load_player(name, game="morris")) for name in ("perfect", opponent)]
    results = play_games(groups, schedule(0, 1, positions, range(4000)), max_plies=2000).games["result"]
    assert np.bincount(values + 1).min() > 100
    assert (results == values).all() if opponent == "perfect" else (results >= values).all()


@NEEDS_FULL
def test_the_game_and_every_first_move_are_drawn():
    found = morris.probe(morris.Board())
    assert [found.value, *(move["value"] for move in found.moves)] == ["draw"] * 19


def test_a_killed_solve_goes_on_with_any_threads(small, tmp_path, monkeypatch):
    expected = contents(4)
    monkeypatch.setenv("MORRIS_TABLES", str(tmp_path / "again"))
    with subprocess.Popen([sys.executable, "-m", "morris", "solve", "--threads", "3"]) as process:
        while not (first := tmp_path / "again" / "3-4-0.npz").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    made = (first.parent / "3-3-0.npz").stat().st_mtime_ns
    morris.solve(4, threads=1)
    assert (contents(4), (first.parent / "3-3-0.npz").stat().st_mtime_ns) == (expected, made)


def test_sound_tables_are_left_alone_and_a_damaged_one_is_made_again(small, monkeypatch):
    expected, file, done = contents(4), small / "4-4-0.npz", []
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    shutil.copy(small / "0-0-1.npz", small / "0-0-2.npz")
    with pytest.raises(FileError, match=r"damaged.*`morris solve` makes it again"):
        morris.probe("WWxWxxWBBxBBxxxxxx W 0 0")
    solve_stage = solver._solve_stage
    monkeypatch.setattr(solver, "_solve_stage", lambda *given: (done.append(given[1]), solve_stage(*given)))
    morris.solve(4)
    morris.solve(4)
    assert (done, contents(4)) == ([[Shape(4, 4, 0)], [Shape(0, 0, 2)]], expected)


def test_no_room_and_a_second_solver_are_refused_first(small, monkeypatch):
    with sole_writer(small), pytest.raises(FileError, match="another process"):
        morris.solve(5)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    with pytest.raises(FileError, match=r"need 3\d\d\.\d MB .* 100\.0 MB is free"):
        morris.solve()
    assert len(list(small.glob("*.npz"))) == len(shapes(4))


def test_a_stored_table_still_means_the_same(small, request):
    stored = Tables(request.config.rootpath / "tests/data/morris-table-1").read(Shape(2, 1, 2))
    np.testing.assert_array_equal(stored, Tables().read(Shape(2, 1, 2)))
    assert len(np.unique(stored)) > 1


def test_missing_tables_say_how_to_make_them(small, tmp_path, monkeypatch, capsys):
    with pytest.raises(KernelError, match=r"smaller game.*morris solve"):
        snowball.match("perfect", "random", game="morris", games=2)
    monkeypatch.setenv("MORRIS_TABLES", str(tmp_path / "none"))
    with pytest.raises(FileError, match=r"morris solve.*minute"):
        snowball.load_player("perfect", game="morris")
    for command in (["probe", EMPTY, "--in-hand", "8,8"], ["grade", "basic"]):
        assert main(command) == 1
        assert "morris solve" in capsys.readouterr().err


def test_probe_names_the_winning_move(small, tmp_path, capsys):
    (tmp_path / "board.txt").write_text("bxb xxx wwx xxx xxw xbx\r\n")
    assert main(["probe", str(tmp_path / "board.txt"), "--turn", "b", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["position"], found["value"], found["distance"]) == ("BxBxxxWWxxxxxxWxBx B 0 0", "win", 1)
    assert found["moves"][0] == {"move": "d6-c2xe3", "value": "win", "distance": 1}
    assert found["moves"][-1]["value"] == "loss"
    assert len(found["moves"]) == len(morris.Board(found["position"]).legal_moves)


@pytest.mark.parametrize(
    ("board", "value"), [("WWxxxxBBBxxxxxxxxx", "loss"), ("BBxxxxWWWxxxxxxxxx", "win"), (EMPTY, "loss")]
)
def test_a_finished_game_has_a_value_and_no_moves(small, board, value):
    found = morris.probe(f"{board} W 0 0")
    assert (found.value, found.distance, found.moves) == (value, 0, [])
    assert str(found) == f"White to move: {value}, as the game is over (no piece is in hand)"


def test_probe_takes_the_letters_alone_as_the_command_does(small):
    board = "WWxWxxWBBxBBxxxxxx"
    assert morris.probe(board).to_dict() == morris.probe(f"{board} W 0 0").to_dict()


def test_the_probe_command_takes_a_whole_position_too(small, capsys):
    assert main(["probe", EMPTY, "--turn", "B", "--in-hand", "3,4"]) == 0
    expected = capsys.readouterr().out
    assert main(["probe", f"{EMPTY} B 3 4"]) == 0
    assert capsys.readouterr().out == expected
    assert main(["probe", f"{EMPTY} B 3 4", "--turn", "W"]) == 1
    assert "leave out --turn" in capsys.readouterr().err


def test_the_public_names_are_listed():
    assert dir(morris) == sorted(morris.__all__)


def test_grades_of_a_smaller_game_say_so(pieces):
    grades = morris.grade("random", positions=2)
    assert grades.to_dict()["pieces_a_side"] == pieces
    assert ("4 pieces a side" in str(grades)) == ("4 pieces a side" in grades._repr_html_()) == (pieces == 4)


def test_depths_may_be_an_array(small):
    assert set(morris.grade("basic", np.arange(1, 3), positions=2).table["player"]) == {"basic:1", "basic:2"}


@pytest.mark.parametrize(
    ("player", "depths", "reason"),
    [
        ("basic", 4, "a list of depths"),
        ("basic", "2,4", "a list of depths"),
        ("basic", [], "is empty"),
        ("basic:1", [2, 4], "a limit of its own"),
    ],
)
def test_depths_that_would_be_ignored_are_refused(small, player, depths, reason):
    with pytest.raises(SettingError, match=reason):
        morris.grade(player, depths)


def test_an_exam_with_no_decisive_position_is_refused(small, monkeypatch):
    monkeypatch.setattr("morris.solver.grading._PLIES", 1)
    with pytest.raises(SettingError, match="no decisive position"):
        morris.grade("basic", positions=1)


def test_marks_agree_with_probing_each_move(small):
    exam = Exam.draw(20, seed=1)
    first = load_contestant(lambda board: board.legal_moves[0], "morris")
    for position, turn, mark in zip(exam.positions, exam.turns, exam.marks(first), strict=True):
        found = morris.probe(morris.Board.from_position(position, int(turn)))
        values = {move["move"]: move["value"] for move in found.moves}
        assert len(set(values.values())) > 1
        assert mark == (values[found.board.legal_moves[0]] == found.value)


def test_grades_rise_from_random_to_perfect(small):
    def overall(*given):
        return [row["share"] for row in morris.grade(*given, positions=200) if row["phase"] == "all"]

    shares = [*overall("random"), *overall("basic", [2, 4]), *overall("perfect", [2, 4])]
    assert shares == sorted(set(shares))
    assert (len(shares), shares[-1]) == (4, 1)


def test_the_mill_ratio_study_runs(small, tmp_path, monkeypatch):
    monkeypatch.setattr(morris.GAME, "evaluators", dict(morris.GAME.evaluators))
    run_experiment(monkeypatch, "mill_ratio", "--quick", "--only", "grading", "--out", tmp_path)
    rows = list(csv.DictReader((tmp_path / "grading.csv").read_text().splitlines()))
    basic, improved = (next(r for r in rows if r["ratio"] == ratio) for ratio in ("inf", "2"))
    for name, row in (("basic", basic), ("improved", improved)):
        assert float(row["score"]) == pytest.approx(
            morris.grade(name, [1], positions=20).table["share"][0], abs=1e-3
        )
