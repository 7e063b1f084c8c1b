import numpy as np
import pytest

import morris
import snowball
from snowball import checkers
from snowball.engine.arena.batches import play_games
from snowball.engine.cluster.executor import Executor
from snowball.engine.compiled.memory import address_of, aligned_zeros
from snowball.engine.evaluators.dense import Dense
from snowball.engine.evaluators.linear import PieceSquare
from snowball.engine.evaluators.nnue import Nnue
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.learning import Learner, Trainer
from snowball.engine.search.records import NO_SCORE
from snowball.engine.search.scores import to_value
from snowball.errors import SettingError
from snowball.evolution.strategies.base import Context
from snowball.evolution.strategies.lifetime import Lifetime
from snowball.players.genomes import Weights
from tests.core import inputs_of, random_boards, random_fixtures, random_group, write_slopes
from tests.small import evolve, small_recipe
from tests.twins import learning as twin
from tests.twins import networks

GAMES = pytest.mark.parametrize("game", [checkers.GAME, morris.GAME], ids=lambda game: game.name)


def plain_value(evaluator, board):
    game, inputs = board.game, inputs_of(board)
    phase = game.phase.function(board.position)
    return {
        "piece-square": lambda w: networks.piece_square(game.material, inputs, w),
        "dense": lambda w: networks.dense(game.material, inputs, w, [20, 5]),
        "nnue": lambda w: networks.nnue(game.material, inputs, w, [20, 18], phase, grid=False),
        "n-tuple": lambda w: networks.n_tuple(game.material, inputs, w, game.patterns[evaluator.patterns]),
    }[evaluator.kind]


@GAMES
@pytest.mark.parametrize(
    ("kind", "options"), [(PieceSquare, ()), (Dense, ([20, 5],)), (Nnue, ([20, 18],)), (NTuple, ())]
)
def test_gradients_equal_the_twins_differences(game, kind, options):
    evaluator, rng = kind(game, *options), np.random.default_rng(0)
    weights, (template, places) = random_group(evaluator, 1).weights[0], evaluator.layout
    for board in random_boards(game, 3, seed=1):
        memory, gradient = (aligned_zeros(len(template), np.float32) for _ in range(2))
        memory[:] = template
        memory[places] += weights
        kernels = (each.address for each in evaluator.gradient)
        write_slopes(*kernels, *board.position, address_of(memory), address_of(gradient))
        found = gradient[places] / 2
        tried = [*rng.choice(np.flatnonzero(found), 60), *rng.integers(len(found), size=120)]
        expected = twin.slopes(plain_value(evaluator, board), weights.astype(float), tried)
        np.testing.assert_allclose(found[tried], expected, atol=1e-4)


def games_of(group, max_plies=60):
    boards = random_boards(group.evaluator.game, 24, seed=2)
    return boards, play_games([group], random_fixtures(boards, len(group)), max_plies=max_plies, record=True)


def plain_samples(learner, boards, played, trace, discount, peers=range(2)):
    steps = np.split(played.steps, np.cumsum(played.games["plies"])[:-1])
    for board, game, moves in zip(boards, played.games, steps, strict=True):
        seen, plies = [board], len(moves)
        for code in moves["code"]:
            seen.append(seen[-1].play(seen[-1].move_with_code(int(code))))
        for side in (side for side, name in enumerate(("first", "second")) if game[name] == learner):
            scores = {ply: int(moves["score"][ply]) for ply in range(side, plies, 2)}
            values = {ply: to_value(score) for ply, score in scores.items() if score != NO_SCORE}
            values = {ply: value if np.isfinite(value) else None for ply, value in values.items()}
            result = game["result"] * (1 - 2 * side) or None
            targets = twin.lambda_returns(values, result, lambda ply, end=plies: end - ply, trace, discount)
            if game["first" if side else "second"] not in peers:
                # A foe's turn is worth the opposite of the next position that the learner searched.
                for ply in range(1 - side, plies, 2):
                    later = min((each for each in values if each > ply), default=plies)
                    if moves["score"][ply] != NO_SCORE:
                        targets[ply] = -targets.get(later, result or 0) * discount ** (later - ply)
            for ply, target in targets.items():
                if board.game.status.function(seen[ply].position) == snowball.kit.QUIET:
                    yield inputs_of(seen[ply]), target


class TableWithoutGradient(PieceSquare):
    gradient = None


@GAMES
@pytest.mark.parametrize("kind", [PieceSquare, TableWithoutGradient])
def test_learning_equals_the_twins(game, kind):
    group = random_group(kind(game), 2, players=2)
    boards, played = games_of(group)
    assert set(played.games["result"]) == {-1, 0, 1}
    trainer = Trainer(group.evaluator, trace=0.7, discount=0.98, batch=10**6, passes=4, peers=range(2))
    taught = Executor(2).map(
        trainer, played, [Learner(0, group.weights[0], 0.01, 1), Learner(1, group.weights[1], 0.02, 2)]
    )
    for learner, rate in enumerate([0.01, 0.02]):
        inputs, targets = map(np.array, zip(*plain_samples(learner, boards, played, 0.7, 0.98), strict=True))
        expected = twin.fit_linear(inputs, inputs @ game.material, targets, group.weights[learner], rate, 4)
        np.testing.assert_allclose(taught[learner], expected, atol=2e-4)


def test_children_go_on_from_the_survivors_average():
    group = random_group(PieceSquare(checkers.GAME), 2, players=4)
    strategy = Lifetime(population=4, survivors=2, rate=1e-7, rate_mutation=0)
    strategy.start(context := Context(Weights(group.evaluator), 1, generation=1))
    strategy.weights, strategy.rates = group.weights, 1e-7 * np.array([3, 1, 0.3, 4])
    context.played = games_of(group)[1]
    strategy.tell(np.array([0, 5, 1, 3]))
    np.testing.assert_allclose(strategy.weights, [group.weights[[1, 3]].mean(axis=0)] * 4, atol=1e-5)
    np.testing.assert_allclose(strategy.rates, 2e-7)


@pytest.mark.parametrize(
    ("game", "evaluator"), [("checkers", "nnue"), ("morris", "n-tuple"), ("morris", "features")]
)
def test_a_lone_learner_soon_beats_material(tmp_path, game, evaluator):
    recipe = snowball.Recipe(
        game=game,
        evaluator=evaluator,
        strategy={"kind": "lifetime", "population": 1, "survivors": 1},
        fitness={"rounds": 32},
        search={"depth": 3},
        generations=40,
        measure={"depth": 2, "every": 100},
    )
    assert evolve(recipe, tmp_path).log["score_low"][-1] > 0.6


def test_a_learner_learns_both_sides_turns_of_its_games_against_outsiders():
    learners, outsider = (random_group(PieceSquare(checkers.GAME), 2, n, seed=n) for n in (2, 1))
    boards = random_boards(checkers.GAME, 24, seed=2)
    played = play_games([learners, outsider], random_fixtures(boards, 3), max_plies=60, record=True)
    assert 2 in played.games["first"]
    trainer = Trainer(learners.evaluator, trace=0.7, discount=0.98, batch=10**6, passes=1, peers=range(2))
    (taught,) = Executor(1).map(trainer, played, [Learner(1, learners.weights[1], 0.01, 2)])
    inputs, targets = map(np.array, zip(*plain_samples(1, boards, played, 0.7, 0.98), strict=True))
    expected = twin.fit_linear(inputs, inputs @ checkers.GAME.material, targets, learners.weights[1], 0.01, 1)
    np.testing.assert_allclose(taught, expected, atol=2e-4)


def test_learners_that_meet_a_hall_of_fame_beat_material(tmp_path):
    recipe = snowball.Recipe(
        evaluator="nnue",
        strategy={"kind": "lifetime", "population": 2, "survivors": 1},
        fitness={"kind": "hall-of-fame", "interval": 1, "size": 3, "rounds": 32},
        search={"depth": 3},
        generations=30,
        measure={"depth": 2, "every": 100},
    )
    assert evolve(recipe, tmp_path).log["score_low"][-1] > 0.6


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"evaluator": "spatial"}, "has no gradient"),
        ({"strategy.survivors": 5}, "more than the population"),
        ({"evaluator": {"kind": "nnue", "hidden": [64]}}, "two sizes"),
        ({"evaluator": {"kind": "n-tuple", "patterns": "4x4"}}, "the limit is 2,000,000"),
        ({"evaluator": {"kind": "n-tuple", "patterns": "windows"}}, "unknown set of checkers patterns"),
        ({"evaluator": {"kind": "n-tuple", "patterns": []}}, "evaluator.patterns must be text"),
    ],
)
def test_bad_recipes_are_refused(changes, reason):
    with pytest.raises(SettingError, match=reason):
        small_recipe("lifetime", **changes)
