"""Kernels check no bounds, so bad input must be refused before it reaches them."""

import dataclasses

import numpy as np
import pytest

from snowball.checkers import GAME, Board
from snowball.checkers.material import PieceCount
from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import floats
from snowball.engine.evaluators.base import Evaluator, Layout
from snowball.engine.evaluators.linear import PieceSquare
from snowball.engine.game.position import VALUE
from snowball.engine.search.engine import Engine
from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import KernelError, PositionError, SettingError
from snowball.support.limits import MAX_DEPTH, MAX_GAME_PLIES
from tests.core import random_fixtures, random_group

TABLE = PieceSquare(GAME)
ZEROS = np.zeros((1, TABLE.size), np.float32)


@kernel(VALUE)
def _quotient(position, memory):
    return floats(memory)[0] / floats(memory)[1]


class Quotient(Evaluator):
    kind = "quotient"
    value = _quotient
    size = 2

    def lay_out(self):
        return Layout.blank(2, [0, 1])


@pytest.mark.parametrize("numerator", [0, 1, -1], ids=["nan", "inf", "-inf"])
def test_a_value_that_is_not_finite_raises(numerator):
    broken = PlayerGroup(Quotient(GAME), np.array([[numerator, 0]]), 2)
    with pytest.raises(KernelError, match="quotient returned NaN or infinity"):
        Engine(broken).search(Board().position, 0)
    for threads in (1, 2):
        groups, fixtures = [random_group(PieceCount(GAME), 2), broken], random_fixtures([Board()] * 8, 2)
        with pytest.raises(KernelError, match="quotient returned NaN or infinity"):
            play_games(groups, fixtures, threads=threads)


def test_a_position_with_no_move_is_refused():
    with pytest.raises(PositionError, match="no legal move"):
        Engine(PlayerGroup(TABLE, ZEROS, 2)).search(Board("W:W29:B22,25").position, 0)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        (ZEROS[:, 1:], "takes 128 weights"),
        (ZEROS[0], "takes 128 weights"),
        (ZEROS[None], "takes 128 weights"),
        ([[0.0] * 128, [0.0]], "equal length"),
        (ZEROS + np.nan, "finite"),
        (ZEROS + np.inf, "finite"),
        (ZEROS - 2e6, "within"),
        (ZEROS.astype(complex), "real numbers"),
        (ZEROS.astype(str), "real numbers"),
        (None, "real numbers"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(SettingError, match=cause):
        PlayerGroup(TABLE, weights, 2)


def test_weights_of_any_real_type_and_stride_are_converted():
    weights = np.arange(2 * TABLE.size)[None, ::2]
    given, plain = (Engine(PlayerGroup(TABLE, w, 1)) for w in (weights, weights.astype(np.float32)))
    assert given.value(Board().position) == plain.value(Board().position) != 0


@pytest.mark.parametrize(
    "change",
    [
        {"mean": ZEROS[0, 1:]},
        {"mean": ZEROS[0] + np.nan},
        {"sigma": ZEROS[0, :1]},
        {"sigma": ZEROS[0] + np.inf},
        {"offsets": np.array([-1])},
        {"offsets": np.array([NOISE_SPAN + 1])},
        {"offsets": np.array([0.5])},
    ],
)
def test_bad_mirrored_pairs_are_refused(change):
    pairs = MirroredPairs(ZEROS[0], ZEROS[0], 0, np.array([0]))
    with pytest.raises(SettingError):
        PlayerGroup(TABLE, dataclasses.replace(pairs, **change), 2)


def test_mirrored_pairs_of_other_number_types_are_converted():
    pairs = MirroredPairs(np.linspace(0, 1, 128), np.full(128, 0.1), 0, np.array([5], np.int32))
    described, stored = (Engine(PlayerGroup(TABLE, weights, 1)) for weights in (pairs, np.asarray(pairs)))
    assert described.value(Board().position) == pytest.approx(stored.value(Board().position), abs=1e-5)


@pytest.mark.parametrize("depth", [0, -1, MAX_DEPTH + 1, 2.0, True, "4", None])
def test_bad_depths_are_refused(depth):
    with pytest.raises(SettingError, match="depth must be"):
        PlayerGroup(TABLE, ZEROS, depth)


@pytest.mark.parametrize(
    ("name", "value"), [("max_plies", 0), ("max_plies", MAX_GAME_PLIES + 1), ("threads", 0)]
)
def test_bad_arena_settings_are_refused(name, value):
    with pytest.raises(SettingError, match=name):
        play_games([PlayerGroup(TABLE, ZEROS, 1)], random_fixtures([Board()], 1), **{name: value})


@pytest.mark.parametrize("player", [-1, 1])
def test_a_fixture_with_an_unknown_player_is_refused(player):
    with pytest.raises(IndexError, match="no group has"):
        play_games([PlayerGroup(TABLE, ZEROS, 1)], schedule(0, player, np.array([Board().position]), 0))
