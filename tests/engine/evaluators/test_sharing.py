"""Units that are repeated across the board, beside a plain twin that turns the board instead."""

import itertools

import numpy as np
import pytest

import morris
import snowball
from snowball import checkers, othello
from snowball.engine.arena.batches import play_games
from snowball.engine.cluster.executor import Executor
from snowball.engine.evaluators.base import split_weights
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.learning import Learner, Trainer
from snowball.errors import SettingError
from tests.core import inputs_of, random_boards, random_fixtures, random_group
from tests.twins import learning as twin

FUNCTIONS = {"tanh": np.tanh, "relu": lambda x: x.clip(0), "sigmoid": lambda x: 1 / (1 + np.exp(-x))}


def views(network, inputs):
    """What each copy of a unit reads."""
    game = network.game
    for images in game.symmetries if network.symmetric else game.symmetries[:1]:
        turned = np.zeros(len(inputs))
        turned[list(images[: len(inputs)])] = inputs
        if not (side := network.window):
            yield turned
            continue
        squares = turned.reshape(2, 8, 8).transpose(1, 2, 0)  # Othello's
        for top, left in itertools.product(range(9 - side), repeat=2):
            yield squares[top : top + side, left : left + side].ravel()


def plain_value(network, weights, board):
    layers, game, inputs = split_weights(network.shapes, weights), board.game, inputs_of(board)
    if network.kind == "dense":
        prefix, names, function = (
            "",
            [f"hidden{n}" for n in range(len(network.hidden))],
            FUNCTIONS[network.activation],
        )
    else:
        prefix = f"phase{game.phase.function(board.position)}."
        names, function = ["accumulator", f"{prefix}hidden"], lambda x: x.clip(0, 1)

    def through(name, x):
        return function(x @ layers[f"{name}.weights"] + layers[f"{name}.biases"])

    def output(seen):
        copies = [through(names[0], view) for view in views(network, seen)]
        x = sum(copies) / np.sqrt(len(copies))
        for name in names[1:]:
            x = through(name, x)
        return (x @ layers[f"{prefix}output.weights"])[0]

    images = np.array(game.symmetries if network.symmetric else game.symmetries[:1])[:, : len(inputs)]
    direct = inputs @ (network.material * game.material + layers[f"{prefix}table"][images.min(axis=0)])
    foes = output(inputs[list(game.swapped[: len(inputs)])]) if network.antisymmetric else 0
    return direct + layers[f"{prefix}output.biases"][0] + output(inputs) - foes


NETWORKS = pytest.mark.parametrize(
    ("game", "table"),
    [
        (checkers.GAME, {"kind": "dense", "hidden": [20], "antisymmetric": True, "activation": "relu"}),
        (morris.GAME, {"kind": "dense", "hidden": [5, 3], "activation": "sigmoid", "material": 0.5}),
        (morris.GAME, {"kind": "nnue", "hidden": [9, 5], "symmetric": True, "antisymmetric": True}),
        (othello.GAME, {"kind": "dense", "hidden": [3, 4, 2], "symmetric": True, "antisymmetric": True}),
        (othello.GAME, {"kind": "dense", "hidden": [2], "symmetric": True, "window": 7, "material": False}),
        (othello.GAME, {"kind": "nnue", "hidden": [3, 4], "window": 3, "material": 0.1}),
    ],
    ids=str,
)


@NETWORKS
def test_values_equal_the_twins(game, table, tmp_path):
    network = make_evaluator(game, table)
    weights, boards = np.random.default_rng(0).normal(0, 0.2, network.size), random_boards(game, 6, seed=1)
    snowball.Player(network, weights).save(tmp_path / "player.npz")
    values = snowball.load_player(tmp_path / "player.npz").evaluate(boards)
    expected = [plain_value(network, weights, board) for board in boards]
    np.testing.assert_allclose(values, expected, atol=0.01 if table["kind"] == "nnue" else 1e-4)


@NETWORKS
def test_a_lesson_moves_each_weight_along_the_twins_slope(game, table):
    """After one sample, RMSprop has moved each weight by up to the rate, in its slope's direction."""
    network, random = make_evaluator(game, table), np.random.default_rng(0)
    weights = random.normal(0, 0.2, network.size).astype(np.float32)
    quiet = [
        b for b in random_boards(game, 20, seed=1) if game.status.function(b.position) == snowball.kit.QUIET
    ]
    board = next(each for each in quiet if len(each.legal_moves) > 1)
    played = play_games([random_group(network, 1)], random_fixtures([board], 1), max_plies=1, record=True)
    learner = Learner(played.games["first"][0], weights, 0.01, 1)
    (taught,) = Executor(1).map(Trainer(network, 0.5, 1, 1, 1, range(2)), played, [learner])
    tried = random.permutation(network.size)[:150]
    slopes = np.array(twin.slopes(lambda w: plain_value(network, w, board), weights.astype(float), tried))
    clear, steps = np.abs(slopes) > 1e-3, (taught - weights)[tried]
    assert clear.sum() > 3 and np.abs(steps[slopes == 0]).max() < 1e-6
    assert len(set(np.sign(steps[clear] * slopes[clear]))) == 1
    assert np.abs(steps).max() == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ({"hidden": [200], "symmetric": True}, r"layers of \[1600\]"),
        ({"window": 9}, "8 by 8"),
        ({"activation": "swish"}, "tanh, relu or sigmoid"),
        ({"material": -1}, "multiplies material"),
    ],
)
def test_mistakes_are_named(table, reason):
    with pytest.raises(SettingError, match=reason):
        make_evaluator(othello.GAME, table)


def test_a_size_is_shared_by_all_its_shifts():
    lines = make_evaluator(othello.GAME, {"kind": "n-tuple", "patterns": "* run 4"})
    assert sorted(map(len, lines.tables)) == [25, 25, 40, 40]
    blocks = make_evaluator(othello.GAME, {"kind": "n-tuple", "patterns": "* 3x2", "symmetric": True})
    assert blocks.size == 3**6
