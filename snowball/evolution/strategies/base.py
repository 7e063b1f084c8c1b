"""What every strategy is: settings, and pure functions from one explicit state to the next."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from deap import base, tools

from snowball.engine.arena.batches import Played
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.search.noise import MirroredPairs
from snowball.players.runs.population import Population
from snowball.support.streams import stream

# Arrays by name. They are never changed in place, so keeping the dict is a checkpoint.
State = dict[str, np.ndarray]


class Fitness(base.Fitness):
    weights = (1.0,)


@dataclass(frozen=True)
class Context:
    """What a strategy may know of its run."""

    evaluator: Evaluator
    seed: int
    generation: int
    threads: int | None = None
    # The generation's games, once they are played.
    played: Played | None = None

    def random(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose, self.generation)

    def annealed(self, generations: int, fall: float = 0.9) -> float:
        """A rate's share, which drops from 1 by `fall` over this many generations, and then stays."""
        return 1 - fall * min((self.generation - 1) / generations, 1)

    def founders(self, count: int, given: Population | None) -> np.ndarray:
        """New individuals, or the fittest of those given."""
        if given is not None:
            return given.weights[given.fittest(count)]
        random = self.random("founders")
        return np.array([self.evaluator.initial_weights(random) for _ in range(count)])

    def centre(self, given: Population | None) -> np.ndarray:
        return self.founders(1, None)[0] if given is None else given.best


@dataclass(frozen=True, eq=False)
class Brood:
    """One generation's weights, a row for each individual, with their step sizes if they carry any."""

    weights: np.ndarray | MirroredPairs
    sigmas: np.ndarray | None = None

    def diversity(self) -> float:
        """How far individuals lie from their mean: the root mean square over all weights."""
        if isinstance(self.weights, MirroredPairs):
            return float(np.sqrt(np.mean(self.weights.sigma**2)))
        return float(np.sqrt(self.weights.var(axis=0).mean()))


@dataclass(frozen=True, eq=False)
class Individual:
    """A row of a brood, as DEAP's selection, statistics and CMA-ES take it."""

    brood: Brood
    row: int
    fitness: Fitness = field(default_factory=Fitness)

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        return self.brood.weights[self.row]


def fittest_rows(context: Context, population: list[Individual], count: int) -> list[int]:
    # selBest keeps the order of equals, so shuffle: a tie must favour nobody.
    shuffled = [population[row] for row in context.random("ties").permutation(len(population))]
    return [individual.row for individual in tools.selBest(shuffled, count)]


class Strategy(ABC):
    """Every state has `best`: the weights that stand for the generation."""

    kind: ClassVar[str]
    usual_fitness: ClassVar[str] = "random"
    # Whether `update` needs the games' moves.
    learns: ClassVar[bool] = False

    @property
    @abstractmethod
    def size(self) -> int:
        """How many individuals play in a generation."""

    def check(self, evaluator: Evaluator) -> None:  # noqa: B027
        """Refuse settings that do not fit each other or the evaluator."""

    @abstractmethod
    def start(self, context: Context, given: Population | None) -> State:
        """The state before generation 1, from a saved population if one is given."""

    @abstractmethod
    def generate(self, context: Context, state: State) -> Brood: ...

    @abstractmethod
    def update(self, context: Context, state: State, population: list[Individual]) -> State: ...

    @abstractmethod
    def step_size(self, state: State) -> float: ...
