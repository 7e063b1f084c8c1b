"""An evolution strategy that moves one mean, by which of each mirrored pair did better."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.evolution.strategies.base import Brood, Context, Individual, State, Strategy
from snowball.players.runs.population import Population
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Generations, StepSize, between


@dataclass(frozen=True)
class Mirrored(Strategy):
    kind = "mirrored"
    usual_fitness = "pairs"

    pairs: Annotated[int, between(1, MAX_POPULATION // 2)] = 128
    sigma: StepSize = 0.05
    rate: Annotated[float, between(0, 100)] = 0.002
    # The rate falls to a tenth over this many generations. It is not the run's length, so that a run
    # that is extended equals one that was that long from the start.
    anneal: Generations = 1000

    @property
    def size(self) -> int:
        return 2 * self.pairs

    def start(self, context: Context, given: Population | None) -> State:
        return {"best": context.centre(given)}

    def generate(self, context: Context, state: State) -> Brood:
        offsets = context.random("offsets").integers(NOISE_SPAN, size=self.pairs)
        sigma = np.full_like(state["best"], self.sigma)
        return Brood(MirroredPairs(state["best"], sigma, context.seed, offsets))

    def update(self, context: Context, state: State, population: list[Individual]) -> State:
        pairs = population[0].brood.weights
        assert isinstance(pairs, MirroredPairs)
        fitness = np.array([individual.fitness.wvalues[0] for individual in population])
        leads = fitness[0::2] - fitness[1::2]
        if not leads.any():
            return state
        rate = self.rate * context.annealed(self.anneal)
        factors = (rate * leads / np.sqrt(np.sum(leads**2))).astype(np.float32)
        # Summed in order and not by BLAS, whose order depends on the CPU and its threads.
        step = np.zeros_like(state["best"])
        for pair in np.flatnonzero(factors):
            step += factors[pair] * pairs.noise(int(pair))
        return {"best": state["best"] + step}

    def step_size(self, state: State) -> float:
        return self.sigma
