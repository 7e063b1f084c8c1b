"""Snowball as a Hub engine."""

import contextlib
import os
import queue
import random
import shlex
import threading
import time

import draughts
import pytest
from draughts import engine as pydraughts

import snowball
from snowball.checkers import Board
from snowball.checkers.hub.engine import HubEngine, Lag
from snowball.checkers.hub.text import format_position, parse_move, read_line
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.engine.search.engine import Engine
from snowball.players.player import group_of
from tests.small import command, run_command


class Client:
    """Talks to an engine on a thread, and keeps its engines and the limits of each search."""

    def __init__(self, most):
        self.lines, self.answers, self.engines, self.limits = queue.Queue(), queue.Queue(), [], []
        engine = HubEngine(self.new_engine, most, self)
        self.thread = threading.Thread(target=engine.serve, args=[iter(self.lines.get, None)], daemon=True)
        self.thread.start()

    def new_engine(self):
        engine = Engine(group_of(snowball.load_player("material:0.01s")))
        search = engine.search

        def spy(*arguments, **options):
            self.limits.append((options["budget"], options.get("clock")))
            self.engines.append(engine)
            return search(*arguments, **options)

        engine.search = spy
        return engine

    def write(self, text):
        self.answers.put(read_line(text))

    def flush(self):
        pass

    def ask(self, *lines, until="done"):
        for line in lines:
            self.lines.put(line)
        heard = [self.answers.get(timeout=200)]
        while heard[-1][0] != until:
            heard.append(self.answers.get(timeout=200))
        return heard

    def words(self, *lines, until="done"):
        return [word for word, _ in self.ask(*lines, until=until) if word != "info"]


@contextlib.contextmanager
def talking(**most):
    client = Client(Budget(**most))
    try:
        yield client
    finally:
        client.lines.put(None)
        client.thread.join(60)
    assert not client.thread.is_alive()


@pytest.fixture
def client():
    with talking() as client:
        yield client


def test_the_handshake_and_what_gets_no_answer(client):
    quiet = ["set-param name=book value=false", "new-game", "", "frobnicate x=1", "stop", "ponder-hit"]
    assert client.words("hub", *quiet, "init", "ping", until="pong") == ["id", "wait", "ready", "pong"]


@pytest.mark.parametrize(
    ("level", "limits"),
    [
        ("depth=5", (Budget(5), None)),
        ("nodes=300", (Budget(nodes=300), None)),
        ("move-time=0.01", (Budget(seconds=0.01), None)),
        ("moves=30 time=0.125 inc=0.015625", (Budget(), Clock(0.140625, 0.015625, 30))),
    ],
)
def test_each_level_reaches_the_search(client, level, limits):
    (_, info), (_, done) = client.ask(f"level {level}", "go think")
    assert client.limits == [limits]
    assert parse_move(Board(), done["move"])
    assert info["pv"].split()[:2] == [done["move"], done["ponder"]]


def test_levels_add_up_until_a_search_or_a_position(client):
    client.ask("level depth=2", "level move-time=1", "go think")
    client.ask("level nodes=50", "go think")
    client.ask("level depth=3", "pos start", "level nodes=60", "go think")
    assert [budget for budget, _ in client.limits] == [Budget(2, 1), Budget(nodes=50), Budget(nodes=60)]


@pytest.mark.parametrize("moves", [[], ["11-15"]])
def test_the_start_has_a_name(client, moves):
    elsewhere = f"pos pos={format_position(Board('B:W18:B14'))}"
    *_, (_, done) = client.ask(elsewhere, f'pos start moves="{"".join(moves)}"', "level depth=2", "go think")
    assert parse_move(Board().play("11-15") if moves else Board(), done["move"])


@pytest.mark.parametrize(("seconds", "increment"), [(5, 0), (2, 0.01), (0.2, 0.1)])
def test_a_slow_client_does_not_use_up_the_clock(seconds, increment):
    """Eighty moves, each of twice the time aimed for, and 25 ms more for the client."""
    lag, left = Lag(), seconds
    for _ in range(80):
        aim, most = lag.allowing_for(0, clock := Clock(left, increment)).allot()
        lag.spent(0, clock, spent := min(2 * aim, most))
        left -= spent + 0.025
        assert left > 0
        left += increment


def test_the_lag_reaches_the_search(client):
    client.ask("level depth=1 time=3000", "go think")
    client.ask("level depth=1 time=2990", "go think")
    assert 2_000 < client.limits[1][1].left < 2_900


def test_the_players_own_limit_caps_each_level():
    with talking(depth=2) as client:
        client.ask("go think")
        client.ask("level depth=9 nodes=500", "go think")
        assert client.limits == [(Budget(2), None), (Budget(2, nodes=500), None)]


@pytest.mark.parametrize("mode", ["think", "analyze", "ponder"])
def test_an_endless_search_answers_ping_and_ends_on_stop(client, mode):
    assert client.words("level infinite", f"go {mode}", "ping", until="pong") == ["pong"]
    assert parse_move(Board(), client.ask("stop")[-1][1]["move"])
    assert client.words("stop", "ping", until="pong") == ["pong"]


def test_pondering_waits_for_the_hit_and_then_uses_the_clock(client):
    assert client.words("level depth=2 time=100", "go ponder", "ping", until="pong") == ["pong"]
    time.sleep(0.05)
    assert client.answers.empty()
    assert client.words("ponder-hit") == ["done"]
    assert client.limits == [(Budget(2), None), (Budget(2), Clock(100))]


def test_analysis_reports_as_it_deepens_and_keeps_to_its_level(client):
    *infos, (_, done) = client.ask("level nodes=40000", "go analyze")
    depths = [int(info["depth"]) for _, info in infos]
    assert len(depths) > 2
    assert depths == sorted(set(depths))
    assert int(infos[-1][1]["nodes"]) < 41_000
    assert infos[-1][1]["pv"].startswith(done["move"])
    assert client.ask("level depth=9", "go analyze")[-2][1]["depth"] == "9"
    assert client.words("level move-time=0.01", "go analyze") == ["done"]
    won = client.ask(f"pos pos={format_position(Board('B:W18:B14'))}", "level infinite", "go analyze")
    assert (won[-2][1]["score"], won[-1][1]) == ("99.99", {"move": "14x23x18"})


def test_an_engine_lasts_a_game(client):
    for lines in (["level depth=2"], [], ["new-game"]):
        client.ask(*lines, "go think")
    first, second, third = client.engines
    assert first is second is not third


def test_it_sees_a_repetition_through_the_moves(client):
    """A lone king against three saves itself by the third standing of a position."""
    moves = "1-5 32-28 5-1 28-32 1-5 32-28 5-1"
    start, end = Board("B:WK32:BK1,K2,K3"), Board("W:WK28:BK1,K2,K3")
    alone = client.ask(f"pos pos={format_position(end)}", "level depth=4", "go think")
    assert float(alone[0][1]["score"]) < -2
    (_, info), (_, done) = client.ask(
        "new-game", f'pos pos={format_position(start)} moves="{moves}"', "go think"
    )
    assert (info["score"], done["move"]) == ("0.00", "28-32")


@pytest.mark.parametrize(
    ("lines", "words", "cause"),
    [
        (["level depth=deep"], ["error"], "depth must be a number"),
        (["level time=nan"], ["error"], "time must be a number"),
        (["level"], ["error"], "needs one of"),
        (["pos"], ["error"], "32 squares"),
        ([f"pos pos=W{'w' * 32}"], ["error"], "more than 12"),
        (
            [f'pos pos={format_position(Board())} moves="11-15 11-15"', "go think"],
            ["error", "error", "done"],
            "legal",
        ),
        ([f"pos pos={format_position(Board('B:W5:B'))}", "go think"], ["error", "done"], "no legal move"),
        (["go away"], ["error", "done"], "go needs"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_engine_goes_on(client, lines, words, cause):
    *heard, _ = client.ask(*lines, "ping", until="pong")
    assert [word for word, _ in heard] == words
    assert cause in heard[0][1]["message"]
    assert client.words(f"pos pos={format_position(Board())}", "level depth=1", "go think") == ["done"]


def test_the_command_writes_only_protocol_and_ends_with_its_input(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import snowball\nfrom snowball.engine.compiled.kernel import announce_compiling\n"
        "announce_compiling.cache_clear()\nannounce_compiling()\nprint('hello')\n"
        "player = snowball.load_player('material')\n"
    )
    lines = "hub\ninit\n\xff\nlevel infinite\ngo think\n"
    done = run_command("engine", "--hub", "noisy:player", input=lines, cwd=tmp_path, encoding="latin-1")
    words = [line.split()[0] for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr, words) == (0, "", ["id", "wait", "ready", "info", "done"])


def test_pydraughts_plays_whole_games_with_us_under_a_clock(tmp_path, caplog):
    # Its client follows the link of a virtual environment's Python, and so needs a script.
    # The nodes keep the games short, so that the clock can be too long for a busy machine to use up.
    script = tmp_path / "engine"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command('engine', '--hub', 'champion:2000n'))}\n")
    script.chmod(0o755)
    engine = pydraughts.HubEngine(os.fspath(script))
    try:
        engine.init()
        for side, increment in enumerate((0.1, None)):
            engine.send("new-game")
            board, ours, left, rng = draughts.Board(variant="english"), Board(), 600.0, random.Random(side)
            while not ours.outcome:
                if ours.turn == side:
                    began = time.perf_counter()
                    move = engine.play(board, pydraughts.Limit(time=left, inc=increment), ponder=False).move
                    left -= time.perf_counter() - began
                    assert left > 0
                    left += increment or 0
                else:
                    move = rng.choice(board.legal_moves())
                board.push(move)
                ours = ours.play(parse_move(ours, move.hub_move))
            assert (board.is_over(), ours.outcome.winner) == (True, ours.game.sides[side])
        assert [record for record in caplog.records if record.levelname == "WARNING"] == []
    finally:
        engine.kill_process()


def test_two_processes_play_a_match_under_a_clock():
    a, b = (f"hub:{shlex.join(command('engine', '--hub', name))}" for name in ("material", "random"))
    result = snowball.match(f"{a}:2000n", b, clock="600+1", games=2)
    assert (result.wins, result.forfeits, result.endings["rules"]) == (2, {}, 2)
    assert str(result.a) == f"{a}:2000n"
    assert str(result.b) == b
