import random

import numpy as np
import pytest

import snowball
from morris import GAME, Board
from morris.geometry import transformed
from snowball.contests.books import choose_openings
from snowball.errors import PositionError, SettingError
from tests.core import random_game
from tests.paths import ROOT
from tests.twins import morris as twin

_rng = random.Random(0)
BOARDS = [board for _ in range(40) for board in random_game(GAME, _rng)]
UNFINISHED = [board for board in BOARDS if not board.outcome][::7]


def test_the_geometry_is_the_specifications_and_has_four_symmetries():
    assert [[p for p in range(18) if near >> p & 1] for near in Board.geometry.neighbours] == twin.NEIGHBOURS
    assert len(set(Board.geometry.symmetries)) == 4
    for symmetry in Board.geometry.symmetries:
        for shapes in (Board.geometry.lines, Board.geometry.edges):
            assert {frozenset(symmetry[p] for p in shape) for shape in shapes} == set(map(frozenset, shapes))


def test_moves_equal_the_twins():
    for board in BOARDS:
        after = [twin.movers_view(board.play(move).fen()) for move in board.legal_moves]
        assert after == twin.next_views(*twin.movers_view(board.fen()))


@pytest.mark.parametrize(
    ("fen", "winner"),
    [
        ("WWxxxxBBxBxxxxxxxx W 0 0", "Black"),
        ("WWxWxxBBxxxxxxxxxx W 0 0", "White"),
        ("WWWWBBxBBxxxBxxBxx W 0 0", "Black"),
        ("WWxxxxBBxBxxxxxxxx W 1 1", None),
    ],
)
def test_a_side_loses_only_after_placing(fen, winner):
    assert getattr(Board(fen).outcome, "winner", None) == winner


def test_a_mill_removes_nothing_when_every_foe_is_in_one():
    board = Board("WxWxxxBBBxxxxxxxxx W 5 5")
    assert board.play("c2").fen() == "WxWxWxBBBxxxxxxxxx B 4 5"


def test_the_draw_rules():
    board = start = Board("WxxWxxxxxWxBxBWBxB W 0 0")
    for move in ["a0-g0", "e4-e3", "g0-a0", "e3-e4"] * 2:
        assert board.outcome is None
        board = board.play(move)
    assert board.outcome.reason == "repetition"
    late = Board.from_position(start.position, 0, tuple(range(99)))
    assert (late.outcome, late.play("a0-g0").outcome.reason) == (None, "lack of progress")


@pytest.mark.parametrize(
    "fen", ["x" * 18, "x" * 17 + " W 8 8", "W" + "x" * 17 + " W 8 8", "x" * 18 + " B 8 8"]
)
def test_impossible_positions_are_refused(fen):
    with pytest.raises(PositionError, match="bad Morris position"):
        Board(fen)


@pytest.mark.parametrize("name", ["basic", "improved"])
def test_the_heuristics_equal_their_twins(name):
    player = snowball.load_player(name, game="morris")
    expected = [twin.heuristic(*twin.movers_view(board.fen()), name == "improved") for board in UNFINISHED]
    assert [player.evaluate(board) for board in UNFINISHED] == expected


def test_the_features_equal_their_twin():
    weights = np.random.default_rng(0).uniform(-1, 1, (3, 2, 6))
    player = snowball.Player("features", weights.ravel(), game="morris")
    scaled = weights * [0.25, 1, 1, 0.25, 0.25, 1] + [1, 0, 0, 0, 0, 0]
    for position in UNFINISHED:
        board, hand, foe_hand = twin.movers_view(position.fen())
        phase = 0 if hand else 2 if 3 in (board.count("W"), board.count("B")) else 1
        own, foe = twin.features(board, hand, hand), twin.features(twin.flipped(board), foe_hand, hand)
        assert player.evaluate(position) == pytest.approx(
            scaled[phase, 0] @ own - scaled[phase, 1] @ foe, abs=1e-4
        )


def test_no_match_opening_mirrors_another():
    own, foe, _ = choose_openings(GAME, 600, 0).positions.T
    forms = [transformed(own, s) << 18 | transformed(foe, s) for s in Board.geometry.symmetries]
    assert len({frozenset(family) for family in np.transpose(forms).tolist()}) == 600


def test_the_published_weights_beat_improved():
    published = ROOT / "generations" / "published" / "morris"
    assert snowball.match(published, "improved", depth=3).interval[0] > 0.5


def test_the_recipe_runs(tmp_path):
    assert snowball.evolve("morris", out=tmp_path, generations=2).best().game is GAME


def test_players_of_different_games_do_not_meet(small_run):
    with pytest.raises(SettingError, match="plays checkers, not morris"):
        snowball.match(small_run, "basic", game="morris")
    with pytest.raises(SettingError, match="--game morris"):
        snowball.match("basic", "improved")
