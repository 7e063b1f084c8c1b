"""The separable natural evolution strategy (SNES): a mean, and a step size for each weight."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.evolution.strategies.base import Brood, Context, Individual, State, Strategy
from snowball.players.runs.population import Population
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, Generations, StepSize, between


def centred_ranks(fitness: np.ndarray) -> np.ndarray:
    """Utilities that sum to 0, and whose sizes sum to 1. Equals share a rank, as games often tie."""
    ordered = np.sort(fitness)
    ranks = np.searchsorted(ordered, fitness, "left") + np.searchsorted(ordered, fitness, "right")
    centred = ranks - len(fitness)
    return centred / max(np.abs(centred).sum(), 1)


@dataclass(frozen=True)
class Snes(Strategy):
    kind = "snes"

    pairs: Annotated[int, between(1, MAX_POPULATION // 2)] = 64
    sigma: StepSize = 0.05
    rate: Annotated[float, between(0, 100)] = 0.5
    sigma_rate: Chance = 0.05
    anneal: Generations = 1000

    @property
    def size(self) -> int:
        return 2 * self.pairs

    def start(self, context: Context, given: Population | None) -> State:
        best = context.centre(given)
        return {"best": best, "sigmas": np.full_like(best, self.sigma)}

    def generate(self, context: Context, state: State) -> Brood:
        offsets = context.random("offsets").integers(NOISE_SPAN, size=self.pairs)
        return Brood(MirroredPairs(state["best"], state["sigmas"], context.seed, offsets))

    def update(self, context: Context, state: State, population: list[Individual]) -> State:
        pairs = population[0].brood.weights
        assert isinstance(pairs, MirroredPairs)
        utilities = centred_ranks(np.array([individual.fitness.wvalues[0] for individual in population]))
        # A pair's difference moves the mean, and its sum the step sizes. Summed in order, and not by BLAS.
        mean_gradient, sigma_gradient = np.zeros_like(state["best"]), np.zeros_like(state["best"])
        for pair, (plus, minus) in enumerate(utilities.astype(np.float32).reshape(-1, 2)):
            noise = pairs.noise(pair)
            mean_gradient += (plus - minus) * noise
            sigma_gradient += (plus + minus) * noise * noise
        rate = self.rate * context.annealed(self.anneal)
        return {
            "best": state["best"] + np.float32(rate) * state["sigmas"] * mean_gradient,
            "sigmas": state["sigmas"] * np.exp(np.float32(self.sigma_rate / 2) * sigma_gradient),
        }

    def step_size(self, state: State) -> float:
        return float(state["sigmas"].mean())
