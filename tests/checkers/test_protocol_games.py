import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.checkers import Board, FilePlayer
from snowball.checkers.protocol.comm import format_board, parse_move, shadow_state
from snowball.errors import FileError, Forfeit, SettingError
from snowball.players.player import EnginePlayer
from tests.small import command
from tests.twins import checkers as twin

START = format_board(Board())
# Red wins by its only move.
WON = Board("B:W6:B1")


def until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def holds(path, text):
    return lambda: path.exists() and path.read_text() == text


@pytest.fixture
def comm(tmp_path):
    return tmp_path / "not yet" / "comm"


@pytest.fixture
def engine(comm):
    """Starts an engine, and returns once it waits."""
    started = []

    def start(*arguments):
        line = command("engine", "material", "--comm", comm, "--depth", 2, *arguments)
        started.append(subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        assert any("Waiting" in line for line in started[-1].stderr)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


class EngineThread:
    """The engine's command in this process. It is made once it waits."""

    def __init__(self, monkeypatch, comm, *flags):
        self.said, self.status = queue.SimpleQueue(), queue.SimpleQueue()
        monkeypatch.setattr("snowball.app.cli.engine._say", self.said.put)
        arguments = ["engine", "material", "--comm", str(comm), *flags]
        threading.Thread(target=lambda: self.status.put(main(arguments)), daemon=True).start()
        self.await_saying("Waiting")

    def await_saying(self, words):
        while words not in self.said.get(timeout=240):
            pass


def twin_digits(pieces):
    return "".join(str(".bwBW".index(pieces.get(4 * (i // 4) + 4 - i % 4, "."))) for i in range(32))


@pytest.mark.parametrize(
    ("name", "both_early"), [("boardstate{}.txt", False), ("currentgame/turn{}.txt", True)]
)
def test_two_engines_play_a_whole_legal_game(comm, engine, name, both_early):
    engines = [engine() for _ in range(1 + both_early)]
    (comm / name).parent.mkdir(exist_ok=True)
    (comm / name.format(0)).write_text(START)
    (comm / "handshake0.txt").write_text("0")
    until((comm / name.format(1)).exists)
    (comm / "handshake1.txt").unlink()
    (comm / "handshake0.txt").write_text("1")
    engines += [] if both_early else [engine()]
    printed = [process.communicate(timeout=240)[0].splitlines() for process in engines]
    assert [process.returncode for process in engines] == [0, 0]

    board, number = Board(), 0
    while (path := comm / name.format(number + 1)).exists():
        legal = {twin_digits(after): move for move, after in twin.moves(*twin.read_fen(board.fen())).items()}
        assert not board.outcome
        board, number = board.play(legal[path.read_text()]), number + 1
    result = {"Black": "Red wins", "White": "Black wins", None: str(board.outcome)}[board.outcome.winner]
    assert [lines.pop() for lines in printed] == [result, result]
    assert sorted(map(len, printed)) == [number // 2, number - number // 2]
    assert re.fullmatch(r"\S+: score \S+, [\d,]+ boards evaluated, [\d.]+ s, [\d,]+ boards/s", printed[0][0])
    assert (comm / "shadowstate.txt").read_text() == shadow_state(board)


def test_an_engine_meets_stale_unreadable_half_written_and_illegal_files(comm, monkeypatch, capsys):
    comm.mkdir(parents=True)
    old = {"handshake0.txt": "0", "handshake1.txt": "1"} | {f"boardstate{n}.txt": "3" * 32 for n in range(4)}
    for age, (name, text) in enumerate(old.items()):
        (comm / name).write_text(text)
        os.utime(comm / name, (1000 + age, 1000 + age))
    engine = EngineThread(monkeypatch, comm, "--depth", "2")
    (comm / "handshake0.txt").write_text("red")
    until(holds(comm / "handshake1.txt", "0"))
    (comm / "handshake0.txt").write_bytes(b"1\r\n")
    until(holds(comm / "handshake1.txt", "1"))
    (comm / "boardstate0.txt").write_bytes(f"{START}\r\n".encode())
    board = Board().play("11-15")
    with (comm / "boardstate1.txt").open("wb", buffering=0) as file:
        file.write(format_board(board)[:20].encode())
        engine.await_saying("the rest of")
        file.write(format_board(board)[20:].encode())
    until(lambda: (comm / "boardstate2.txt").read_text() != "3" * 32)
    board = board.play(parse_move(board, (comm / "boardstate2.txt").read_text()))
    assert (comm / "shadowstate.txt").read_text() == shadow_state(board)
    (comm / "boardstate3.txt").write_text(START)
    assert engine.status.get(timeout=240) == 1
    (line,) = (line for line in capsys.readouterr().err.splitlines() if not line.startswith("Compiling"))
    assert re.fullmatch(rf"snowball: .*boardstate3.txt: {START} does not follow .*", line)


def test_an_engine_of_the_users_follows_take_backs_and_draws_until_interrupted(comm, engine):
    process, player = engine("--stay"), FilePlayer(comm, timeout=240)
    board = Board()
    player.begin_game(board)
    first = player.choose(board)
    assert player.choose(board) == first

    board = Board("W:WK32:BK1")
    player.begin_game(board)
    opponent = snowball.load_player("material", 4)
    while not board.outcome:
        board = board.play((opponent if board.turn else player).choose(board))
    player.end_game(board)
    assert (comm / "boardstate0.txt").read_text() == format_board(Board("B:WK32:BK1"))
    assert (comm / "handshake0.txt").read_text() == "1"
    assert next(line for line in process.stdout if "score" not in line) == f"{board.outcome}\n"

    assert player.choose(WON) == "1x10"
    player.end_game(WON)
    if os.name == "posix":
        process.send_signal(signal.SIGINT)
        assert process.wait(240) == 130
        assert "Traceback" not in process.stderr.read()


def test_a_match_against_a_real_engine(comm):
    line = command("engine", "material", "--comm", comm, "--depth", 4)
    result = snowball.match(FilePlayer(comm, line, timeout=240, spelling="currentgame"), "random", games=2)
    assert (result.wins, result.draws, result.losses) == (2, 0, 0)


SCRIPT = """
import os, pathlib, sys, time
os.chdir(sys.argv[1])
def write(name, text): pathlib.Path(name).write_text(text)
"""
ACCEPT = "write('handshake1.txt', '1');"


def scripted(comm, body, timeout=240):
    return FilePlayer(comm, [sys.executable, "-c", SCRIPT + body, comm], timeout=timeout)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("sys.exit('no licence')", "handshake1.txt: its program exited with status 1: no licence"),
        (ACCEPT, r"no .*boardstate1.txt; its program exited with status 0"),
        (ACCEPT + "write('boardstate1.txt', '111')", "'111' is not 32 digits.*exited"),
        (ACCEPT + f"write('boardstate1.txt', '{START}'); time.sleep(300)", "by a legal move of red$"),
    ],
)
def test_forfeits(comm, body, reason):
    with pytest.raises(Forfeit, match=reason):
        scripted(comm, body).choose(Board())


def test_silence_forfeits_each_game(comm):
    with pytest.raises(Forfeit, match=r"timed out after 0\.05 s"):
        FilePlayer(comm, timeout=0.05).choose(Board())
    assert snowball.match(scripted(comm, "time.sleep(300)", 0.05), "material", games=2).losses == 2


def test_the_offer_is_sent_again_and_the_program_is_stopped(comm):
    body = (
        "write('pid', str(os.getpid())); os.remove('handshake0.txt'); write('handshake1.txt', '0')\n"
        "while not os.path.exists('handshake0.txt'): time.sleep(0.01)\n"
        f"{ACCEPT} write('boardstate1.txt', '{format_board(WON.play('1x10'))}'); time.sleep(300)"
    )
    player = scripted(comm, body)
    try:
        assert player.choose(WON) == "1x10"
        with pytest.raises(FileError, match="in use by another game"):
            FilePlayer(comm).choose(WON)
    finally:
        player.end_game(WON.play("1x10"))
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(int((comm / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"command": "engine --fast"}, "a list"),
        ({"command": []}, "a list"),
        ({"command": ["./no-such-engine"]}, "no program"),
        ({"timeout": float("nan")}, "timeout"),
        ({"spelling": "boardstates"}, "did you mean"),
    ],
)
def test_bad_settings(comm, settings, message):
    with pytest.raises(SettingError, match=message):
        FilePlayer(comm, **settings)


def test_the_engine_refuses_another_games_player_and_advises_no_flag_that_it_lacks(comm, capsys):
    assert main(["engine", "improved", "--comm", str(comm)]) == 1
    assert capsys.readouterr().err.endswith("improved plays morris, not checkers\n")


def test_the_engine_keeps_its_table_for_a_game_and_no_longer(comm, monkeypatch, capsys):
    engine = EngineThread(monkeypatch, comm, "--nodes", "5000", "--depth", "8")
    player = FilePlayer(comm, timeout=240)
    for _ in range(2):
        board, same = Board(), EnginePlayer(snowball.load_player("material:8,5000n"))
        player.begin_game(board)
        for _ in range(3):
            found = same.analyse(board)
            assert player.choose(board) == found.move
            assert f", {found.evaluations:,} boards evaluated" in capsys.readouterr().out
            board = board.play(found.move)
            board = board.play(board.legal_moves[0])
        assert found.evaluations != same.player.analyse(found.board).evaluations
        player.end_game(board)
    player.choose(WON)  # only a finished game ends the engine
    player.end_game(WON.play("1x10"))
    assert engine.status.get(timeout=240) == 0
