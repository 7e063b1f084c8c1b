"""DEAP's CMA-ES. It keeps a full covariance matrix, so it suits a few hundred weights."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from deap import cma

from snowball.errors import SettingError
from snowball.evolution.strategies.base import Context, Figures, Strategy
from snowball.evolution.strategies.operators import rated
from snowball.players.genomes import Genome
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import StepSize, between

MAX_CMA_WEIGHTS = 1000


@dataclass
class Cma(Strategy):
    kind = "cma"
    saved = ("best", "centroid", "sigma", "C", "pc", "ps", "update_count")

    population: Annotated[int, between(4, MAX_POPULATION)] = 64
    sigma: StepSize = 0.1

    def check(self, genome: Genome) -> None:
        super().check(genome)
        if genome.size > MAX_CMA_WEIGHTS:
            raise SettingError(
                f"the cma strategy takes at most {MAX_CMA_WEIGHTS} weights, and {genome} has "
                f"{genome.size}: use a smaller evaluator, such as piece-square, or the mirrored strategy"
            )

    def _take(self, search: cma.Strategy) -> None:
        self.centroid, self.sigma, self.C = search.centroid, search.sigma, search.C
        self.pc, self.ps, self.update_count = search.pc, search.ps, search.update_count
        self.best = self.centroid.astype(np.float32)

    def start(self, context: Context) -> None:
        super().start(context)
        self._take(cma.Strategy(self.best.astype(np.float64), self.sigma, lambda_=self.population))

    def ask(self) -> np.ndarray:
        search = cma.Strategy(self.centroid, float(self.sigma), lambda_=self.population, cmatrix=self.C)
        search.pc, search.ps, search.update_count = self.pc, self.ps, self.update_count
        # DEAP samples along the eigenvectors, which each CPU picks in its own way where eigenvalues are
        # equal. The symmetric square root of the covariance gives the same distribution, and is unique.
        root = search.BD @ search.B.T
        normal = self.context.stream("samples").standard_normal((self.population, len(self.best)))
        self._search, self.asked = search, (self.centroid + self.sigma * normal @ root).astype(np.float32)
        return self.asked

    def tell(self, fitness: np.ndarray) -> Figures:
        self._search.update(rated(self.asked, fitness))
        self._take(self._search)
        return {"step_size": float(self.sigma * np.sqrt(np.diag(self.C).mean()))}
