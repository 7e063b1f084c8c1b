import pytest

from snowball.app.web import records
from snowball.checkers import GAME


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("11-15 22-18", ""),
        ("11-15 22-18 15/22", "In game 1, line 1: skipped '15/22', which is not PDN."),
        (
            "11-15 (9-13) 22-18 oops 0-0",
            "The record ends here, with the result 0-0. "
            "In game 1, line 1: skipped a variation or other text in ( ) (and 1 more).",
        ),
    ],
)
def test_a_loaded_games_note_says_what_was_skipped(text, note):
    assert records.load(GAME, text).note == note
