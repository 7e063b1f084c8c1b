"""The separable natural evolution strategy (SNES): a mean, and a step size for each weight."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.evolution.strategies.base import Context, Figures, Strategy, first_objective
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, Generations, StepSize, between


def centred_ranks(fitness: np.ndarray) -> np.ndarray:
    """Utilities that sum to 0, and whose sizes sum to 1. Equals share a rank, as games often tie."""
    ordered = np.sort(fitness)
    ranks = np.searchsorted(ordered, fitness, "left") + np.searchsorted(ordered, fitness, "right")
    centred = ranks - len(fitness)
    return centred / max(np.abs(centred).sum(), 1)


@dataclass
class Snes(Strategy):
    kind = "snes"
    saved = ("best", "sigmas")

    pairs: Annotated[int, between(1, MAX_POPULATION // 2)] = 64
    sigma: StepSize = 0.05
    rate: Annotated[float, between(0, 100)] = 0.5
    sigma_rate: Chance = 0.05
    anneal: Generations = 1000

    @property
    def size(self) -> int:
        return 2 * self.pairs

    def start(self, context: Context) -> None:
        super().start(context)
        self.sigmas = np.full_like(self.best, self.sigma)

    def ask(self) -> MirroredPairs:
        offsets = self.context.stream("offsets").integers(NOISE_SPAN, size=self.pairs)
        self.asked = MirroredPairs(self.best, self.sigmas, self.context.seed, offsets)
        return self.asked

    def tell(self, fitness: np.ndarray) -> Figures:
        utilities = centred_ranks(first_objective(fitness))
        # A pair's difference moves the mean, and its sum the step sizes. Summed in order, and not by BLAS.
        mean_gradient, sigma_gradient = np.zeros_like(self.best), np.zeros_like(self.best)
        for pair, (plus, minus) in enumerate(utilities.astype(np.float32).reshape(-1, 2)):
            noise = self.asked.noise(pair)
            mean_gradient += (plus - minus) * noise
            sigma_gradient += (plus + minus) * noise * noise
        rate = self.rate * self.context.annealed(self.anneal)
        self.best = self.best + np.float32(rate) * self.sigmas * mean_gradient
        self.sigmas = self.sigmas * np.exp(np.float32(self.sigma_rate / 2) * sigma_gradient)
        return {"step_size": float(self.sigmas.mean())}
