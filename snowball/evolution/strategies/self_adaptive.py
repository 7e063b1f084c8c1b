"""Self-adaptive (μ+λ), as in Blondie24: each weight carries its own step size."""

from dataclasses import dataclass

import numpy as np

from snowball.evolution.strategies.base import Brood, Context, Individual, State, Strategy, fittest_rows
from snowball.players.runs.population import Population
from snowball.support.settings import Individuals, StepSize


@dataclass(frozen=True)
class SelfAdaptive(Strategy):
    kind = "self-adaptive"

    parents: Individuals = 15
    children: Individuals = 15
    sigma: StepSize = 0.05
    max_sigma: StepSize = 0.5

    @property
    def size(self) -> int:
        return self.parents + self.children

    def start(self, context: Context, given: Population | None) -> State:
        weights = context.founders(self.parents, given)
        sigmas = np.full_like(weights, self.sigma)
        if given is not None and given.sigmas is not None:
            sigmas = given.sigmas[given.fittest(self.parents)]
        return {"best": weights[0], "weights": weights, "sigmas": sigmas}

    def generate(self, context: Context, state: State) -> Brood:
        # DEAP's mutESLogNormal is another rule: it adds a noise term that all the weights share.
        random, evaluator = context.random("mutation"), context.evaluator
        of_child = np.arange(self.children) % self.parents
        inherited, shape = state["weights"][of_child], (self.children, evaluator.size)
        tau = np.float32((2 * np.sqrt(evaluator.size - len(evaluator.stepped))) ** -0.5)
        sigmas = state["sigmas"][of_child] * np.exp(tau * random.standard_normal(shape, np.float32))
        np.minimum(sigmas, np.float32(self.max_sigma), out=sigmas)
        weights = inherited + sigmas * random.standard_normal(shape, np.float32)
        for gene in evaluator.stepped:
            moved = inherited[:, gene.index] + gene.step * random.integers(-1, 2, self.children)
            weights[:, gene.index] = np.clip(moved, gene.low, gene.high)
        return Brood(np.concatenate([state["weights"], weights]), np.concatenate([state["sigmas"], sigmas]))

    def update(self, context: Context, state: State, population: list[Individual]) -> State:
        rows = fittest_rows(context, population, self.parents)
        brood = population[0].brood
        weights = np.asarray(brood.weights)[rows]
        return {"best": weights[0], "weights": weights, "sigmas": np.asarray(brood.sigmas)[rows]}

    def step_size(self, state: State) -> float:
        return float(state["sigmas"].mean())
