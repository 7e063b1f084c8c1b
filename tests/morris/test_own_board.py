"""A student's own board, from the manual's file: its mistakes, and all that can be done on it."""

import copy
import pickle
import shutil
import subprocess
import sys
import tomllib

import cloudpickle
import numpy as np
import pytest

import morris
import snowball
from morris import measures
from morris.cli import main
from morris.measures import LINES, POINTS, piece_at
from morris.measures import LINES as MILLS
from morris.tablebase import Tables, bytes_needed, entries_of, tables_folder
from snowball.app.cli.main import main as snowball_main
from snowball.errors import FileError, PositionError, SettingError
from snowball.kit import Position
from tests.paths import DATA, ROOT
from tests.project.test_docs import blocks
from tests.small import assert_same_run

(TEXT,) = blocks(ROOT / "docs/morris.md", "toml")
TABLE = tomllib.loads(TEXT)
NAME = "morris-16-741bd2a5"
SQUARE = {"pieces": 3, "points": "a2 b2 c2 a1 b1 c1 a0 b0 c0", "mills": "0-1-2 3-4-5 6-7-8 0-3-6 1-4-7 2-5-8"}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MORRIS_TABLES", str(tmp_path / "tables"))
    (tmp_path / "six.toml").write_text(TEXT, encoding="utf-8")
    return "six.toml"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"mill": []}, "did you mean 'mills'"),
        ({"mills": []}, "it gives no mills"),
        ({"pieces": 2}, "pieces must be"),
        ({"pieces": 5}, "5 pieces a side do not fit on 9 points"),
        ({"points": "a2 b2 c2 a1 b1 c1 a0 b0 a2"}, "a2 comes twice"),
        ({"points": "a2 b2 c2 a1 b1 c1 a0 b0 corner"}, "'corner' cannot name a point"),
        ({"points": " ".join(f"{file}{rank}" for file in "abcd" for rank in range(8))}, "the limit is 30"),
        ({"mills": ["0-1-9"]}, "9"),
        ({"mills": ["a2-b2-d2"]}, "d2"),
        ({"mills": ["a2-b2"]}, "a mill has 3 points"),
        ({"mills": ["a2-b2-b1"]}, "is not straight"),
        ({"mills": ["a2-b2-c2", "c2-b2-a2"]}, "comes twice"),
        ({"mills": ["a2-b2-c2"]}, "a1 is in no mill and on no line"),
        ({"mills": "0-1-2 3-4-5 6-7-8"}, "no way leads from a2 to a1"),
        ({"lines": ["a2-c0"]}, "passes over b1"),
        ({"removes_from_mills": "yes"}, "true or false"),
    ],
)
def test_a_wrong_board_gets_its_mistake(change, reason):
    with pytest.raises(SettingError, match=reason):
        morris.game_on(SQUARE | change)


def test_names_numbers_and_lists_give_one_game():
    mills = ["A1 B1 C1", [0, 1, 2], ["c0", "b0", "a0"], "a2-a1-a0", "1-4-7", "2, 5, 8"]
    assert morris.game_on(SQUARE | {"mills": mills, "points": SQUARE["points"].split()}) is morris.game_on(
        SQUARE
    )
    assert morris.game_on(ROOT / "morris/boards/nine.toml") is morris.game_on("nine")


@pytest.mark.parametrize(
    ("letters", "flags", "reason"),
    [
        (21, [], "21 letters fit --board 21 or --board 21-diagonals"),
        (22, [], "for a board of your own, give --board FILE"),
        (18, ["--board", "23"], "18 letters fit --board 18"),
        (21, ["--board", "22"], "unknown Morris board '22'"),
        (21, ["--board", "21", "--rules", "published"], "for the 18-point board alone"),
        (18, ["--board", "in.txt"], "in.txt is not valid TOML"),
    ],
)
def test_a_program_says_why_the_board_does_not_fit(file, tmp_path, capsys, letters, flags, reason):
    (tmp_path / "in.txt").write_text("x" * letters)
    assert main(["ABOpening", "in.txt", "out.txt", "1", *flags]) == 1
    assert reason in capsys.readouterr().err and not (tmp_path / "out.txt").exists()


def test_a_program_takes_the_file_and_never_writes_over_it(file, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("WWxBxxxxxxxxxxxB")
    assert main(["ABOpening", "in.txt", "out.txt", "1", "--board", file, "--show", "--trace"]) == 0
    assert (tmp_path / "out.txt").read_text() == "WWWxxxxxxxxxxxxB"
    assert main(["ABOpening", "in.txt", file, "1", "--board", file]) == 1
    assert (tmp_path / file).read_text() == TEXT


def last_point(position):
    return piece_at(position, measures.POINTS[-1])


@morris.estimate
def on_any_board(position):
    own = 0
    for point in POINTS:
        own += piece_at(position, point) == 1
    return 100 * len(LINES) + 10 * last_point(position) + own


def test_one_estimate_serves_every_board_in_one_process():
    for name, size, mills in ("nine", 24, 16), ("18", 18, 12), ("23", 23, 18):
        game, letters = morris.game_on(name), "BBBWW".ljust(size - 1, "x") + "W"
        expected, board = 100 * mills + 13, game.board(f"{letters} W 0 0")
        assert morris.run_program("ABGame", letters, 0, estimate=on_any_board, game=name).estimate == expected
        assert (
            snowball.load_player(on_any_board, game=game).evaluate(board) == on_any_board(board) == expected
        )
    with pytest.raises(PositionError):
        snowball.load_player("basic", game="morris").evaluate(board)


FIRST_18, OWN_LINES = tuple(range(18)), tuple(line for line in LINES)
TOP_MILLS, TOP_SIZE = np.array(LINES), len(POINTS)


def test_only_the_measures_own_constants_follow_the_board():
    def counts(position):
        return len(FIRST_18), len(OWN_LINES), len(POINTS), len(MILLS), len(morris.measures.LINES)

    nine = morris.game_on("nine")
    # A cluster's worker gets the function as a pickle.
    for function in counts, pickle.loads(cloudpickle.dumps(counts)):
        assert nine.adapt(function)(None) == (18, 12, 24, 16, 16)


@pytest.mark.parametrize(
    "estimate",
    [
        lambda position: piece_at(position, TOP_MILLS[0, 0]),
        lambda position: sum(piece_at(position, point) for point in range(TOP_SIZE)),
        lambda position: FIRST_18[position.extra],
        lambda position: sum(piece_at(position, line[0]) for line in OWN_LINES),
        lambda position: sum(piece_at(position, point) for point in range(18)),
    ],
)
def test_what_was_made_for_18_points_is_refused_on_another_board(estimate):
    with pytest.raises(SettingError, match="made for the 18-point board, and this is morris-nine"):
        morris.game_on("nine").adapt(estimate)


def test_a_weight_of_18_is_no_count_of_points():
    nine = morris.game_on("nine")
    estimate = nine.adapt(lambda position: sum(18 * (at + 1) for at in range(2)))
    assert estimate(nine.board().position) == 54


def test_a_measure_counts_on_the_board_of_its_position():
    nine = morris.game_on("nine")
    position = nine.board("BB" + "x" * 18 + "BWWW W 6 6").position
    for same in position, copy.deepcopy(position), measures.swap(measures.swap(position)):
        assert (measures.closed_mills(same), measures.mobility(same), piece_at(same, point=23)) == (1, 3, 1)
    # These pieces would fit on 18 points, where they make no mill.
    assert measures.foe_closed_mills(nine.board("WWxBB" + "x" * 19 + " W 7 7").play("g7xd6").position) == 1
    with pytest.raises(PositionError, match="not of 18 points"):
        measures.closed_mills(Position(*position))


USES_EACH_FACTORY = """
import morris, snowball
for game in morris.GAME, morris.game_on("nine"):
    snowball.load_player("improved", game=game).evaluate(game.board().play("d6"))
    morris.run_program("ABOpening", game.board(), 1)
morris.solve(game=SMALL)
morris.probe(morris.game_on(SMALL).board())
"""


def test_a_second_process_finds_each_boards_kernels_in_the_cache(file, tmp_path):
    small = SQUARE | {"pieces": 4}
    exec(USES_EACH_FACTORY, {"SMALL": small})
    shutil.rmtree(tmp_path / "tables")
    command = [sys.executable, "-c", f"SMALL = {small}{USES_EACH_FACTORY}"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""


def test_a_board_is_drawn_with_its_numbers(file, capsys):
    assert main(["board", file]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "4 13------14------15"
    assert lines[-2:] == [f"{NAME}: 16 points, 8 mills, 6 pieces a side", "symmetries: 16"]
    assert NAME in (ROOT / "docs/morris.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--game", "nine"], "did you mean 'morris-nine'"),
        (["--game", NAME], "give its TOML file"),
        (["--game", "six.toml"], "has no champion"),
    ],
)
def test_a_wrong_name_leads_to_the_right_one(file, capsys, flags, reason):
    assert snowball_main(["match", "champion", "basic", *flags]) == 1
    assert reason in capsys.readouterr().err


def test_a_saved_player_carries_its_board(file, tmp_path):
    recipe = snowball.Recipe(base="morris", game=file, strategy={"pairs": 2}, measure={"games": 2})
    run = snowball.evolve(recipe, out="run", generations=1)
    run.best().save("mine.npz")
    (tmp_path / file).unlink()
    script = "import snowball; print(*{snowball.load_player(each).game.name for each in ('mine.npz', 'run')})"
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.strip() == morris.game_on(TABLE).name
    assert snowball.evolve(resume="run", generations=2).best().game is morris.game_on(TABLE)
    with pytest.raises(SettingError, match=r"plays morris-16-\w+, not morris-nine"):
        snowball.match("mine.npz", "basic", game="morris-nine")


def test_other_processes_get_the_board_as_data():
    game = morris.game_on(TABLE)
    assert b"a0-c0-e0" in pickle.dumps(game) and pickle.loads(pickle.dumps(game)) is game


@pytest.mark.parametrize("kind", ["n-tuple", "nnue", {"kind": "graph", "inputs": "measures"}], ids=str)
def test_any_evaluator_evolves_on_nine(tmp_path, kind):
    strategy = (
        {"kind": "gp", "population": 4, "survivors": 2}
        if isinstance(kind, dict)
        else {"kind": "mirrored", "pairs": 2}
    )
    small = {"search": {"depth": 1}, "measure": {"games": 2, "depth": 1}, "generations": 1}
    recipe = snowball.Recipe(game="morris-nine", evaluator=kind, strategy=strategy, **small)
    assert snowball.evolve(recipe, out=tmp_path).best().game.name == "morris-nine"


def test_a_tournaments_games_are_read_back(file, capsys):
    flags = ["--game", "morris-nine", "--depth", "1", "--games", "4", "--pdn", "games.pdn"]
    assert snowball_main(["tournament", "basic", "improved", "random", *flags]) == 0
    games = list(morris.read_games("games.pdn"))
    assert len(games) == 12 and not any(game.errors for game in games)
    assert all(game.end.outcome or game.result == "1/2-1/2" for game in games)
    assert {game.start.game.name for game in games} == {"morris-nine"}
    assert snowball_main(["analyse", "games.pdn", "--depth", "1", "--number", "2", "--out", "two.pdn"]) == 0
    assert next(morris.read_games("two.pdn")).moves == games[1].moves
    with pytest.raises(FileError, match="is of 'morris-nine', not morris-23"):
        list(morris.read_games("games.pdn", "23"))


def test_the_solver_refuses_a_large_board_with_its_size(file, capsys):
    assert main(["solve", "--board", "nine"]) == 1
    assert "9 pieces a side on 24 points need" in capsys.readouterr().err
    assert not tables_folder().exists()
    assert main(["probe", "x" * 21, "--board", "21", "--in-hand", "3,3"]) == 1
    assert "run `morris solve --board 21 --pieces 3`" in capsys.readouterr().err


@pytest.mark.parametrize("removes_from_mills", [False, True])
def test_a_small_board_is_solved(file, removes_from_mills):
    game = morris.game_on(SQUARE | {"pieces": 4, "removes_from_mills": removes_from_mills})
    morris.solve(game=game)
    stored = sum(np.load(path)["entries"].size for path in tables_folder(game.board.geometry).glob("*.npz"))
    assert stored == bytes_needed(game.board.geometry, 4)
    # Minimax by the plain rules, repeated until nothing changes.
    after, todo = {}, [game.board()]
    while todo:
        if (fen := todo.pop().fen()) not in after:
            board = game.board(fen)
            children = [] if board.outcome else [board.play(move) for move in board.legal_moves]
            after[fen] = board, [child.fen() for child in children]
            todo += children
    won = {fen: b.outcome.winner == game.sides[b.turn] for fen, (b, _) in after.items() if b.outcome}
    while found := {
        fen: not all(won.get(child, True) for child in children)
        for fen, (_, children) in after.items()
        if fen not in won
        and (all(child in won for child in children) or not all(won.get(c, True) for c in children))
    }:
        won |= found
    positions = np.array([board.position for board, _ in after.values()])
    values = np.sign(entries_of(Tables(board=game.board.geometry), positions))
    assert values.tolist() == [2 * won[fen] - 1 if fen in won else 0 for fen in after]
    assert {-1, 1} <= set(values)


def test_a_stored_run_of_version_3_opens_whole_and_resumes(tmp_path):
    run = snowball.load_run(shutil.copytree(DATA / "formats-3", tmp_path / "run"))
    assert (run.about["version"], run.best().game.name) == (3, NAME)
    assert run.best().game is morris.game_on(TABLE)
    np.testing.assert_array_equal(run.population().best, run.best().weights)
    assert_same_run(
        snowball.evolve(resume=run, generations=2),
        snowball.evolve(snowball.Recipe(**run.recipe), out=tmp_path / "unbroken", generations=2),
    )
