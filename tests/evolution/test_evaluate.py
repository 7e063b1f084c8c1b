import array
import random

import distributed
import numpy as np
import pytest
from deap import algorithms, base, tools

import snowball
from snowball import evaluate
from snowball.engine.game.encoding import input_bits
from snowball.errors import SettingError

# Weights add to material: these cancel it, turn it upside down, and leave it.
MATERIAL = snowball.checkers.GAME.material
BLIND, GIVER, COUNTER = -MATERIAL, -2 * MATERIAL, 0 * MATERIAL
NOISE = np.random.default_rng(0).normal(0, 0.1, (6, 128))


@pytest.mark.parametrize("options", [{}, {"pairing": "round-robin"}, {"opponents": ["random", "material:1"]}])
def test_scores_follow_strength(options):
    blind, counter, giver = evaluate([BLIND, COUNTER, GIVER], "piece-square", rounds=20, **options)
    assert 0 <= giver < blind < counter <= 1
    assert counter > 0.7


def test_pairs_share_their_points():
    scores = evaluate([COUNTER, GIVER, GIVER, COUNTER], "piece-square", pairing="pairs")
    assert scores[0] + scores[1] == scores[2] + scores[3] == 1
    assert min(scores[0], scores[3]) > 0.8


def test_only_the_weights_and_the_seed_decide():
    scores = evaluate(NOISE, "piece-square", threads=1).tolist()
    for same in (NOISE.tolist(), (array.array("d", row) for row in NOISE)):
        assert evaluate(same, "piece-square", threads=3).tolist() == scores
    assert (
        evaluate(NOISE, "piece-square", seed=1).tolist() != evaluate(NOISE, "piece-square", seed=2).tolist()
    )


def test_a_new_population_gets_new_openings_unless_seeded():
    def scores_of_one(**options):
        return {evaluate([NOISE[0], w], "piece-square", opponents="material", **options)[0] for w in NOISE}

    assert len(scores_of_one(seed=1)) == 1 < len(scores_of_one())


def test_depths():
    def score(opponent, **options):
        return evaluate([COUNTER], "piece-square", opponents=opponent, seed=0, rounds=10, **options)[0]

    deep = snowball.load_player("material", depth=4)
    assert score(deep) == score("material:4") < score("material") == score(deep, depth=2)
    assert score("material:2", depth=4) > score("material")


@pytest.mark.parametrize(
    ("options", "scores"),
    [
        ({}, [0.575, 0.5, 0.5, 0.464, 0.475, 0.5]),
        ({"pairing": "round-robin", "seed": 3}, [0.48, 0.53, 0.48, 0.4, 0.55, 0.56]),
        ({"opponents": ["random", "material"], "depth": 1}, [0.725, 0.7, 0.725, 0.675, 0.7, 0.775]),
    ],
)
def test_released_calls_keep_their_scores(options, scores):
    assert evaluate(NOISE, "piece-square", **options).round(3).tolist() == scores


def test_players_score_as_their_weights_do(small_run):
    population = small_run.population()
    players = [population.player(index) for index in range(len(population))]
    scores = evaluate(population.weights, population.evaluator).tolist()
    assert evaluate(population, depth=2).tolist() == evaluate(players, depth=2).tolist() == scores
    assert (
        evaluate(players).tolist()
        == evaluate(population).tolist()
        == evaluate(population, depth=1).tolist()
        != scores
    )
    assert len(evaluate([small_run, population, "random"])) == len(population) + 2


def test_mixed_players_and_budgets():
    deep, giver = snowball.load_player("material", nodes=2000), snowball.Player("piece-square", GIVER, 1)
    best, middle, worst = evaluate([deep, "material:1", giver], pairing="round-robin")
    assert best > middle > worst
    few, many = (evaluate([deep], opponents="material:3", nodes=nodes)[0] for nodes in (5, 5000))
    assert few < 0.5 < many
    assert evaluate(["random", snowball.load_player("material", 2, "morris")])[0] < 0.3


def test_the_games_come_back():
    scores, games = evaluate(NOISE, "piece-square", return_games=True)
    assert scores.tolist() == evaluate(NOISE, "piece-square").tolist()
    assert scores == pytest.approx(games.mean((games.result + 1) / 2))
    moves = games.arrays()
    for individual, game, first, result, plies in zip(
        games.individual, games.game, games.moved_first, games.result, games.plies, strict=True
    ):
        own = (moves["game"] == game) & (moves["player"] == individual)
        assert moves["ply"][own].tolist() == list(range(0 if first else 1, plies, 2))
        assert set(moves["result"][own]) == {result}
    steps = games._played.steps
    positions = np.column_stack([steps["own"], steps["foe"], steps["extra"]])
    np.testing.assert_array_equal(moves["inputs"], input_bits(snowball.checkers.GAME, positions))
    assert evaluate([], return_games=True)[1].arrays()["inputs"].shape == (0, 128)


def test_a_scheduler_changes_nothing():
    def played(**options):
        players = [snowball.Player("piece-square", NOISE[0], 2), "material:100n", "random"]
        scores, games = evaluate(players, rounds=2, return_games=True, **options)
        return games.arrays() | {"scores": scores}

    settings = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None, "set_as_default": False}
    with distributed.Client(processes=False, **settings) as client:
        np.testing.assert_equal(played(scheduler=client), played())


def test_another_game_and_nobody():
    assert evaluate(np.zeros((1, 36)), "features", game="morris", opponents="random")[0] > 0.8
    assert evaluate([], "dense").shape == (0,)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"population": COUNTER}, "whole population"),
        ({"population": 3}, "sequence of weight vectors"),
        ({"population": [COUNTER]}, "nobody to play"),
        ({"population": [[1, 2], [3, 4]]}, "takes 128 weights"),
        ({"population": [COUNTER, [1]]}, "equal length"),
        ({"population": NOISE * np.nan}, "finite"),
        ({"population": NOISE[:3], "pairing": "pairs"}, "even"),
        ({"evaluator": None}, "need an evaluator"),
        ({"population": ["material", "random"]}, "evaluators of their own"),
        ({"population": "material", "evaluator": None}, "sequence of weight vectors or players"),
        ({"nodes": 0}, "nodes"),
        ({"evaluator": len}, "decorate"),
        ({"evaluator": snowball.load_player("material").evaluator, "game": "morris"}, "is for checkers"),
        ({"pairing": "round robin"}, "did you mean 'round-robin'"),
        ({"pairing": "pairs", "opponents": "material"}, "not both"),
        ({"opponents": []}, "empty"),
        ({"rounds": 0}, "rounds"),
        ({"rounds": 100_000}, "1,200,000 games"),
        ({"depth": 0}, "depth"),
        ({"seed": -1}, "seed"),
        ({"opening_plies": -1}, "opening_plies"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(SettingError, match=message):
        evaluate(**{"population": NOISE, "evaluator": "piece-square"} | changes)


def strength(weights):
    return snowball.match(snowball.Player("piece-square", weights), "random", depth=2, games=100).score


def test_a_deap_loop_learns():
    class Fitness(base.Fitness):
        weights = (1.0,)

    class Individual(list):
        def __init__(self, weights):
            super().__init__(weights)
            self.fitness = Fitness()

    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate, evaluator="piece-square")
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.3, indpb=0.2)
    random.seed(1)
    population = [Individual(random.gauss(w, 0.3) for w in BLIND.tolist()) for _ in range(40)]
    before = strength(np.mean(population, axis=0))
    for _ in range(15):
        for individual, score in zip(population, toolbox.evaluate(population), strict=True):
            individual.fitness.values = (score,)
        population = algorithms.varAnd(tools.selTournament(population, 40, 3), toolbox, 0.7, 0.5)
    assert strength(np.mean(population, axis=0)) > before + 0.15


def test_pycma_learns():
    import cma

    # One weight for each kind of piece, on all of its squares.
    search = cma.CMAEvolutionStrategy(BLIND[::32], 0.3, {"seed": 1, "verbose": -9})
    for _ in range(8):
        vectors = search.ask()
        search.tell(vectors, -evaluate([v.repeat(32) for v in vectors], "piece-square", opponents="random"))
    assert strength(search.mean.repeat(32)) > strength(BLIND) + 0.15
