import pickle

import numpy as np
import pytest

import morris
import snowball
from morris import measures
from morris.game import game_on
from snowball import checkers, othello
from snowball.engine.arena.batches import play_games
from snowball.engine.cluster.parcels import _pack_evaluator, _unpack_evaluator
from snowball.engine.evaluators.custom import users_code
from snowball.engine.evaluators.linear import PieceSquare
from snowball.engine.learning import Learner, Trainer, check_can_learn
from snowball.errors import KernelError, SettingError
from snowball.kit import evaluator
from snowball.support.digests import code_digest
from tests.core import inputs_of, random_boards, random_fixtures, random_group

MATERIAL = checkers.GAME.material
UNITS = 16
SECOND = 128 * UNITS
OUTPUT = SECOND + UNITS * UNITS


@pytest.fixture(autouse=True)
def own_names(monkeypatch):
    for game in (checkers.GAME, morris.GAME, othello.GAME):
        monkeypatch.setattr(game, "evaluators", dict(game.evaluators))


def table(position, w, inputs):
    total = 0.0
    for i in inputs:
        total += MATERIAL[i] + w[i]
    return total


def table_slopes(position, w, inputs, slopes, factor):
    for i in inputs:
        slopes[i] += factor


def own_table(gradient=table_slopes, weights=128, **options):
    return evaluator(table, weights=weights, inputs=True, gradient=gradient, **options)


def learnt(made):
    group = random_group(PieceSquare(checkers.GAME), 2, players=2)
    fixtures = random_fixtures(random_boards(checkers.GAME, 12, seed=2), 2)
    played = play_games([group], fixtures, max_plies=60, record=True)
    trainer = Trainer(made, trace=0.7, discount=0.98, batch=32, passes=2, peers=range(2))
    return trainer.train(played, [Learner(0, np.zeros(made.size, np.float32), 0.01, 1)], 1)[0][0]


@pytest.mark.parametrize("game", [checkers.GAME, othello.GAME], ids=lambda game: game.name)
def test_it_reads_the_games_inputs(game):
    made, weights = own_table(None, game=game), np.arange(128)
    for board in random_boards(game, 5, seed=1):
        expected = (MATERIAL + weights)[np.flatnonzero(inputs_of(board))].sum()
        assert snowball.Player(made, weights).evaluate(board) == pytest.approx(expected)
        assert made(board, weights) == pytest.approx(expected)
    assert "raised IndexError" in own_table(None, 3, game=game).failure(board.position, np.zeros(3))


def test_a_morris_variant_adapts_the_gradient_too():
    def slopes_of(position, w, inputs, slopes, factor):
        slopes[0] += factor * len(measures.POINTS) * inputs.sum()

    @evaluator(game="morris", weights=[1], inputs=True, gradient=slopes_of)
    def points(position, w, inputs):
        return w[0] * len(measures.POINTS) * inputs.sum()

    game = game_on("nine")
    (board,) = random_boards(game, 1, seed=1)
    points.for_game(game).verify()
    expected = 24 * np.flatnonzero(inputs_of(board)).sum()
    assert points(board) == snowball.Player(points.for_game(game), [1]).evaluate(board) == expected


def test_a_copy_of_piece_square_learns_the_same_weights_at_any_size():
    made, expected = own_table(weights=301), learnt(PieceSquare(checkers.GAME))
    check_can_learn(made)
    made.verify()
    assert abs(expected).max() > 0.01
    np.testing.assert_allclose(learnt(made), np.pad(expected, (0, 173)), atol=1e-4)
    with pytest.raises(SettingError, match="gradient="):
        check_can_learn(own_table(None, 301))


def test_the_gradient_travels_and_is_in_the_digest():
    plain, made = own_table(None), own_table()
    assert users_code(plain) == {"evaluator": table}
    assert len({code_digest(users_code(each)) for each in (plain, made, own_table(forgets_factor))}) == 3
    sent, pickled = _unpack_evaluator(*_pack_evaluator(made)), pickle.loads(pickle.dumps(made))
    assert sent is not made and pickled is not made
    assert sent.gradient and pickled.gradient_function


def test_a_gradient_may_call_its_own_evaluator():
    def slopes_of(position, w, slopes, factor):
        slopes[0] += factor * (1 - squashed(position, w) ** 2)

    @evaluator(weights=1, gradient=slopes_of)
    def squashed(position, w):
        return np.tanh(w[0])

    assert _unpack_evaluator(*_pack_evaluator(squashed)).gradient
    pickled = pickle.dumps(squashed)
    del checkers.GAME.evaluators["squashed"]
    assert len(pickled) < 10_000
    pickle.loads(pickled).verify()


def forgets_factor(position, w, inputs, slopes, factor):
    slopes[inputs] += 1


def overwrites(position, w, inputs, slopes, factor):
    for i in inputs:
        slopes[i] = factor


def skips_one(position, w, inputs, slopes, factor):
    for i in inputs:
        slopes[i] += factor * (i != 5)


def overruns(position, w, inputs, slopes, factor):
    slopes[128] += factor


def misspelt(position, w, inputs, slopes, factor):
    slopes[0] += position.kings


@pytest.mark.parametrize(
    ("gradient", "message"),
    [
        (forgets_factor, "is wrong: it gives weight 0 a slope of 2, but nudging it shows 1, for B:W"),
        (overwrites, "weight 0 a slope of -1,"),
        (skips_one, "weight 5 a slope of 0,"),
        (overruns, r"raised IndexError.*slopes\[128\]"),
        (misspelt, r"does not compile: Unknown attribute 'kings'.*\+= position.kings"),
    ],
)
def test_a_bad_gradient_is_refused_in_one_line(gradient, message):
    with pytest.raises(KernelError, match=f"^the gradient of table .*{message}.*$"):
        own_table(gradient).verify()


def test_an_exception_while_learning_is_not_lost():
    with pytest.raises(KernelError, match=r"the gradient of table \(.*test_custom_gradients.py, line"):
        learnt(own_table(overruns))


def layers(w, inputs):
    first, second = np.zeros(UNITS, np.float32), np.zeros(UNITS, np.float32)
    for a in range(UNITS):
        for i in inputs:
            first[a] += w[i * UNITS + a]
        first[a] = max(first[a], 0)
        for b in range(UNITS):
            second[b] += first[a] * w[SECOND + a * UNITS + b]
    return first, second


def relu(position, w, inputs):
    second, total = layers(w, inputs)[1], np.float32(0)
    for b in range(UNITS):
        total += w[OUTPUT + b] * min(max(second[b], np.float32(0)), np.float32(1))
    return total


def relu_slopes(position, w, inputs, slopes, factor):
    first, second = layers(w, inputs)
    for b in range(UNITS):
        slopes[OUTPUT + b] += factor * min(max(second[b], 0), 1)
        back = factor * w[OUTPUT + b] * (0 < second[b] < 1)
        for a in range(UNITS):
            slopes[SECOND + a * UNITS + b] += back * first[a]
            for i in inputs:
                slopes[i * UNITS + a] += back * w[SECOND + a * UNITS + b] * (first[a] > 0)


def test_a_relu_network_in_float32_is_never_refused():
    made = evaluator(relu, weights=OUTPUT + UNITS, inputs=True, gradient=relu_slopes)
    for seed, spread in enumerate([0, 0.01, 0.1, 0.3, 1, 3, 10, 100] * 2):
        # Changed in place, so that it is compiled once.
        made.start[:], made._is_verified = np.random.default_rng(seed).normal(0, spread, made.size), False
        made.verify()


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (table, {"weights": 2}, "inputs=True"),
        (table, {"inputs": True}, "weights="),
        (layers, {"weights": 2, "inputs": True}, "must take"),
        (table, {"weights": 2, "inputs": True, "gradient": table}, "w, inputs, slopes, factor"),
        (table, {"weights": 2, "inputs": True, "gradient": True}, "must be a function"),
        (lambda position: 0, {"name": "flat", "gradient": table}, "no weights"),
    ],
)
def test_bad_decoration(function, options, message):
    with pytest.raises(SettingError, match=message):
        evaluator(function, **options)
