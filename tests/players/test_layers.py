import random

import numpy as np
import pytest

import snowball
from snowball import Player, kit
from snowball.checkers import GAME, Board
from snowball.engine.evaluators.catalogue import evaluator_kinds, find_game, make_evaluator
from snowball.engine.search.engine import Engine
from snowball.errors import KernelError, PositionError, SettingError
from snowball.players.player import group_of
from tests.twins.checkers import random_fen, read_fen
from tests.twins.networks import CHECKERS_WORTH as WORTH
from tests.twins.networks import checkers_inputs

_rng = random.Random(0)
FENS = [random_fen(_rng, kings=0.3) for _ in range(60)]
BOARDS = [Board(fen) for fen in FENS]
X = np.array([checkers_inputs(*read_fen(fen)) for fen in FENS])


def noisy(description, game=GAME):
    """On nnue's grid, so that its rounding changes nothing."""
    evaluator = make_evaluator(game, description)
    return Player(evaluator, np.random.default_rng(1).integers(-800, 800, evaluator.size) / 4096, 3, "noisy")


def affine(layers, name, x):
    return x @ layers[f"{name}.weights"] + layers[f"{name}.biases"]


def piece_square(layers):
    return X @ (WORTH + layers["table"])


def two_layers(layers, x):
    hidden = np.tanh(affine(layers, "hidden1", np.tanh(affine(layers, "hidden0", x))))
    return affine(layers, "output", hidden)[:, 0]


def dense(layers):
    return piece_square(layers) + two_layers(layers, X)


def spatial(layers):
    king = layers["king"].clip(1, 3)
    squares = np.array([1, king, -1, -king]) @ X.reshape(-1, 4, 32)
    windows = np.tanh(squares @ layers["windows.links"].T + layers["windows.biases"])
    return squares.sum(axis=1) + two_layers(layers, windows)


def n_tuple(layers):
    values = X @ WORTH
    for number, pattern in enumerate(GAME.patterns["3x3"]):
        digits = [(X[:, place] @ [1, 2, 3, 4]).astype(int) for place in reversed(pattern)]
        values += layers[f"pattern{number}"][tuple(digits)]
    return values


def nnue(layers):
    first, values = affine(layers, "accumulator", X).clip(0, 1), []
    for phase in range(4):
        hidden = affine(layers, f"phase{phase}.hidden", first).clip(0, 1)
        direct = X @ (WORTH + layers[f"phase{phase}.table"])
        values.append(direct + affine(layers, f"phase{phase}.output", hidden)[:, 0])
    return np.choose((X.sum(axis=1).astype(int) - 1) // 6, values)


@pytest.mark.parametrize(
    ("description", "forward"),
    [
        ("piece-square", piece_square),
        ({"kind": "dense", "hidden": [33, 5]}, dense),
        ("spatial", spatial),
        ("n-tuple", n_tuple),
        ({"kind": "nnue", "hidden": [20, 6]}, nnue),
    ],
)
def test_numpy_on_the_named_layers_equals_the_kernel(description, forward):
    player = noisy(description)
    np.testing.assert_allclose(player.evaluate(BOARDS), forward(player.layers), atol=1e-4)


@pytest.mark.parametrize("name", ["checkers", "morris"])
def test_every_evaluator_takes_its_layers_back_and_values_a_batch(name):
    game = find_game(name)
    result = snowball.match("random", "random", game=name, games=2, max_plies=30)
    boards = [board := (first := next(result.transcripts())).start]
    boards += [board := board.play(move) for move in first.moves]
    for kind in {"material", "piece-square", "dense", "spatial", "n-tuple", "nnue", "features"} & {
        *evaluator_kinds(game)
    }:
        player = noisy(kind, game)
        blank = Player(player.evaluator, 0 * player.weights)
        np.testing.assert_array_equal(blank.with_layers(player.layers).weights, player.weights)
        one_by_one = [Engine(group_of(player)).value(board.position) for board in boards]
        assert player.evaluate(iter(boards)).tolist() == one_by_one
        assert player.evaluate(boards[-1]) == one_by_one[-1]
        assert player.evaluate([]).shape == (0,)


def test_only_the_given_layers_change():
    player = noisy("spatial")
    changed = player.with_layers({"king": 2.5})
    assert changed.weights.tolist() == [*player.weights[:-1].tolist(), 2.5]
    assert str(changed) == "noisy:3"


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ({"kings": 2}, "did you mean 'king'"),
        ({0: 2}, "layer"),
        ({"hidden1.weights": np.zeros((10, 40))}, r"shape \(40, 10\), not \(10, 40\)"),
        ({"hidden1.weights": [[1], [1, 2]]}, "differ in length"),
        ({"windows.links": np.ones((91, 32))}, "no link at"),
        ({"king": "2"}, "real numbers"),
        ({"king": np.nan}, "finite"),
        ([2], "must be a dict"),
    ],
)
def test_bad_layers_are_refused(layers, message):
    with pytest.raises(SettingError, match=message):
        noisy("spatial").with_layers(layers)


def test_a_batch_names_the_board_that_is_wrong(monkeypatch):
    monkeypatch.setattr(GAME, "evaluators", dict(GAME.evaluators))

    @kit.evaluator
    def needs_a_king(position):
        return 1 / position.extra

    player = Player(needs_a_king)
    with pytest.raises(KernelError, match=r"B:W29:B1$"):
        player.evaluate([Board("B:WK29:B1"), Board("B:W29:B1")])
    for wrong in ([Board(), "B:W29:B1"], "B:W29:B1", 3):
        with pytest.raises(PositionError, match="needs its Board"):
            player.evaluate(wrong)
