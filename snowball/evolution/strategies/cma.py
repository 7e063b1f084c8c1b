"""DEAP's CMA-ES. It keeps a full covariance matrix, so it suits a few hundred weights."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from deap import cma

from snowball.engine.evaluators.base import Evaluator
from snowball.errors import SettingError
from snowball.evolution.strategies.base import Brood, Context, Individual, State, Strategy
from snowball.players.runs.population import Population
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import StepSize, between

MAX_CMA_WEIGHTS = 1000
_KEPT = ("centroid", "sigma", "C", "BD", "pc", "ps", "update_count")


def _state_of(strategy: cma.Strategy) -> State:
    state = {name: np.array(getattr(strategy, name)) for name in _KEPT}
    return state | {"best": state["centroid"].astype(np.float32)}


@dataclass(frozen=True)
class Cma(Strategy):
    kind = "cma"

    population: Annotated[int, between(4, MAX_POPULATION)] = 64
    sigma: StepSize = 0.1

    @property
    def size(self) -> int:
        return self.population

    def check(self, evaluator: Evaluator) -> None:
        if evaluator.size > MAX_CMA_WEIGHTS:
            raise SettingError(
                f"the cma strategy takes at most {MAX_CMA_WEIGHTS} weights, and {evaluator} has "
                f"{evaluator.size}: use a smaller evaluator, such as piece-square, or the mirrored strategy"
            )

    def start(self, context: Context, given: Population | None) -> State:
        centroid = context.centre(given).astype(np.float64)
        return _state_of(cma.Strategy(centroid, self.sigma, lambda_=self.population))

    def generate(self, context: Context, state: State) -> Brood:
        # As DEAP samples, but from the run's stream and not from NumPy's global one.
        normal = context.random("samples").standard_normal((self.population, context.evaluator.size))
        return Brood((state["centroid"] + state["sigma"] * normal @ state["BD"].T).astype(np.float32))

    def update(self, context: Context, state: State, population: list[Individual]) -> State:
        strategy = cma.Strategy(
            state["centroid"], float(state["sigma"]), lambda_=self.population, cmatrix=state["C"]
        )
        strategy.pc, strategy.ps, strategy.update_count = state["pc"], state["ps"], int(state["update_count"])
        strategy.update(list(population))
        return _state_of(strategy)

    def step_size(self, state: State) -> float:
        return float(state["sigma"] * np.sqrt(np.diag(state["C"]).mean()))
