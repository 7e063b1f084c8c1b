"""What every strategy is: `ask` gives a generation's weights, and `tell` takes their fitness.

A user's strategy needs only those two methods. The rest of `Strategy` is optional, and has its defaults here.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from snowball.engine.arena.batches import Played
from snowball.engine.cluster.executor import Executor
from snowball.engine.compiled.threads import thread_count
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.search.noise import MirroredPairs
from snowball.players.runs.population import Population
from snowball.support.streams import stream

Candidates = np.ndarray | MirroredPairs
# What `tell` may add to the generation's row. Numbers become columns of the log.
Figures = Mapping[str, Any] | None
NO_PARENT = -1


@dataclass
class Context:
    """What a strategy may know of its run. The loop keeps it up to date.

    `random` is new in each generation, and depends only on the seed and the generation.
    """

    evaluator: Evaluator
    seed: int
    start_from: Population | None = None
    threads: int | None = None
    generation: int = 0
    random: np.random.Generator = field(init=False)
    # The generation's games, once they are played.
    played: Played | None = None
    # Where they were played, and so where to learn from them.
    executor: Executor = field(init=False)

    def __post_init__(self) -> None:
        self.executor = Executor(thread_count(self.threads))
        self.go_to(self.generation)

    def go_to(self, generation: int) -> None:
        self.generation, self.played = generation, None
        self.random = self.stream("strategy")

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose, self.generation)

    @property
    def weights(self) -> np.ndarray:
        """Where the run starts: a new player's weights, or those of `--from`."""
        return self.founders(1)[0] if self.start_from is None else self.start_from.best.copy()

    def founders(self, count: int) -> np.ndarray:
        """New individuals, or the fittest of `--from`."""
        if self.start_from is not None:
            return self.start_from.weights[self.start_from.fittest(count)]
        random = stream(self.seed, "founders", 0)
        return np.array([self.evaluator.initial_weights(random) for _ in range(count)])

    def annealed(self, generations: int, fall: float = 0.9) -> float:
        """A rate's share, which drops from 1 by `fall` over this many generations, and then stays."""
        return 1 - fall * min((self.generation - 1) / generations, 1)


def first_objective(fitness: np.ndarray) -> np.ndarray:
    return fitness if fitness.ndim == 1 else fitness[:, 0]


class Strategy(ABC):
    """A built-in one is a dataclass of its settings. A recipe holds one, and each run works on a copy."""

    kind: ClassVar[str]
    usual_fitness: ClassVar[str] = "random"
    # Whether `tell` needs the games' moves.
    learns: ClassVar[bool] = False
    # The attributes, arrays or numbers, that make a checkpoint. With None, a run resumes by telling a new
    # strategy every generation's fitness again.
    saved: ClassVar[tuple[str, ...] | None] = None

    context: Context
    # The weights that stand for the generation. Without them, it is the fittest candidate.
    best: np.ndarray
    # For each candidate of the latest `ask`: two rows of the generation before, and its weights' step sizes.
    lineage: np.ndarray | None = None
    step_sizes: np.ndarray | None = None

    @property
    @abstractmethod
    def size(self) -> int:
        """How many individuals play in a generation."""

    def check(self, evaluator: Evaluator) -> None:  # noqa: B027
        """Refuse settings that do not fit each other or the evaluator."""

    def fresh(self) -> Self:
        return copy.copy(self)

    def start(self, context: Context) -> None:
        self.context, self.best = context, context.weights

    @abstractmethod
    def ask(self) -> Candidates: ...

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> Figures:
        """Higher is better. With several objectives, each candidate has a row."""
