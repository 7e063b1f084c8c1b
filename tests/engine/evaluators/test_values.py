import random

import numpy as np
import pytest

import snowball
from snowball.checkers import GAME, Board, Spatial
from snowball.checkers.material import PieceCount
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import address_of
from snowball.engine.evaluators import linear
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.evaluators.dense import Dense
from snowball.engine.game.position import Position, call_bounds
from snowball.engine.search.engine import Engine
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError
from tests.core import inputs_of, random_boards
from tests.engine.game import noughts
from tests.twins import networks as twin
from tests.twins.checkers import random_fen, read_fen

TOLERANCE = 1e-4
WORTH = twin.CHECKERS_WORTH
_rng = random.Random(0)
FENS = [random_fen(_rng, kings=0.3) for _ in range(200)]
INPUTS = [twin.checkers_inputs(*read_fen(fen)) for fen in FENS]


def values(evaluator, weights):
    engine = Engine(PlayerGroup(evaluator, weights[None], 1))
    return np.array([engine.value(Board(fen).position) for fen in FENS])


def largest_error(evaluator, weights, plain):
    return np.abs(values(evaluator, weights) - [plain(inputs) for inputs in INPUTS]).max()


def uniform(evaluator, size=0.2):
    return np.random.default_rng(1).uniform(-size, size, evaluator.size).astype(np.float32)


def test_inputs_equal_the_twins():
    np.testing.assert_array_equal([inputs_of(Board(fen)) for fen in FENS], INPUTS)


@pytest.mark.parametrize("kind", [PieceCount, linear.Material], ids=["checkers", "any game"])
def test_material_is_exact(kind):
    assert largest_error(kind(GAME), np.zeros(0), lambda x: twin.material(WORTH, x)) == 0


def test_piece_square():
    evaluator = linear.PieceSquare(GAME)
    weights = uniform(evaluator)
    assert largest_error(evaluator, weights, lambda x: twin.piece_square(WORTH, x, weights)) < TOLERANCE


@pytest.mark.parametrize("hidden", [[1], [32], [40, 10], [33, 70, 5], [1024], [3] * 8], ids=str)
def test_dense(hidden):
    evaluator = Dense(GAME, hidden)
    weights = uniform(evaluator)
    assert largest_error(evaluator, weights, lambda x: twin.dense(WORTH, x, weights, hidden)) < TOLERANCE


@pytest.mark.parametrize("king", [0.5, 1.0, 2.3, 3.0, 4.0])
def test_spatial(king):
    evaluator = Spatial(GAME)
    weights = uniform(evaluator)
    weights[-1] = king
    assert largest_error(evaluator, weights, lambda x: twin.spatial(x, weights)) < TOLERANCE


@kernel("float32(int64, int64, int64, int64, int64, int64)")
def _bound(bounds, memory, own, foe, extra, which):
    return call_bounds(bounds, (Position(own, foe, extra), memory))[which]


@pytest.mark.parametrize("size", [0.0, 0.2, 50.0])
def test_spatials_bounds_enclose_its_value_and_are_its_output_weights_apart(size):
    evaluator = Spatial(GAME)
    weights, (memory, places) = uniform(evaluator, size), evaluator.lay_out()
    memory[places] += weights
    evaluator.load(address_of(memory))
    low, high = (
        np.array(
            [_bound(evaluator.bounds.address, address_of(memory), *Board(fen).position, end) for fen in FENS]
        )
        for end in (0, 1)
    )
    found = values(evaluator, weights)
    assert ((low <= found) & (found <= high)).all()
    np.testing.assert_allclose(high - low, 2 * np.abs(weights[-12:-2]).sum(), rtol=2e-3)


def test_saturated_networks_are_as_close():
    dense, spatial = Dense(GAME, [40, 10]), Spatial(GAME)
    weights = uniform(dense, 2.0)
    assert largest_error(dense, weights, lambda x: twin.dense(WORTH, x, weights, [40, 10])) < TOLERANCE
    weights = uniform(spatial, 2.0)
    assert largest_error(spatial, weights, lambda x: twin.spatial(x, weights)) < TOLERANCE


def test_the_champion_plays_within_its_stated_rounding():
    player, boards = snowball.load_player("champion"), random_boards(GAME, 300, seed=2)
    exact = [
        twin.nnue(
            WORTH,
            inputs_of(board),
            player.weights,
            player.evaluator.description()["hidden"],
            GAME.phase.function(board.position),
            grid=False,
        )
        for board in boards
    ]
    assert 0 < np.abs(player.evaluate(boards) - exact).max() < 0.02


@pytest.mark.parametrize("weight", [16.0, -16.0, 1e6])
def test_no_weights_overflow_an_nnues_integers(weight):
    evaluator = make_evaluator(GAME, "nnue")
    weights = np.full(evaluator.size, weight, np.float32)
    expected = [twin.nnue(WORTH, inputs, weights, (128, 16), 0) for inputs in INPUTS]
    # The tables of all phases are alike, so the phase does not matter.
    np.testing.assert_allclose(values(evaluator, weights), expected, rtol=1e-5)


@pytest.mark.parametrize("worth", [1, 100, 4096])
def test_a_new_nnue_values_as_material_does_on_any_scale(worth):
    game = noughts.make(material=worth * np.r_[1:10, -9:0])
    evaluator, boards = make_evaluator(game, "nnue"), random_boards(game, 40, seed=1)
    player = snowball.Player(evaluator, evaluator.initial_weights(np.random.default_rng(0)))
    assert player.evaluate(boards).tolist() == [inputs_of(board) @ game.material for board in boards]


def test_mirrored_noise_is_summed_in_order():
    rng, mean = np.random.default_rng(0), np.zeros(37, np.float32)
    pairs, factors = MirroredPairs(mean, mean, 1, rng.integers(999, size=9)), rng.normal(size=9).astype("f")
    expected = sum(factor * pairs.noise(pair) for pair, factor in enumerate(factors))
    np.testing.assert_array_equal(pairs.weighted_noise(factors), expected)


def test_a_new_dense_network_values_as_material_does():
    evaluator = Dense(GAME, [40, 10])
    weights = evaluator.initial_weights(np.random.default_rng(0))
    assert weights.any()
    assert largest_error(evaluator, weights, lambda x: twin.material(WORTH, x)) == 0


@pytest.mark.parametrize("hidden", [[], [0], [1025], [2.0], [1] * 9, [1024] * 3, 32, "32"], ids=repr)
def test_bad_shapes_are_refused(hidden):
    with pytest.raises(SettingError, match=r"evaluator\.hidden"):
        make_evaluator(GAME, {"kind": "dense", "hidden": hidden})
