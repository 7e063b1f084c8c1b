"""The timed search's node counts, which change only when that search does."""

import pytest

import morris
import snowball
from snowball.checkers import Board

MIDDLE_GAME = "W:W18,21,23,24,26,27,29,30,32:B1,2,5,6,7,9,11,12,16"


@pytest.mark.parametrize(
    ("board", "player", "expected"),
    [
        (Board(), "material:9", (2684, 783, "11-15")),
        (Board(MIDDLE_GAME), "champion:9", (5165, 1280, "29-25")),
        (morris.Board(), "improved:7", (9625, 6422, "g0")),
    ],
    ids=["material", "champion", "morris"],
)
def test_the_timed_search_visits_the_pinned_nodes(board, player, expected):
    # A node budget that is never reached brings in the timed search, without a clock.
    found = snowball.analyse(board, f"{player},1000000000n")
    assert (found.nodes, found.evaluations, found.move) == expected
