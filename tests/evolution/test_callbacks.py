"""Callbacks, budgets, and what a fitness function sees."""

import numpy as np
import pandas
import pytest

import morris
import snowball
from snowball import checkers
from snowball.engine.arena.batches import play_games
from snowball.engine.evaluators.linear import PieceSquare
from snowball.errors import SettingError
from snowball.evolution.summary import summarise
from tests.core import inputs_of, random_boards, random_fixtures, random_group
from tests.small import assert_same_run, evolve, history, small_recipe


def test_each_generation_is_an_event_and_may_add_columns(tmp_path):
    events = []

    def note(event):
        events.append(event)
        event.row["games"] = 0
        if event.generation > 2:
            event.row["=late"] = np.float32(event.generation)

    run = evolve(small_recipe(), tmp_path, callback=note)
    assert [(event.generation, event.is_last) for event in events] == [
        (1, False),
        (2, False),
        (3, False),
        (4, True),
    ]
    assert [event.best.weights.tobytes() for event in events] == history(run)[1:]
    np.testing.assert_array_equal(events[1].population.weights, run.population(2).weights)
    np.testing.assert_array_equal(run.log["=late"], [np.nan, np.nan, 3, 4])
    np.testing.assert_array_equal(pandas.read_csv(tmp_path / "log.csv")["'=late"], run.log["=late"])
    assert run.log["games"].tolist() == [8] * 4


def test_returning_true_stops_with_a_last_match_and_a_checkpoint(tmp_path):
    heard = []
    run = evolve(small_recipe(), tmp_path / "a", callback=[lambda event: event.generation == 3, heard.append])
    assert (len(heard), run.generations, run.saved_populations) == (3, 3, [2, 3])
    assert summarise(run)["score"] == snowball.match(run, "material", depth=1, games=4).score
    snowball.evolve(resume=run, callback=heard.append)
    assert [event.generation for event in heard] == [1, 2, 3, 4]
    assert_same_run(run, evolve(small_recipe(), tmp_path / "b"))


def test_a_callback_that_raises_loses_no_finished_generation(tmp_path):
    with pytest.raises(ZeroDivisionError):
        evolve(small_recipe(), tmp_path, callback=lambda event: 1 / (3 - event.generation) < 0)
    heard = []
    snowball.evolve(resume=tmp_path, callback=heard.append)
    assert [event.generation for event in heard] == [3, 4]


@pytest.mark.parametrize(
    "callback", [3, [print, None], dict, lambda event: event.row.update(best=event.best)]
)
def test_a_bad_callback_is_named(tmp_path, callback):
    with pytest.raises(SettingError, match=r"a callback is a function|a row takes numbers or text"):
        evolve(small_recipe(), tmp_path, callback=callback)


def test_a_budget_in_games_is_not_passed_and_can_be_raised(tmp_path):
    run = evolve(small_recipe(), tmp_path / "a", games=55)
    assert (run.log["games"].sum(), run.log["score_games"][-1], repr(run)[-16:]) == (
        48,
        4,
        ": 6 generations>",
    )
    assert snowball.evolve(resume=run).generations == 6
    assert_same_run(
        snowball.evolve(resume=run, games=64), evolve(small_recipe(generations=8), tmp_path / "b")
    )
    assert evolve(small_recipe(), tmp_path / "c", games=64, generations=3).generations == 3


def test_a_budget_in_cpu_seconds_counts_the_training_alone(tmp_path, monkeypatch):
    ticks = iter(range(1000))
    monkeypatch.setattr("time.process_time", lambda: next(ticks))
    assert evolve(small_recipe(), tmp_path, cpu_seconds=5.5).log["cpu_seconds"].tolist() == [1] * 5


@pytest.mark.parametrize("game", [checkers.GAME, morris.GAME], ids=lambda game: game.name)
def test_games_say_what_a_replay_on_boards_says(game):
    boards = random_boards(game, 40, seed=3)
    played = play_games(
        [random_group(PieceSquare(game), 1, 4)], random_fixtures(boards, 4), max_plies=40, record=True
    )
    expected = []
    for board, fixture, codes in zip(boards, played.games, played.move_codes(), strict=True):
        end = board
        for code in codes.tolist():
            end = end.play(end.move_with_code(code))
        ending = "ply cap" if not end.outcome else end.outcome.reason.replace("the final position", "rules")
        for seat, other, turn in (("first", "second", board.turn), ("second", "first", 1 - board.turn)):
            winner = end.outcome and end.outcome.winner
            result = 0 if not winner else 1 if winner == game.sides[turn] else -1
            margin = inputs_of(end) @ game.material * (1 if end.turn == turn else -1)
            source = "peers" if fixture[other] < 3 else "fixed"
            if fixture[seat] < 3:
                seats = fixture[seat], fixture[other], seat == "first"
                expected.append((*seats, result, len(codes), margin, ending, source))
    games = snowball.Games(game, played, 3)
    assert sorted(zip(*games.table.values(), strict=True)) == sorted(expected)
    assert games.mean(games.plies)[1] == np.mean([entry[4] for entry in expected if entry[0] == 1])
