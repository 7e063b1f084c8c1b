"""Genetic programming (Koza, 1992) with DEAP's trees: a formula over the graph's inputs."""

import functools
import operator
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from deap import gp

from snowball.engine.evaluators.graph import Graph, Node, formula
from snowball.errors import SettingError
from snowball.evolution.strategies.base import NO_PARENT, Context, Figures
from snowball.evolution.strategies.graphs import GraphStrategy
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, Individuals, between

# Each function as the graph's operation, with the weight of its second argument.
_FUNCTIONS = {
    operator.add: ("sum", 1),
    operator.sub: ("sum", -1),
    operator.mul: ("product", 1),
    min: ("min", 1),
    max: ("max", 1),
}
_BY_NAME = {function.__name__: node for function, node in _FUNCTIONS.items()}
_TRIES = 20


def _constant() -> int:
    """Whole and small: it reads well, and sums of whole measures stay exact."""
    return random.randint(2, 9)


def primitives(names: Sequence[str]) -> gp.PrimitiveSet:
    made = gp.PrimitiveSet("formula", 0)
    for function in _FUNCTIONS:
        made.addPrimitive(function, 2)
    for name in names:
        made.terminals[object].append(gp.Terminal(name, True, object))
    made.terms_count += len(names)
    made.addEphemeralConstant(_constant.__name__, _constant)
    return made


def graph_of(tree: gp.PrimitiveTree, names: Sequence[str]) -> list[Node]:
    graph: list[Node] = []

    def source(rest: Iterator[Any]) -> int:
        """Add the subtree that comes next, and return where its value is."""
        item = next(rest)
        if item.arity:
            operation, weight = _BY_NAME[item.name]
            graph.append(Node(operation, 0, [(source(rest), 1), (source(rest), weight)]))
        elif item.value in names:
            return names.index(item.value)
        else:
            graph.append(Node("sum", item.value))
        return len(names) + len(graph) - 1

    root = source(iter(tree))
    return graph or [Node("sum", 0, [(root, 1)])]


@dataclass
class Gp(GraphStrategy):
    """The `survivors` play again beside their children. A tree has at most `nodes`, counting its leaves."""

    kind = "gp"

    population: Annotated[int, between(2, MAX_POPULATION)] = 64
    survivors: Individuals = 16
    crossover: Chance = 0.3
    nodes: Annotated[int, between(3, 49)] = 25

    def check_room(self, evaluator: Graph) -> None:
        if self.survivors >= self.population:
            raise SettingError(f"strategy.survivors must be less than the population of {self.population}")
        if evaluator.nodes < self.nodes or evaluator.links < self.nodes - 1:
            raise SettingError(
                f"a tree of {self.nodes} nodes needs evaluator.nodes of {self.nodes} and evaluator.links of "
                f"{self.nodes - 1}, or more"
            )

    def start(self, context: Context) -> None:
        super().start(context)
        self.primitives = primitives(self.evaluator.names)
        self.leaves = {leaf.name: leaf for leaf in self.primitives.terminals[object]}
        self.functions = {function.name: function for function in self.primitives.primitives[object]}
        # Everyone descends from the formula that only counts material.
        self.parents = [(gp.PrimitiveTree([self.leaves[self.evaluator.names[0]]]), NO_PARENT)]

    def _scaled(self, nodes: list[Any]) -> list[Any]:
        """Half of the time, times a constant."""
        constant = self.leaves[_constant.__name__]
        return [self.functions["mul"], constant(), *nodes] if random.random() < 0.5 else nodes

    def _graft(self, tree: gp.PrimitiveTree) -> None:
        """Add an input to the tree or a subtree, or subtract one: a small step, which DEAP's rarely are."""
        place = tree.searchSubtree(random.choice([0, random.randrange(len(tree))]))
        leaf = self.leaves[random.choice(self.evaluator.names)]
        function = self.functions[random.choice(["add", "sub"])]
        tree[place] = [function, *self._scaled(tree[place]), *self._scaled([leaf])]

    def _mutate(self, tree: gp.PrimitiveTree) -> None:
        small = functools.partial(gp.genGrow, min_=0, max_=2)
        mutations = [
            functools.partial(gp.mutUniform, expr=small, pset=self.primitives),
            functools.partial(gp.mutNodeReplacement, pset=self.primitives),
            functools.partial(gp.mutEphemeral, mode="one"),
            gp.mutShrink,
        ]
        random.choice(mutations + [self._graft] * len(mutations))(tree)

    def _child(self, others: set[str]) -> tuple[gp.PrimitiveTree, tuple[int, int]]:
        """Try for one that is new and within the limit, or else copy a parent."""
        for _ in range(_TRIES):
            (parent, row), (partner, partners_row) = random.choices(self.parents, k=2)
            child, mates = gp.PrimitiveTree(parent), random.random() < self.crossover
            if mates:
                gp.cxOnePoint(child, gp.PrimitiveTree(partner))
            else:
                self._mutate(child)
            if len(child) <= self.nodes and self._formula(child) not in others:
                return child, (row, partners_row if mates else NO_PARENT)
        return parent, (row, NO_PARENT)

    def _formula(self, tree: gp.PrimitiveTree) -> str:
        return formula(self.evaluator, self.evaluator.encode(graph_of(tree, self.evaluator.names)))

    def ask(self) -> np.ndarray:
        self.trees = [tree for tree, _ in self.parents]
        lineage, formulas = [(row, NO_PARENT) for _, row in self.parents], set(map(self._formula, self.trees))
        while len(self.trees) < self.population:
            child, parents = self._child(formulas)
            self.trees.append(child)
            lineage.append(parents)
            formulas.add(self._formula(child))
        self.lineage = np.array(lineage)
        return self.enter([graph_of(tree, self.evaluator.names) for tree in self.trees])

    def tell(self, fitness: np.ndarray) -> Figures:
        rows = np.argsort(-self.merits(fitness), kind="stable")[: self.survivors].tolist()
        self.parents = [(self.trees[row], row) for row in rows]
        best = self.trees[rows[0]]
        return self.figures() | {"nodes": len(best), "formula": self._formula(best)}

    def population_as_data(self) -> Any:
        """Each parent's tree, as the names and constants in it, and its row."""
        return [
            ([item.name if item.arity else item.value for item in tree], row) for tree, row in self.parents
        ]

    def take_population(self, data: Any) -> None:
        def item(word: str | int) -> Any:
            if isinstance(word, str):
                return (self.functions | self.leaves)[word]
            constant = self.leaves[_constant.__name__]()
            constant.value = word
            return constant

        with self.context.seeded("restore"):  # a constant draws a value as it is made
            self.parents = [(gp.PrimitiveTree(map(item, words)), row) for words, row in data]
