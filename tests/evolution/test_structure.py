"""The strategies that evolve a graph's shape."""

import ast
import os
import random
import sys

import neat
import numpy as np
import pytest
from deap import gp

import morris
import snowball
from benchmarks.graph import grown
from snowball import Player, Recipe, plots
from snowball.engine.evaluators.graph import Graph, formula
from snowball.errors import SettingError
from snowball.evolution.strategies import gp as trees
from snowball.evolution.strategies.neat import graph_of, spawn_counts
from snowball.plots.structure import species_sizes
from tests.core import random_boards
from tests.engine.evaluators.test_graph import plain_inputs
from tests.small import assert_same_run, evolve, run_command

SMALL = {
    "generations": 8,
    "population_every": 1,
    "fitness": {"rounds": 1},
    "search": {"depth": 1, "max_plies": 30},
    "measure": {"depth": 1, "games": 2, "final_games": 4},
}
RECIPES = {
    "neat": {"population": 16, "species": 3, "add_node": 0.8},
    "morris-formula": {"population": 12, "survivors": 4},
}


def small(name):
    return Recipe(base=name, strategy=RECIPES[name], **SMALL)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return {name: evolve(small(name), tmp_path_factory.mktemp("runs") / name, threads=1) for name in RECIPES}


@pytest.mark.parametrize("name", RECIPES)
def test_threads_and_a_resume_in_another_process_change_no_bit(name, runs, tmp_path):
    run = evolve(small(name), tmp_path / "run", generations=4, threads=2)
    other_hashes = os.environ | {"PYTHONHASHSEED": "7"}
    done = run_command("evolve", "--resume", run.path, "--generations", 8, "--threads", 2, env=other_hashes)
    assert done.returncode == 0, done.stderr
    assert_same_run(run, runs[name])
    assert np.array_equal(run.population().weights, runs[name].population().weights)
    if name == "morris-formula":
        assert f"Formula: {formula(run.best().evaluator, run.best().weights)}\n" in done.stdout


@pytest.mark.parametrize("name", RECIPES)
def test_survivors_name_themselves_as_their_parent(name, runs):
    before, after = runs[name].population(7), runs[name].population(8)
    assert (after.parents[:, 0] >= 0).all()
    assert np.array_equal(after.weights[0], before.weights[after.parents[0, 0]])


@pytest.mark.parametrize("inputs", ["board", "measures"])
def test_a_graph_agrees_with_neat_python(inputs):
    strategy = grown(inputs, generations=15, population=8)
    evaluator, operations = strategy.evaluator, set()
    for genome in strategy.before.values():
        graph = graph_of(genome, strategy.config)
        operations |= {node.operation for node in graph}
        network, player = (
            neat.nn.FeedForwardNetwork.create(genome, strategy.config),
            Player(evaluator, evaluator.encode(graph)),
        )
        for board in random_boards(evaluator.game, 5, 1):
            (expected,) = network.activate([float(value) for value in plain_inputs(evaluator, board)])
            assert player.evaluate(board) == pytest.approx(expected, abs=1e-4)
    assert operations == {"sum", "relu", "tanh"}


@pytest.mark.parametrize(
    ("name", "changes", "column", "most"),
    [
        ("neat", {"evaluator.nodes": 2, "evaluator.links": 12, "strategy.add_node": 1}, "hidden_nodes", 1),
        ("morris-formula", {"strategy.nodes": 3, "evaluator.nodes": 3, "evaluator.links": 2}, "nodes", 3),
    ],
)
def test_outgrowing_the_room_does_not_end_a_run(name, changes, column, most, tmp_path):
    run = evolve(small(name).replace(changes), tmp_path / "run")
    assert (run.generations, run.log[column].max()) == (8, most)


def test_a_tree_its_graph_and_its_formula_agree():
    evaluator, boards = Graph(morris.GAME, "measures"), random_boards(morris.GAME, 3, 1)
    primitives = trees.primitives(evaluator.names)
    random.seed(1)
    for _ in range(300):
        tree = gp.PrimitiveTree(gp.genHalfAndHalf(primitives, 0, 3))
        weights = evaluator.encode(trees.graph_of(tree, evaluator.names))
        text = formula(evaluator, weights)
        leaves = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name | ast.Constant)]
        assert 2 * sum(getattr(leaf, "id", "") not in ("min", "max") for leaf in leaves) - 1 <= len(tree)
        for board in boards:
            names = dict(zip(evaluator.names, plain_inputs(evaluator, board), strict=True))
            expected = eval(str(tree), primitives.context | names)
            assert Player(evaluator, weights).evaluate(board) == eval(text, names) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evaluator": "graph"}, "mirrored cannot evolve a graph"),
        ({"evaluator": "graph", "strategy": "genetic"}, "genetic cannot evolve a graph"),
        ({"strategy": "neat"}, "neat evolves graphs"),
        ({"strategy": "gp"}, "gp evolves graphs"),
        ({"base": "neat", "evaluator": {"links": 8}}, "founders have 11 links"),
        ({"base": "neat", "evaluator": {"inputs": "x"}}, "must be board or measures"),
        ({"base": "neat", "strategy": {"species": 99}}, "at most 16 species"),
        ({"base": "morris-formula", "evaluator": {"links": 8}}, "a tree of 25 nodes needs"),
    ],
)
def test_parts_that_do_not_fit_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        Recipe(**settings)


def test_neat_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "neat", None)
    with pytest.raises(SettingError, match=r"snowball\[neat\]"):
        Recipe.load("neat")


def test_a_start_is_refused_before_a_folder_is_made(runs, tmp_path):
    with pytest.raises(SettingError, match="cannot start from a player"):
        evolve(small("neat"), tmp_path / "run", start_from=runs["neat"])
    assert not (tmp_path / "run").exists()


def test_the_plots_show_every_link_and_species(runs, small_run, tmp_path):
    run = runs["neat"]
    links = [line for line in plots.network(run).lines if line.get_gid() == "link"]
    assert len(links) == run.log["links"][-1]
    sizes = species_sizes(run).values()
    assert {sum(row.values()) for row in sizes} == {16}
    assert len(plots.species(run).collections) == len(set().union(*sizes))
    for plot in (plots.network, plots.species):
        with pytest.raises(SettingError):
            plot(small_run)
    page = snowball.plots.report(list(runs.values()), tmp_path / "report.html", depth=1, games=2).read_text()
    assert (page.count("A thicker link"), page.count("Each band is a species")) == (2, 1)
    assert "Not drawn" not in page


def test_a_file_with_a_built_in_recipes_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "neat").write_text("strategy = 'snes'")
    with pytest.raises(SettingError, match=r"give \./neat"):
        Recipe.load("neat")
    assert Recipe.load("./neat").strategy.kind == "snes"


@pytest.mark.parametrize("name", RECIPES)
def test_resuming_breeds_no_past_generation_again(name, runs, tmp_path, monkeypatch):
    kind, asked = type(small(name).strategy), []
    monkeypatch.setattr(
        kind, "ask", lambda self, ask=kind.ask: asked.append(self.context.generation) or ask(self)
    )
    run = evolve(small(name), tmp_path, generations=1)
    for total in range(2, 9):
        snowball.evolve(resume=run, generations=total, progress=False)
    assert asked == list(range(1, 9))
    assert_same_run(run, runs[name])
    assert np.array_equal(run.population().weights, runs[name].population().weights)


def test_one_large_species_among_small_ones_still_fits_the_population(tmp_path):
    assert spawn_counts([1, 0, 0, 0], [61, 1, 1, 1], 64, 4) == [52, 4, 4, 4]
    run = evolve(small("neat").replace({"strategy.species": 4, "search.max_plies": 40}), tmp_path)
    assert {sum(sizes.values()) for sizes in species_sizes(run).values()} == {16}
