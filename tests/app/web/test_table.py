import queue
import sys
import threading

import pytest

from snowball.app.web.history import History
from snowball.app.web.roster import Seat
from snowball.checkers import Board, parse_pdn
from snowball.engine.search.engine import Engine
from snowball.errors import PositionError, SettingError
from snowball.players.player import EnginePlayer

PATIENCE = 120


def until(table, holds):
    state = table.state()
    while not holds(state):
        state = table.state(state["version"], PATIENCE)
        assert state, "the game stood still"
    return state


class Scripted:
    """An outside player that reports what it hears, and plays what the test hands it."""

    def __init__(self):
        self.heard, self.moves = queue.SimpleQueue(), queue.SimpleQueue()

    def begin_game(self, board):
        self.heard.put(("begin", board))

    def choose(self, board):
        self.heard.put(("choose", board))
        return self.moves.get(timeout=PATIENCE)

    def end_game(self, board):
        self.heard.put(("end", board))

    def next(self):
        return self.heard.get(timeout=PATIENCE)


def test_two_engines_finish_a_game_and_a_take_back_pauses_them(lay_table):
    table, _ = lay_table(0, 1, named=["material", "random"])
    table.open()
    steps = until(table, lambda state: state["outcome"])["steps"]
    (game,) = parse_pdn(table.pdn())
    assert game.end.outcome and game.end.fen() == steps[-1]["fen"]
    assert steps[1]["analysis"]["evaluations"] > 0 and steps[2]["analysis"] is None
    table.take_back()
    assert table.state()["paused"] and table.state()["steps"] == steps[:-1]


@pytest.mark.parametrize("action", ["pause", "take back", "new game"])
def test_a_long_search_is_cancelled(lay_table, monkeypatch, action):
    began, ended, analyse = threading.Event(), threading.Event(), EnginePlayer.analyse

    def watched(*arguments, **options):
        began.set()
        try:
            return analyse(*arguments, **options)
        finally:
            ended.set()

    monkeypatch.setattr(EnginePlayer, "analyse", watched)
    table, _ = lay_table(white=0, named=["material:24"])
    table.open()
    table.move("11-15", Board().fen())
    assert began.wait(PATIENCE)
    with pytest.raises(PositionError, match="not a person's turn"):
        table.move("22-18", Board().play("11-15").fen())
    {
        "pause": lambda: table.pause(True),
        "take back": table.take_back,
        "new game": lambda: table.start(History.starting(), [Seat(), Seat()]),
    }[action]()
    assert ended.wait(PATIENCE)
    assert len(table.state()["steps"]) == (2 if action == "pause" else 1)


def test_an_outside_player_hears_of_a_take_back_even_while_choosing(lay_table):
    guest = Scripted()
    table, _ = lay_table(white=0, named=[guest])
    table.open()
    table.move("11-15", Board().fen())
    assert [guest.next(), guest.next()] == [("begin", Board()), ("choose", Board().play("11-15"))]
    table.take_back()
    assert guest.next() == ("end", Board().play("11-15"))
    table.move("9-13", Board().fen())
    for move in "22-18", "24-20":  # the first is for the line that was taken back
        guest.moves.put(move)
    assert until(table, lambda state: len(state["steps"]) == 3)["steps"][2]["move"]["text"] == "24-20"
    assert [guest.next(), guest.next()] == [("begin", Board()), ("choose", Board().play("9-13"))]


def test_an_outside_players_move_waits_out_a_pause(lay_table):
    guest = Scripted()
    table, _ = lay_table(black=0, named=[guest])
    table.open()
    table.pause(True)
    version = table.state()["version"]
    guest.moves.put("11-15")
    assert len(table.state(version, PATIENCE)["steps"]) == 1
    table.pause(False)
    assert table.state()["steps"][1]["move"]["text"] == "11-15"


def test_an_illegal_move_forfeits_with_its_reason(lay_table):
    table, _ = lay_table(black=0, named=[lambda board: "1-32"])
    table.open()
    outcome = until(table, lambda state: state["outcome"])["outcome"]
    assert outcome["title"] == "White wins" and "Black forfeits: '1-32' is not legal" in outcome["reason"]
    assert next(parse_pdn(table.pdn())).result == "0-1"


@pytest.mark.parametrize("method", ["begin_game", "choose"])
def test_a_player_that_exits_forfeits_game_after_game(lay_table, method):
    guest = Scripted()
    setattr(guest, method, lambda board: sys.exit(3))
    guest.end_game = lambda board: sys.exit(4)
    table, roster = lay_table(black=0, named=[guest])
    table.open()
    for _ in range(2):
        assert "SystemExit: 3" in until(table, lambda state: state["outcome"])["outcome"]["reason"]
        table.start(History.starting(), [roster.seat({"player": 0}), Seat()])


def test_a_search_that_fails_does_not_leave_the_game_waiting(lay_table, monkeypatch):
    monkeypatch.setattr(EnginePlayer, "analyse", lambda *arguments, **options: 1 / 0)
    table, _ = lay_table(black=0)
    table.open()
    assert "ZeroDivisionError" in until(table, lambda state: state["outcome"])["outcome"]["reason"]


def test_one_follower_of_a_game_cannot_take_both_sides(lay_table):
    with pytest.raises(SettingError, match="cannot be both"):
        lay_table(0, 0, named=[Scripted()])


@pytest.mark.parametrize("action", ["pause", "take back", "new players"])
def test_a_player_keeps_its_engine_until_a_search_may_have_been_withdrawn(lay_table, monkeypatch, action):
    engines, search, third, released = [], Engine.search, threading.Event(), threading.Event()

    def watched(engine, *arguments, **options):
        engines.append(engine)
        if len(engines) == 3:
            third.set()
            released.wait(PATIENCE)
        return search(engine, *arguments, **options)

    monkeypatch.setattr(Engine, "search", watched)
    table, roster = lay_table(0, 0, named=["material:200n"])
    table.open()
    assert third.wait(PATIENCE)
    {
        "pause": lambda: table.pause(True),
        "take back": table.take_back,
        "new players": lambda: table.start(None, [roster.seat({"player": 0})] * 2),
    }[action]()
    table.pause(False)
    until(table, lambda state: len(state["steps"]) > 3)
    released.set()
    assert engines[0] is engines[2] is not engines[1]
    assert not set(engines[:3]) & set(engines[3:])
