import random

import numpy as np
import pytest

import morris
from snowball import Player, checkers
from snowball.engine.evaluators.graph import OPERATIONS, Graph, Node, formula
from snowball.engine.game.encoding import input_bits
from snowball.errors import SettingError
from tests.core import random_boards
from tests.engine.game import noughts
from tests.twins import graph as twin


def plain_inputs(evaluator, board):
    game = evaluator.game
    if evaluator.inputs == "measures":
        return [measure.function(board.position) for measure in game.measures.values()]
    bits = input_bits(game, np.array([board.position]))[0]
    return [bits @ game.material, *bits]


def random_graph(rng, inputs):
    graph = []
    for sources in range(inputs, inputs + rng.randint(1, 8)):
        operation = rng.choice(OPERATIONS)
        choices = [rng.randrange(sources), rng.randrange(sources), rng.randrange(sources), sources - 1]
        chosen = rng.sample(choices, rng.randint(operation in OPERATIONS[3:], 4))
        graph.append(Node(operation, rng.uniform(-1, 1), [(each, rng.uniform(-1, 1)) for each in chosen]))
    return graph


@pytest.mark.parametrize("game", [checkers.GAME, morris.GAME], ids=lambda game: game.name)
@pytest.mark.parametrize("inputs", ["board", "measures"])
def test_the_kernel_is_its_twin(game, inputs):
    evaluator, rng, boards = Graph(game, inputs, 8, 32), random.Random(1), random_boards(game, 6, 1)
    for _ in range(40):
        weights = evaluator.encode(random_graph(rng, len(evaluator.names)))
        assert np.array_equal(evaluator.encode(evaluator.decode(weights)), weights)
        for board in boards:
            expected = twin.graph(plain_inputs(evaluator, board), weights, 8)
            assert Player(evaluator, weights).evaluate(board) == pytest.approx(expected, 1e-4, 1e-4)


@pytest.mark.parametrize("game", [checkers.GAME, morris.GAME], ids=lambda game: game.name)
@pytest.mark.parametrize("inputs", ["board", "measures"])
def test_a_new_graph_searches_as_material_does(game, inputs):
    evaluator = Graph(game, inputs)
    player = Player(evaluator, evaluator.initial_weights(None), 3)
    for board in random_boards(game, 8, 2):
        assert player.analyse(board).score == Player("material", depth=3, game=game).analyse(board).score


# Room for 3 nodes and 4 links. The graph has 2 and 3, on 11 inputs.
@pytest.mark.parametrize(
    ("index", "number", "cause"),
    [
        *((0, number, "number of nodes") for number in (-1, 3, 0.5)),
        *((1, number, "unknown operation") for number in (-1, 6, 1.5)),
        *((3, number, "number of links") for number in (-1, 3, 1.5, 1e5)),
        (6, 0, "has no link"),
        *((10, number, "earlier node") for number in (-1, 11, 0.5, 1e5)),
        (14, 12, "earlier node"),
        *((index, 1, "not zero") for index in (7, 16, 17)),
    ],
)
def test_what_is_no_graph_is_refused(index, number, cause):
    evaluator = Graph(checkers.GAME, "measures", 3, 4)
    good = evaluator.encode([Node("tanh", 0, [(8, 1)]), Node("min", 0, [(0, 1), (11, 1)])])
    bad = evaluator.checked(good).copy()
    bad[index] = number
    with pytest.raises(SettingError, match=cause):
        evaluator.checked([good, bad], 2)


def test_a_formula_gathers_its_terms():
    evaluator = Graph(morris.GAME, "measures")
    lead, threats, node = 0, evaluator.names.index("threats"), len(evaluator.names)
    graph = [
        Node("sum", 2),
        Node("sum", 3, [(node, 1)]),
        Node("product", 0, [(lead, 1), (node + 1, 1)]),
        Node("max", 0, [(threats, 1), (lead, 2)]),
        Node("sum", -4, [(node + 3, -1), (node + 2, 1), (lead, 1), (threats, 1), (threats, -1)]),
    ]
    assert formula(evaluator, evaluator.encode(graph)) == "6 * lead - max(threats, 2 * lead) - 4"
    with pytest.raises(SettingError, match="network"):
        formula(evaluator, evaluator.encode([Node("tanh", 0, [(lead, 1)])]))


def test_a_formula_opens_brackets_only_to_get_shorter():
    evaluator = Graph(morris.GAME, "measures")
    lead, pieces, node = 0, 1, len(evaluator.names)
    graph = [
        Node("sum", 3),
        Node("sum", 0, [(lead, 1), (pieces, 1)]),
        Node("product", 0, [(node, 1), (node + 1, 1)]),
    ]
    assert formula(evaluator, evaluator.encode(graph)) == "3 * (lead + pieces)"
    graph.append(Node("sum", 0, [(node + 2, 1), (pieces, -2)]))
    assert formula(evaluator, evaluator.encode(graph)) == "3 * lead + pieces"


@pytest.mark.parametrize("given", [[lambda position: 0], [len, len], len])
def test_measures_need_names_of_their_own(given):
    with pytest.raises(SettingError, match="each with a name of its own"):
        noughts.make(measures=given)
