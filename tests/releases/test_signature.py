"""The timed search's node counts, which change only when that search does."""

import pytest

import morris
import snowball
from snowball.checkers import Board
from tests.paths import ROOT

PUBLISHED = ROOT / "generations" / "published"
MIDDLE_GAME = "W:W18,21,23,24,26,27,29,30,32:B1,2,5,6,7,9,11,12,16"


@pytest.mark.parametrize(
    ("board", "player", "expected"),
    [
        (Board(), "material:9", (3713, 2090, "10-14")),
        (Board(MIDDLE_GAME), f"{PUBLISHED}/champion:14", (65849, 18238, "29-25")),
        (morris.Board(), "improved:7", (7896, 7567, "f5")),
    ],
    ids=["material", "nnue", "morris"],
)
def test_the_timed_search_visits_the_pinned_nodes(board, player, expected):
    # A node budget that is never reached brings in the timed search, without a clock.
    found = snowball.analyse(board, f"{player},1000000000n")
    assert (found.nodes, found.evaluations, found.move) == expected
