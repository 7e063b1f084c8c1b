"""Published collections. They belong to others, so they lie outside the project."""

from pathlib import Path

import pytest

from snowball.checkers import read_pdn, write_pdn

FOLDER = Path(__file__).parents[3] / "shared" / "checkers" / "pdn"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the collections are not in ../shared")


@pytest.mark.parametrize(
    ("name", "count", "spoilt", "warned"),
    [
        ("tinsley_part", 623, [541], [623]),
        ("raven_sample", 1, [], [1]),
        ("oca_sample", 43, [], []),
        ("inferno", 68, [], []),
        ("tricks_traps_shots", 91, [], []),
        ("goulds_problems", 262, [], [93]),
        ("eleven_man_ballots", 2400, [], []),
        ("not_english_10x10", 4, [1, 2, 3, 4], []),
    ],
)
def test_a_collection_replays_and_is_written_back(tmp_path, name, count, spoilt, warned):
    games = list(read_pdn(FOLDER / f"{name}.pdn"))
    assert len(games) == count
    assert [error.game for game in games for error in game.errors] == spoilt
    assert [warning.game for game in games for warning in game.warnings] == warned
    write_pdn(tmp_path / "copy.pdn", games)
    assert list(read_pdn(tmp_path / "copy.pdn")) == games


def test_the_corrupt_game_is_reported_at_its_move():
    path = FOLDER / "tinsley_part.pdn"
    (game,) = (game for game in read_pdn(path) if game.errors)
    assert (len(game.moves), game.errors[0].move) == (122, "32-28")
    assert "32-28" in path.read_text("latin-1").split("\n")[game.errors[0].line - 1]
