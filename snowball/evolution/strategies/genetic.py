"""A generational genetic algorithm: tournaments, uniform crossover, Gaussian mutation and elites."""

import contextlib
import random
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from deap import tools

from snowball.engine.evaluators.base import Evaluator
from snowball.errors import SettingError
from snowball.evolution.strategies.base import Brood, Context, Individual, State, Strategy
from snowball.players.runs.population import Population
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, StepSize, between

_global_random = threading.Lock()


@contextlib.contextmanager
def _seeded_global_random(seed: int) -> Iterator[None]:
    """DEAP's selection draws from the global generator: lend it a stream, then put it back."""
    with _global_random:
        callers = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(callers)


@dataclass(frozen=True)
class Genetic(Strategy):
    kind = "genetic"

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

    def _mutated(self, weights: np.ndarray, chance: float, draws: np.random.Generator) -> np.ndarray:
        steps = np.float32(self.sigma) * draws.standard_normal(weights.shape, np.float32)
        return weights + steps * (draws.random(weights.shape, np.float32) < chance)

    def start(self, context: Context, given: Population | None) -> State:
        weights = context.founders(self.population, given)
        # Founders may be copies, or all zeros, and selection needs something to choose between.
        distinct = 1 if given is None else len(given)
        weights[distinct:] = self._mutated(weights[distinct:], 1, context.random("spread"))
        return {"best": weights[0], "weights": weights}

    def generate(self, context: Context, state: State) -> Brood:
        return Brood(state["weights"])

    def update(self, context: Context, state: State, population: list[Individual]) -> State:
        draws, weights, count = context.random("variation"), state["weights"], self.population - self.elites
        ranked = [individual.row for individual in tools.selBest(population, self.population)]
        with _seeded_global_random(int(draws.integers(2**63))):
            parents = [parent.row for parent in tools.selTournament(population, 2 * count, self.tournament)]
        # DEAP's crossovers loop over weights in Python, and those that swap slices corrupt arrays.
        mothers, fathers = weights[parents[:count]], weights[parents[count:]]
        from_father = (draws.random((count, 1)) < self.crossover) & (draws.random(mothers.shape) < 0.5)
        children = self._mutated(np.where(from_father, fathers, mothers), self.mutation, draws)
        elites = weights[ranked[: self.elites]]
        return {"best": weights[ranked[0]], "weights": np.concatenate([elites, children])}

    def step_size(self, state: State) -> float:
        return self.sigma
