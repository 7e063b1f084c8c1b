"""Strategies that a DEAP toolbox drives, through its `select`, `mate` and `mutate`."""

import random
from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from deap import base

from snowball.engine.evaluators.base import Evaluator
from snowball.errors import SettingError
from snowball.evolution.own_code import own_function
from snowball.evolution.strategies.base import NO_PARENT, Context, Figures, Strategy
from snowball.evolution.strategies.individuals import Individual, individual, rated, selected, vary
from snowball.evolution.strategies.watching import Watched
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, StepSize, between

# With what each is called.
OPERATORS = {"select": ("individuals", "k"), "mate": ("first", "second"), "mutate": ("individual",)}


def no_crossover(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    return first, second


def spread_founders(context: Context, count: int, sigma: float) -> np.ndarray:
    """Founders may be copies, or all zeros, and selection needs something to choose between."""
    weights = context.founders(count)
    copies = weights[1 if context.start_from is None else len(context.start_from) :]
    copies += np.float32(sigma) * context.stream("spread").standard_normal(copies.shape, np.float32)
    return weights


@dataclass(kw_only=True)
class ToolboxStrategy(Strategy):
    """Each operator that is given takes the place of the strategy's own."""

    select: Any = None
    mate: Any = None
    mutate: Any = None

    def __post_init__(self) -> None:
        for name, arguments in OPERATORS.items():
            setattr(self, name, own_function(f"strategy.{name}", getattr(self, name), arguments))

    @abstractmethod
    def register_operators(self, toolbox: base.Toolbox) -> None: ...

    def make_toolbox(self) -> base.Toolbox:
        toolbox = base.Toolbox()
        self.register_operators(toolbox)
        vars(toolbox).update({name: code.thing for name in OPERATORS if (code := getattr(self, name))})
        return toolbox

    def start(self, context: Context) -> None:
        self.context, self.toolbox = context, self.make_toolbox()
        vars(self.toolbox).update(
            {name: Watched(name, code) for name in OPERATORS if (code := getattr(self, name))}
        )


class MuPlusLambda(ToolboxStrategy):
    """Parents have children in turn, all of them play, and `select` picks the next parents from them all."""

    saved = ("best", "weights", "sigmas", "rows")

    def adopt(self, weights: np.ndarray, sigma: float) -> None:
        """Begin with these parents. `rows` is where each stood in the generation before."""
        given = self.context.start_from
        self.best, self.weights, self.sigmas = weights[0], weights, np.full_like(weights, sigma)
        self.rows = np.full(len(weights), NO_PARENT)
        if given is not None and given.sigmas is not None:
            self.sigmas = given.sigmas[given.fittest(len(weights))]

    def _clone(self, parent: int) -> Individual:
        return individual(self.weights[parent], self.rows[parent], self.sigmas[parent])

    def new_children(self) -> list[Individual]:
        return [self._clone(number % len(self.weights)) for number in range(self.size - len(self.weights))]

    def breed(self, children: list[Individual], crossover: float, mutation: float) -> np.ndarray:
        """The parents, and then the children once they are varied."""
        lineage = [(row, NO_PARENT) for row in self.rows]
        for child in children:
            partner = None
            if self.toolbox.mate is not no_crossover and random.random() < crossover:
                partner = self._clone(random.randrange(len(self.weights)))
                vary("mate", self.toolbox.mate, child, partner)
            if random.random() < mutation:
                vary("mutate", self.toolbox.mutate, child)
            lineage.append((child.row, NO_PARENT if partner is None else partner.row))
        self.lineage = np.array(lineage)
        self.step_sizes = np.array([*self.sigmas, *(child.strategy for child in children)], np.float32)
        self.candidates = np.array([*self.weights, *children])
        return self.candidates

    def tell(self, fitness: np.ndarray) -> Figures:
        assert self.step_sizes is not None
        population = rated(self.candidates, fitness)
        # DEAP keeps the order of equals, so shuffle: a tie must favour nobody.
        shuffled = [population[row] for row in self.context.stream("ties").permutation(len(population))]
        self.rows = np.array(selected(self.toolbox.select, shuffled, len(self.weights)))
        self.weights, self.sigmas = self.candidates[self.rows], self.step_sizes[self.rows]
        self.best = self.candidates[max(self.rows, key=lambda row: population[row].fitness)]
        return {"step_size": float(self.sigmas.mean())}


@dataclass
class Deap(MuPlusLambda):
    """A user's toolbox. `survivors` of 0 is half the population."""

    kind = "deap"

    population: Annotated[int, between(2, MAX_POPULATION)] = 64
    survivors: Annotated[int, between(0, MAX_POPULATION)] = 0
    crossover: Chance = 0.5
    mutation: Chance = 1.0
    sigma: StepSize = 0.05

    @property
    def size(self) -> int:
        return self.population

    def check(self, evaluator: Evaluator) -> None:
        if not (self.select and self.mutate):
            raise SettingError("a toolbox needs select and mutate registered, and may have mate")
        if self.survivors >= self.population:
            raise SettingError(f"strategy.survivors must be less than the population of {self.population}")

    def register_operators(self, toolbox: base.Toolbox) -> None:
        toolbox.mate = no_crossover

    def start(self, context: Context) -> None:
        super().start(context)
        self.adopt(spread_founders(context, self.survivors or self.population // 2, self.sigma), self.sigma)

    def ask(self) -> np.ndarray:
        return self.breed(self.new_children(), self.crossover, self.mutation)

    def tell(self, fitness: np.ndarray) -> Figures:
        figures = super().tell(fitness)
        # Most operators have a size of their own, and leave the step sizes as they began.
        return figures if np.ptp(self.sigmas) else None
