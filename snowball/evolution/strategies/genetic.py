"""A generational genetic algorithm: tournaments, uniform crossover, Gaussian mutation and elites."""

import random
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from deap import base, tools

from snowball.engine.evaluators.base import Evaluator
from snowball.errors import SettingError
from snowball.evolution.strategies.base import NO_PARENT, Context, Figures
from snowball.evolution.strategies.individuals import Individual, individual, rated, selected, vary
from snowball.evolution.strategies.toolboxes import ToolboxStrategy, spread_founders
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, StepSize, between


# These two are DEAP's cxUniform and mutGaussian, without their Python loop over the weights.
def uniform_crossover(child: Individual, partner: Individual) -> tuple[Individual, Individual]:
    from_partner, _, _ = child.luck
    child[from_partner], partner[from_partner] = partner[from_partner], child[from_partner]
    return child, partner


def gaussian_mutation(child: Individual, sigma: float, chance: float) -> tuple[Individual]:
    _, normal, uniform = child.luck
    child += np.float32(sigma) * normal * (uniform < chance)
    return (child,)


@dataclass
class Genetic(ToolboxStrategy):
    kind = "genetic"
    saved = ("best", "weights", "lineage")

    population: Annotated[int, between(2, MAX_POPULATION)] = 64
    elites: Annotated[int, between(0, MAX_POPULATION)] = 4
    tournament: Annotated[int, between(1, 100)] = 3
    crossover: Chance = 0.7
    mutation: Chance = 0.2
    sigma: StepSize = 0.05

    @property
    def size(self) -> int:
        return self.population

    def check(self, evaluator: Evaluator) -> None:
        if self.elites >= self.population:
            raise SettingError(f"strategy.elites must be less than the population of {self.population}")

    def register_operators(self, toolbox: base.Toolbox) -> None:
        toolbox.register("select", tools.selTournament, tournsize=self.tournament)
        toolbox.register("mate", uniform_crossover)
        toolbox.register("mutate", gaussian_mutation, sigma=self.sigma, chance=self.mutation)

    def start(self, context: Context) -> None:
        super().start(context)
        self.weights = spread_founders(context, self.population, self.sigma)
        self.best, self.lineage = self.weights[0], np.full((self.population, 2), NO_PARENT)

    def ask(self) -> np.ndarray:
        return self.weights

    def _member(self, row: int) -> Individual:
        return individual(self.weights[row], row, np.full_like(self.best, self.sigma))

    def tell(self, fitness: np.ndarray) -> Figures:
        population, draws = rated(self.weights, fitness), self.context.stream("variation")
        ranked = [member.row for member in tools.selBest(population, self.population)]
        count = self.population - self.elites
        random.seed(int(draws.integers(2**63)))
        mothers, fathers = np.reshape(selected(self.toolbox.select, population, 2 * count), (2, count))
        shape = count, len(self.best)
        mates, from_father = draws.random(count) < self.crossover, draws.random(shape) < 0.5
        normal, uniform = draws.standard_normal(shape, np.float32), draws.random(shape, np.float32)

        children = [self._member(row) for row in mothers]
        for number, child in enumerate(children):
            child.luck = from_father[number], normal[number], uniform[number]
            if mates[number]:
                vary("mate", self.toolbox.mate, child, self._member(fathers[number]))
            vary("mutate", self.toolbox.mutate, child)

        elites = ranked[: self.elites]
        couples = zip(mothers, np.where(mates, fathers, NO_PARENT), strict=True)
        self.lineage = np.array([*((row, NO_PARENT) for row in elites), *couples])
        self.best, self.weights = self.weights[ranked[0]], np.array([*self.weights[elites], *children])
        return None if self.mutate else {"step_size": self.sigma}
