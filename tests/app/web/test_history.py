import pytest

from snowball.app.web import records
from snowball.checkers import GAME
from snowball.engine.evaluators.catalogue import find_game


@pytest.mark.parametrize(
    ("text", "problems"),
    [("11-15 22-18", ()), ("11-15 22-18 15/22", ("Line 1: '15/22' is no move, and is read as a comment.",))],
)
def test_a_loaded_games_problems_say_what_was_not_played(text, problems):
    assert records.load(GAME, text).problems == problems


@pytest.mark.parametrize("text", ["f5d6c3\nd3c4f4", "f5 d6 c3\nd3 c4 f4"])
def test_a_wrapped_game_of_othello_loads_whole(text):
    assert records.load(find_game("othello"), text).plies == 6
