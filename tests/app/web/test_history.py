import pytest

from snowball.app.web import records
from snowball.checkers import GAME


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("11-15 22-18", ""),
        ("11-15 22-18 15/22", "In game 1, line 1: '15/22' is no move, and is read as a comment."),
        (
            "11-15 (9-13) 22-18 oops 0-0",
            "The record ends here, with the result 0-0. "
            "In game 1, line 1: a variation or other text in ( ) is read as a comment (and 1 more).",
        ),
    ],
)
def test_a_loaded_games_note_says_what_was_not_played(text, note):
    assert records.load(GAME, text).note == note
