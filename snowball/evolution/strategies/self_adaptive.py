"""Self-adaptive (μ+λ), as in Blondie24: each weight carries its own step size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from deap import base, tools

from snowball.engine.evaluators.base import SteppedWeight
from snowball.evolution.strategies.base import Context
from snowball.evolution.strategies.individuals import Individual
from snowball.evolution.strategies.toolboxes import MuPlusLambda, no_crossover
from snowball.support.settings import Individuals, StepSize


def log_normal_mutation(
    child: Individual, max_sigma: float, stepped: Sequence[SteppedWeight] = ()
) -> tuple[Individual]:
    """DEAP's mutESLogNormal is another rule: it adds a noise term that all the weights share."""
    for_sigmas, for_weights, whole_steps = child.luck
    inherited = np.array(child)
    tau = np.float32((2 * np.sqrt(len(child) - len(stepped))) ** -0.5)
    child.strategy[:] = np.minimum(child.strategy * np.exp(tau * for_sigmas), np.float32(max_sigma))
    child += child.strategy * for_weights
    for gene, steps in zip(stepped, whole_steps, strict=False):
        child[gene.index] = np.clip(inherited[gene.index] + gene.step * steps, gene.low, gene.high)
    return (child,)


@dataclass
class SelfAdaptive(MuPlusLambda):
    kind = "self-adaptive"

    parents: Individuals = 15
    children: Individuals = 15
    sigma: StepSize = 0.05
    max_sigma: StepSize = 0.5

    @property
    def size(self) -> int:
        return self.parents + self.children

    def register_operators(self, toolbox: base.Toolbox) -> None:
        toolbox.register("select", tools.selBest)
        toolbox.mate = no_crossover
        toolbox.register("mutate", log_normal_mutation, max_sigma=self.max_sigma)

    def start(self, context: Context) -> None:
        super().start(context)
        if not self.mutate:
            self.toolbox.register("mutate", self.toolbox.mutate, stepped=context.evaluator.stepped)
        self.adopt(context.founders(self.parents), self.sigma)

    def ask(self) -> np.ndarray:
        children, evaluator, draws = (
            self.new_children(),
            self.context.evaluator,
            self.context.stream("mutation"),
        )
        for_sigmas, for_weights = draws.standard_normal((2, self.children, evaluator.size), np.float32)
        whole_steps = draws.integers(-1, 2, (len(evaluator.stepped), self.children)).T
        for child, luck in zip(children, zip(for_sigmas, for_weights, whole_steps, strict=True), strict=True):
            child.luck = luck
        return self.breed(children, crossover=1, mutation=1)
