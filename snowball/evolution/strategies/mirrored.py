"""An evolution strategy that moves one mean, by which of each mirrored pair did better."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.evolution.strategies.base import Figures, Strategy, first_objective
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Generations, StepSize, between


@dataclass
class Mirrored(Strategy):
    kind = "mirrored"
    usual_fitness = "pairs"
    saved: ClassVar[tuple[str, ...]] = ("best",)
    _fall: ClassVar[float] = 0.9

    pairs: Annotated[int, between(1, MAX_POPULATION // 2)] = 128
    sigma: StepSize = 0.05
    rate: Annotated[float, between(0, 100)] = 0.002
    # The rate falls to a tenth over this many generations. It is not the run's length, so that a run
    # that is extended equals one that was that long from the start.
    anneal: Generations = 1000

    @property
    def size(self) -> int:
        return 2 * self.pairs

    def ask(self) -> MirroredPairs:
        offsets = self.context.stream("offsets").integers(NOISE_SPAN, size=self.pairs)
        self.asked = MirroredPairs(self.best, self._sigmas(), self.context.seed, offsets)
        return self.asked

    def _sigmas(self) -> np.ndarray:
        return np.full_like(self.best, self.sigma)

    def _step(self, leads: np.ndarray) -> np.ndarray:
        rate = self.rate * self.context.annealed(self.anneal, self._fall)
        return self.asked.weighted_noise(rate * leads / np.sqrt(np.sum(leads**2)))

    def tell(self, fitness: np.ndarray) -> Figures:
        points = first_objective(fitness)
        leads = points[0::2] - points[1::2]
        if leads.any():
            self.best = self.best + self._step(leads)
        return {"step_size": self.sigma}
