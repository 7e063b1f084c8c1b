"""Other programs as players, through Hub."""

import os
import shlex
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.app.web.history import History
from snowball.app.web.roster import Roster
from snowball.app.web.table import Table
from snowball.checkers import Board, HubPlayer
from snowball.engine.search.budget import Budget
from snowball.errors import Forfeit, SettingError
from tests.small import evolve, running, small_recipe

START = "pos pos=Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww"
SHORT = {"games": 2, "opening_plies": 0, "max_plies": 2}


class Mock:
    def __init__(self, folder):
        self.log = folder / "a log"

    def command(self, *fault):
        return [sys.executable, "-S", str(Path(__file__).with_name("mock_hub.py")), str(self.log), *fault]

    def spec(self, *fault):
        return f"hub:{shlex.join(self.command(*fault))}"

    def heard(self, word=""):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line for line in lines if line.startswith(word)]

    def survivors(self):
        return [line for line in self.heard("pid") if is_alive(int(line.split()[1]))]


def is_alive(pid):
    try:
        os.kill(pid, 0)
        # One that was killed, and that nobody has reaped, is a zombie.
        return not os.path.exists("/proc") or ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def mock(tmp_path):
    mock = Mock(tmp_path)
    yield mock
    wait_until(lambda: not mock.survivors())


def test_one_process_lasts_the_match(mock):
    player = HubPlayer(mock.command(), params={"book": False, "file": "a b"})
    result = snowball.match(player, "material", **SHORT)
    assert (result.draws, result.forfeits, mock.survivors()) == (2, {}, [])
    assert mock.heard()[1:10] == [
        *("hub", "set-param name=book value=false", 'set-param name=file value="a b"', "init"),
        *("new-game", "ping", START, "level depth=4", "go think"),
    ]
    assert [len(mock.heard(word)) for word in ("pid", "new-game", "quit")] == [1, 2, 1]


@pytest.mark.parametrize(
    ("own", "terms", "level"),
    [
        ("", {"nodes": 50}, "nodes=50"),
        ("", {"seconds": 0.01}, "move-time=0.01"),
        ("", {"clock": "100+0.5"}, "time=99.5 inc=0.5"),
        (":0.1s", {"depth": 2}, "move-time=0.1"),
        (":6", {"clock": 100}, "depth=6 time=100"),
    ],
)
def test_it_is_told_the_matchs_limit_or_its_own(mock, own, terms, level):
    standings = snowball.tournament([mock.spec() + own, "random"], **terms, **SHORT)
    assert mock.heard("level") == [f"level {level}"] * 2
    assert str(standings.players[0]).startswith(mock.spec() + own)


def test_in_python_it_may_have_its_own_limit_too(mock):
    result = snowball.match(HubPlayer(mock.command(), nodes=7), "random", depth=2, **SHORT)
    assert (mock.heard("level")[0], str(result.a)) == ("level nodes=7", f"{mock.spec()}:7n")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "exited with status 1: out of memory"),
        ("illegal", "'1-32' is not legal"),
        ("complaint", "it said 'no such variant'"),
    ],
)
def test_a_fault_forfeits_the_game_and_the_next_starts_afresh(mock, fault, reason):
    result = snowball.match(mock.spec(fault), "random", **SHORT)
    assert (result.losses, len(mock.heard("pid"))) == (2, 2)
    assert all(reason in text for text in result.forfeits.values())


@pytest.mark.parametrize("fault", ["silent", "chatter", "child"])
def test_one_that_gives_no_move_loses_on_time(mock, fault):
    result = snowball.match(mock.spec(fault), "random", clock=0.15, games=2, opening_plies=0, max_plies=1)
    assert result.forfeits[0] == f"{mock.spec(fault)} forfeits: it ran out of time"


def test_with_no_clock_it_times_out(mock):
    player = HubPlayer(mock.command("silent"))
    player.begin_game(Board())
    player._timeout = 0.1  # only now, as a busy machine may be slow to start it
    with pytest.raises(Forfeit, match=r"timed out: no done in 0\.1 s"):
        player.choose(Board())


def test_the_end_of_a_game_cuts_its_thinking_short(mock):
    player = HubPlayer(mock.command("silent"))
    ender = threading.Thread(target=lambda: (wait_until(lambda: mock.heard("go")), player.end_game(Board())))
    ender.start()
    with pytest.raises(Forfeit, match="exited"):
        player.choose(Board())
    ender.join()


def test_an_interrupted_match_leaves_no_process(mock):
    def interrupt(board):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        snowball.match(mock.spec(), interrupt, **SHORT)
    assert (len(mock.heard("pid")), mock.survivors()) == (1, [])


def test_it_plays_in_the_browser_by_the_command_lines_limit(mock, tmp_path):
    roster = Roster([mock.spec()], Budget(seconds=0.5), tmp_path)
    assert not mock.heard()
    table = Table(History.starting(None), [roster.seat({"player": 0}), roster.seat({})], pace=0)
    table.open()
    wait_until(lambda: "11-15" in table.pdn())
    table.close()
    assert mock.heard("level") == ["level move-time=0.5"]
    with pytest.raises(SettingError, match="index"):
        roster.seat({"player": mock.spec()})
    roster.offers[0].source.end_match()


@pytest.mark.parametrize("key", ["measure.against", "fitness"])
def test_a_recipe_starts_no_command(mock, tmp_path, key):
    value = {"kind": "fixed", "opponents": [mock.spec()]} if key == "fitness" else mock.spec()
    with pytest.raises(SettingError, match="a recipe runs no code"):
        evolve(small_recipe(**{key: value}), tmp_path / "run")
    assert not mock.heard()


def test_no_shell_reads_the_command(mock, tmp_path):
    snowball.match(f"{mock.spec()} > {tmp_path / 'made'}", "random", **SHORT)
    assert (len(mock.heard("go")), (tmp_path / "made").exists()) == (2, False)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("hub:no-such-engine hub", "no program 'no-such-engine'"), ('hub:scan "hub', "no closing quotation")],
)
def test_a_bad_command_is_refused_before_any_game(spec, cause):
    with pytest.raises(SettingError, match=cause):
        snowball.match(spec, "random")


@pytest.mark.parametrize(
    ("fault", "timeout", "cause"), [("mute", 0.1, "no wait"), ("no-ping", 1, "timed out")]
)
def test_one_that_has_never_answered_stops_the_match(mock, fault, timeout, cause):
    with pytest.raises(SettingError, match=f"does not speak Hub: .*{cause}"):
        snowball.match(HubPlayer(mock.command(fault), timeout=timeout), "random", **SHORT)
    assert len(mock.heard("pid")) <= 1


def test_one_that_has_answered_before_only_forfeits_a_handshake(mock):
    player = HubPlayer(mock.command())
    snowball.match(player, "random", **SHORT)
    player._command = [sys.executable, "-Sc", "pass"]
    assert snowball.match(player, "random", **SHORT).endings["forfeit"] == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_a_closed_terminal_leaves_no_process(mock):
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    try:
        with running(["match", mock.spec("child"), "random"], lambda: len(mock.heard("pid")) == 2) as process:
            process.send_signal(signal.SIGHUP)
            assert process.wait(60) == 129
    finally:
        signal.signal(signal.SIGHUP, usual)
    wait_until(lambda: not mock.survivors())


def test_a_users_own_module_called_hub_is_named_by_its_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hub.py").write_text("def echo(board):\n    return board.legal_moves[0]\n")
    try:
        assert main(["match", "random", "hub.py:echo", "--games", "2"]) == 0
    finally:
        sys.modules.pop("hub", None)
    assert capsys.readouterr().out.startswith("random against echo, 2 games")


@pytest.mark.parametrize("spec", ["hub:./engine --hub", "hub:scan"])
def test_another_game_is_told_that_hub_is_for_checkers(spec):
    with pytest.raises(SettingError, match="cannot play morris: hub is a protocol for checkers"):
        snowball.match("random", spec, game="morris")
