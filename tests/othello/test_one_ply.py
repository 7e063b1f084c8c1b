import runpy

import pytest

import snowball
from snowball.othello import Board
from tests.paths import ROOT
from tests.small import assert_made_by

FOLDER = ROOT.parent / "shared" / "othello"

# c1 takes White's last disc, and wins. It is also the only move.
WIPE_OUT = Board("XO" + "-" * 62 + " X")


def test_one_ply_gives_a_finished_game_no_special_value():
    swh = snowball.load_player("swh", game="othello")
    end = WIPE_OUT.play("c1")
    assert end.outcome.winner == "Black"
    assert swh.with_depth(1).analyse(WIPE_OUT).score == -swh.evaluate(end) < 2
    assert swh.with_depth(2).analyse(WIPE_OUT).score == float("inf")


def test_ties_at_one_ply_go_by_the_seed():
    swh = snowball.load_player("swh", 1, "othello")
    assert {str(swh.choose(Board(), seed)) for seed in range(40)} == {"d3", "c4", "f5", "e6"}


def test_evolved_is_its_last_stages_player_and_beats_swh():
    published, evolved = ROOT / "generations/published", snowball.load_player("evolved", game="othello")
    assert_made_by(snowball.load_run(published / "othello"), "othello")
    for stage in ("hardening", "polishing"):
        assert_made_by(
            run := snowball.load_run(published / f"othello-{stage}"),
            ROOT / f"experiments/othello/{stage}.toml",
        )
    assert evolved.weights.tobytes() == run.best().weights.tobytes()
    assert snowball.match(evolved, "swh", depth=1, games=400).interval[0] > 0.65


@pytest.mark.parametrize("name", ["champion", "evolved"])
def test_a_shipped_player_is_seldom_wiped_out_by_one_that_grabs_discs(name):
    games = snowball.match(
        name, "material", game="othello", depth=1, games=2000, opening_plies=0, random_moves=0.1
    ).table
    assert (
        sum(
            points == 0 and plies <= 30 for points, plies in zip(games["points"], games["plies"], strict=True)
        )
        < 90
    )


@pytest.mark.skipif(not FOLDER.is_dir(), reason="the published players are not in ../shared")
def test_the_replay_of_the_record_holder_gives_its_known_scores():
    protocols = runpy.run_path(str(ROOT / "experiments/othello/protocols.py"))
    record = protocols["published"](FOLDER, protocols["RECORD_HOLDER"])
    # One of the field is enough here, as each compiles a kernel of its own.
    assert protocols["score_against"](record, FOLDER, ("SWH",))[0] == pytest.approx(1 - 0.214, abs=0.02)
    assert protocols["league"](record, 4000) == pytest.approx((0.734, 0.11), abs=0.025)
