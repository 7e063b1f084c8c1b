import json
from types import SimpleNamespace

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.contests import referee
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock, TimeControl
from snowball.engine.search.engine import Engine
from snowball.errors import SettingError

SHORT = {"games": 2, "opening_plies": 0}


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("10+0.1", "10+0.1"),
        ((10, 0.1), "10+0.1"),
        (" 60s + .5s", "60+0.5"),
        ("300", "300"),
        (0.5, "0.5"),
        ("40/60", "40/60"),
        ("1:30+0.5", "90+0.5"),
        ("40/2:00+1", "40/120+1"),
        ("inf", "None"),
    ],
)
def test_spellings(spec, text):
    assert str(TimeControl.of(spec)) == text


@pytest.mark.parametrize(
    "spec", ["", "ten", "10+", "40/", "1:", "40/0", "0+1", "-1", (1, -1), (1, 2, 3), True, float("nan")]
)
def test_a_bad_clock_is_refused(spec):
    with pytest.raises(SettingError, match="a clock"):
        snowball.match("random", "random", clock=spec)


class Slow:
    """Takes 4 s a move, by a time of its own."""

    def __init__(self):
        self.now, self.told = 0.0, []

    def begin_game(self, board):
        self.now += 1_000

    def set_limits(self, budget, clock):
        self.told.append((budget, clock))

    def choose(self, board):
        self.now += 4
        return board.legal_moves[0]


@pytest.mark.parametrize("is_told", [True, False])
def test_running_out_of_time_loses(monkeypatch, is_told):
    slow = Slow()
    monkeypatch.setattr(referee, "time", SimpleNamespace(perf_counter=lambda: slow.now))
    result = snowball.match(
        slow if is_told else slow.choose, lambda board: board.legal_moves[0], clock=(10, 1), **SHORT
    )
    assert (result.losses, result.endings["forfeit"], result.table["plies"]) == (2, 2, [6, 7])
    assert result.notes[0].endswith("forfeits: it ran out of time, taking 4 s with 1 s left")
    assert slow.told == [(Budget(), Clock(left, 1)) for left in (10, 7, 4, 1)] * 2 * is_told


def test_each_period_adds_its_time_to_what_is_left(monkeypatch):
    slow = Slow()
    monkeypatch.setattr(referee, "time", SimpleNamespace(perf_counter=lambda: slow.now))
    result = snowball.match(slow, lambda board: board.legal_moves[0], clock="2/9", max_plies=10, **SHORT)
    periods = [Clock(9, 0, 2), Clock(5, 0, 1), Clock(10, 0, 2), Clock(6, 0, 1), Clock(11, 0, 2)]
    assert ([clock for _, clock in slow.told], result.forfeits, result.clock) == (periods * 2, {}, "2/9")


def test_a_player_paces_itself_unless_it_has_a_limit(monkeypatch):
    asked, search = [], Engine.search

    def spy(self, *arguments, budget=None, clock=None, **options):
        asked.extend([(budget, clock)] if clock else [])
        return search(self, *arguments, budget=Budget(2), **options)._replace(seconds=3.0)

    monkeypatch.setattr(Engine, "search", spy)
    champion = snowball.load_player("material", depth=3)
    result = snowball.match(champion, "material:500n", clock="60+1", max_plies=4, threads=1, **SHORT)
    assert asked[:2] == [(Budget(), Clock(60, 1)), (None, Clock(60, 1))]
    assert {clock for _, clock in asked} == {Clock(60, 1), Clock(58, 1)}
    assert (str(result.a), str(result.b)) == ("material", "material:500n")
    assert str(snowball.match(result.a, "random", max_plies=1, **SHORT).a) == "material:3"


def test_a_fixed_depth_is_stopped_once_it_has_lost_on_time():
    result = snowball.match("champion:24", "random", clock=0.01, max_plies=1, threads=2, **SHORT)
    assert result.forfeits[0] == "champion:24 forfeits: it ran out of time"


def test_threads_change_no_game_that_the_clock_does_not_reach():
    one, three = (
        snowball.match("material:3", "material:300n", clock=3_600, games=16, max_plies=20, threads=threads)
        for threads in (1, 3)
    )
    assert list(map(str, one.transcripts())) == list(map(str, three.transcripts()))


def test_a_verdict_ends_the_games_on_threads():
    result = snowball.match("material:2", "random", clock=3_600, sprt=(0, 200), threads=2)
    assert result.sprt["verdict"] != "undecided"
    assert result.games < 100


def test_results_name_the_clock(tmp_path, capsys):
    pdn = tmp_path / "games.pdn"
    flags = ["--clock", "600+0.5", "--games", "2", "--max-plies", "4", "--json", "--pdn", str(pdn)]
    assert main(["tournament", "random", "random", "material:2", *flags]) == 0
    result = json.loads(capsys.readouterr().out)
    assert {result["clock"], *(match["clock"] for match in result["matches"])} == {"600+0.5"}
    assert {player["player"] for player in result["players"]} == {"random", "random #2", "material:2"}
    assert pdn.read_text().count('[TimeControl "600+0.5"]') == 6
    assert "on a clock of 5 s" in str(snowball.match("random", "random", clock=5, max_plies=1, **SHORT))
    assert "clock" not in snowball.match("random", "random", max_plies=1, **SHORT).to_dict()


@pytest.mark.parametrize("time", ["500ms", "500 MS", "0.5s", ".5 sec", "0.5secs", "0.5 seconds"])
def test_a_clock_takes_the_units_of_a_moves_time(time):
    assert TimeControl.of(time).seconds == TimeControl.of(f"2+{time}").increment == 0.5
    assert snowball.load_player(f"material:{time}").budget.seconds == 0.5
