"""Whatever cuts a contest short, its finished pairs of games are kept."""

import csv
import json
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.checkers import HubPlayer
from snowball.contests import contest
from snowball.engine.arena import batches
from snowball.errors import ClusterError, NoAnswer, SettingError
from snowball.support import console, tabular


class Stopper:
    """Sends this process a signal in its twelfth game."""

    def __init__(self, number):
        self.games, self.number = 0, number

    def begin_game(self, board):
        self.games += 1
        if self.games == 12:
            signal.raise_signal(self.number)

    def choose(self, board):
        return board.legal_moves[0]

    def end_match(self):
        if self.games == 12:
            time.sleep(0.15)  # longer than the watchdog waits here


def games_of(result):
    return [(game.start, game.moves, game.result) for game in result.transcripts()]


@pytest.mark.parametrize(
    ("command", "number", "games"),
    [("match material", signal.SIGINT, 10), ("tournament material random", signal.SIGTERM, 30)],
)
def test_a_signal_leaves_the_finished_pairs_printed_and_written(
    command, number, games, tmp_path, monkeypatch, capsys
):
    left = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(console, "_GRACE_SECONDS", 0.1)
    monkeypatch.setattr(console, "_leave", left.append)
    monkeypatch.setattr(sys.modules[__name__], "stopper", Stopper(number), raising=False)
    flags = "--depth 1 --games 20 --max-plies 6 --json --csv kept.csv --pdn kept.pdn"
    assert (main(f"{command} {__name__}:stopper {flags}".split()), left) == (128 + number, [])
    printed = json.loads(capsys.readouterr().out)
    assert printed["partial"] and f"cut short after {games} of" in printed["notes"][0]
    assert {row["partial"] for row in csv.DictReader(Path("kept.csv").read_text().splitlines())} == {"True"}
    assert [game.tags["Partial"] for game in snowball.checkers.read_pdn("kept.pdn")] == ["yes"] * games


def test_a_signal_waits_for_a_whole_result_to_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(tabular, "as_csv", lambda table: signal.raise_signal(signal.SIGINT) or "rows")
    assert main(["match", "random", "random", "--games", "2", "--csv", str(tmp_path / "kept.csv")]) == 130
    assert (tmp_path / "kept.csv").read_text() == "rows"


def test_an_engine_that_never_answers_leaves_the_standings_of_the_rest():
    mute = HubPlayer([sys.executable, "-c", "import sys; sys.stdin.read()"], timeout=0.05)
    with pytest.raises(NoAnswer) as stop:
        snowball.tournament(["material", "random", mute], depth=1, games=10, anchor="random")
    kept, whole = (
        stop.value.partial,
        snowball.tournament(["material", "random"], depth=1, games=10, anchor="random"),
    )
    assert str(kept).startswith("Partial: 2 players") and not whole.partial
    assert kept.elo_intervals.tolist() == whole.elo_intervals.tolist()
    with pytest.raises(NoAnswer) as stop:
        snowball.match(mute, "random")
    assert stop.value.partial is None


def test_a_compiled_batch_keeps_the_games_that_ended_before_the_stop(monkeypatch):
    """Depth 24 would take hours, so Ctrl-C comes in those games, and gives them false results."""
    players, terms = ["material:1", "random", "material:24"], {"games": 6, "threads": 1}

    def show(self, done):
        seen.append(done)
        if seen.count(6) == 2:
            raise KeyboardInterrupt

    whole, seen = snowball.match(*players[:2], **terms), []
    monkeypatch.setattr(contest.Progress, "show", show)
    with pytest.raises(KeyboardInterrupt) as stop:
        snowball.tournament(players, **terms)
    assert games_of(stop.value.partial) == games_of(whole)


def test_games_that_end_out_of_turn_keep_their_own_openings(monkeypatch):
    def play(self, groups, fixtures, rescue, progress, **terms):
        ended = np.array([6, 7, 0, 2, 3, 5])
        rescue(ended, batches.play_games(groups, fixtures[ended], **terms))
        raise KeyboardInterrupt

    whole = snowball.match("material:1", "random", games=8)
    monkeypatch.setattr(contest.Executor, "play", play)
    with pytest.raises(KeyboardInterrupt) as stop:
        snowball.match("material:1", "random", games=8)
    kept = stop.value.partial
    assert games_of(kept) == [games_of(whole)[number] for number in (2, 3, 6, 7)]
    assert kept.table["opening"] == [whole.table["opening"][number] for number in (2, 3, 6, 7)]


def test_a_lost_cluster_leaves_the_shares_that_came_back(monkeypatch):
    distributed = pytest.importorskip("distributed")
    terms = {"depth": 1, "games": 128, "max_plies": 8}
    whole = snowball.match("material", "random", **terms)
    local = {"processes": False, "n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(set_as_default=False, **local) as client:
        monkeypatch.setattr(contest.Progress, "show", lambda self, done: client.close())
        with pytest.raises(ClusterError) as stop:
            snowball.match("material", "random", scheduler=client, **terms)
    kept, games = games_of(stop.value.partial), games_of(whole)
    assert kept in [games[start : start + 32] for start in range(0, 128, 32)]


def test_batches_that_span_pairings_play_each_ones_match(monkeypatch):
    players = ["material:1", "random", "material:200n", lambda board: board.legal_moves[0], "champion:2"]
    terms = {"games": 4, "seed": 3, "max_plies": 20}
    monkeypatch.setattr(contest, "_MOVES_AT_ONCE", 3 * 2 * 20)
    for (i, j), result in snowball.tournament(players, **terms).matches.items():
        assert games_of(result) == games_of(snowball.match(players[i], players[j], **terms))


@pytest.mark.parametrize(
    ("terms", "named"),
    [({"book_plies": 3}, "book_plies"), ({"clock": 5, "scheduler": ""}, "a scheduler cannot")],
)
def test_a_setting_that_would_do_nothing_is_refused(terms, named):
    with pytest.raises(SettingError, match=named):
        snowball.match("random", "random", **terms)
