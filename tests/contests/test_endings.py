"""How games ended, and how long each side thought."""

import dataclasses
from collections import Counter
from types import SimpleNamespace

import pytest

import snowball
from snowball.contests import referee
from snowball.contests.results import duration
from snowball.engine.search.settings import DEFAULTS
from snowball.errors import Forfeit


def first_move(board):
    return board.legal_moves[0]


@pytest.mark.parametrize("rival", ["material:1", first_move], ids=["compiled", "refereed"])
def test_endings_agree_with_the_games(rival):
    result = snowball.match("material:1", rival, games=30, max_plies=130)
    reasons = [game.end.outcome.reason if game.end.outcome else "ply cap" for game in result.transcripts()]
    expected = [reason.replace("the final position", "rules") for reason in reasons]
    assert result.table["ending"] == expected
    assert Counter(result.to_dict()["endings"]) == Counter(expected)
    assert len(set(expected)) > 1
    assert min(result.seconds_per_move) > 0


def test_a_note_says_when_the_cap_drew_many():
    result = snowball.match("material:2", "random", max_plies=10, games=20)
    for text in (str(result), result._repr_html_()):
        assert "ended by ply cap 20" in text
        assert "the ply cap drew 20 of 20 games" in text
    assert snowball.match("material:2", "random", games=20).notes == []
    standings = snowball.tournament(["material:2", "material:1", "random"], max_plies=10, games=20)
    assert (standings.to_dict()["endings"]["ply cap"], standings.table["by_ply_cap"]) == (60, [40] * 3)
    assert "Games ended by ply cap 60." in str(standings)
    assert [note.split(",")[0] for note in standings.notes] == [
        "the ply cap drew many games in 3 of 3 pairings"
    ]


def test_forfeits_are_an_ending():
    assert snowball.match("random", lambda board: None, games=4).table["ending"] == ["forfeit"] * 4


def test_each_player_gets_its_own_time_with_either_colour():
    played = snowball.match("random", "random", games=2)
    first, second = played._records
    records = [first._replace(seconds=[6, 2], turns=5), second._replace(seconds=[40, 90], turns=7)]
    result = dataclasses.replace(played, _records=records)
    assert (result.table["a_seconds_per_move"], result.table["b_seconds_per_move"]) == ([2, 30], [1, 10])
    assert result.seconds_per_move == (96 / 6, 42 / 6)


@pytest.mark.parametrize(("taken", "overran"), [(0.2, True), (0.01, False)])
def test_an_outside_player_that_overruns_is_named(monkeypatch, taken, overran):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(referee, "time", clock)

    def slow(board):
        clock.now += taken
        return first_move(board)

    note = "slow overran the time limit: it took 200 ms a move, 20.0 times the 10 ms allowed"
    result = snowball.match("random", slow, seconds=0.01, games=2)
    assert result.to_dict()["seconds_per_move"][1] == pytest.approx(taken)
    assert result.table["b_seconds_per_move"] == pytest.approx([taken] * 2)
    assert f"{duration(taken)} for slow" in str(result)
    standings = snowball.tournament(["random", slow, first_move], seconds=0.01, games=2)
    assert standings.seconds_per_move[1:] == pytest.approx([taken, 0])
    assert result.notes.count(note) == standings.notes.count(note) == overran


def test_durations_have_three_figures():
    seconds = (0, 2.346e-6, 0.00099996, 0.25, 3600)
    assert list(map(duration, seconds)) == ["0 us", "2.35 us", "1 ms", "250 ms", "3600 s"]


def test_a_forfeited_move_counts_with_its_time(monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(referee, "time", clock)

    def hung(board):
        clock.now += 60
        raise Forfeit("it timed out")

    assert snowball.match(hung, first_move, games=4).seconds_per_move == (60, 0)


@pytest.mark.parametrize(
    ("rival", "terms", "is_noted"),
    [
        ("material", {}, True),
        ("material", {"depth": 2, "clock": 100}, True),
        ("material", {"nodes": 50}, False),
        ("material", {"clock": 0.2}, False),
        ("material:2", {}, False),
        ("champion", {}, False),
    ],
)
def test_a_note_says_when_search_settings_alone_differ_at_a_fixed_depth(rival, terms, is_noted):
    plain = snowball.load_player("material")
    tuned = plain.with_search({name: 0.99 * value for name, value in list(DEFAULTS.items())[:1]})
    for player, expected in ((tuned, is_noted), (plain, False)):
        notes = snowball.match(player, rival, games=2, max_plies=1, **terms).notes
        assert any("give --nodes or --time" in note for note in notes) == expected
