import numpy as np
import pytest

import snowball
from tests.core import inputs_of


def plain_rows(contest, names):
    """By replaying the transcripts on boards."""
    for number, game in enumerate(contest.transcripts()):
        board, result = game.start, {"1-0": 1, "1/2-1/2": 0, "0-1": -1}[game.result]
        for ply, move in enumerate(game.moves):
            mover = names.index(game.tags[board.game.sides[board.turn]])
            yield board, (-result if board.turn else result, mover, number, ply)
            board = board.play(move)


def checked_boards(contest, players):
    arrays = contest.arrays()
    boards, rows = zip(*plain_rows(contest, list(map(str, players))), strict=True)
    np.testing.assert_array_equal(arrays["inputs"], list(map(inputs_of, boards)))
    np.testing.assert_array_equal(
        np.transpose([arrays[n] for n in ("result", "player", "game", "ply")]), rows
    )
    assert arrays["result"].any() and len(arrays["value"]) == len(boards)
    return boards


@pytest.mark.parametrize("game", ["checkers", "morris"])
def test_a_tournaments_arrays_follow_its_transcripts(game):
    standings = snowball.tournament(["material:1", "random", "material:2"], games=4, game=game)
    checked_boards(standings, standings.players)


def test_values_are_the_movers_searches_from_either_side():
    result = snowball.tournament(["material:3", "random"], games=4).matches[1, 0]
    boards, arrays = checked_boards(result, [result.a, result.b]), result.arrays()
    searched = (arrays["player"] == 1) & [len(board.legal_moves) > 1 for board in boards]
    np.testing.assert_array_equal(np.isnan(arrays["value"]), ~searched)
    expected = [result.b.analyse(boards[row]).score for row in np.flatnonzero(searched)]
    assert arrays["value"][searched].tolist() == expected
    assert np.inf in expected


def test_a_lost_position_has_a_negative_value():
    arrays = snowball.match("material:2", "material:4", games=10).arrays()
    assert set(arrays["result"][arrays["value"] == -np.inf]) == {-1}
    assert np.nanmedian(arrays["value"][arrays["result"] == -1]) < 0


def test_an_outside_player_and_an_early_verdict():
    class First:
        def choose(self, board):
            return board.legal_moves[0]

    refereed = snowball.match(First(), "material:2", games=2)
    checked_boards(refereed, [refereed.a, refereed.b])
    assert np.isnan(refereed.arrays()["value"]).all()
    stopped = snowball.match("material:2", "random", sprt=(0, 200), games=400)
    assert stopped.games < 400
    checked_boards(stopped, [stopped.a, stopped.b])
