"""What a strategy is: `ask` gives a generation's weights, `tell` takes their fitness, and its state can be
taken and restored."""

import contextlib
import copy
import random
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.arena.batches import Played
from snowball.engine.cluster.executor import Executor
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.graph import Graph
from snowball.engine.search.noise import MirroredPairs
from snowball.errors import FileError, SettingError
from snowball.players.genomes import Genome, Weights
from snowball.players.runs.population import Population
from snowball.support.limits import MAX_WEIGHT_SIZE
from snowball.support.settings import as_table
from snowball.support.streams import stream

Candidates = np.ndarray | MirroredPairs
# What `tell` may add to the generation's row. Numbers become columns of the log.
Figures = Mapping[str, Any] | None
State = dict[str, ArrayLike]
NO_PARENT = -1
_global_generators = threading.RLock()


@dataclass
class Context:
    """What a strategy may know of its run. The loop keeps it up to date.

    `random` is new in each generation, and depends only on the seed and the generation.
    """

    genome: Genome
    seed: int
    start_from: Population | None = None
    executor: Executor = field(default_factory=lambda: Executor(1))
    generation: int = 0
    # Which of the run's populations this is. The main one is 0.
    population: int = 0
    random: np.random.Generator = field(init=False)
    # The generation's games, once they are played, and the number that its first individual has in them.
    played: Played | None = None
    first_player: int = 0

    def __post_init__(self) -> None:
        self.go_to(self.generation)

    def go_to(self, generation: int) -> None:
        self.generation, self.played = generation, None
        self.random = self.stream("strategy")

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, f"{purpose}{self.population or ''}", self.generation)

    @contextlib.contextmanager
    def seeded(self, purpose: str) -> Iterator[None]:
        """DEAP, pycma and neat-python draw from the global generators: seed them, and then put them back."""
        with _global_generators:
            callers = random.getstate(), np.random.get_state()
            seed = int(self.stream(purpose).integers(2**32))
            random.seed(seed)
            np.random.seed(seed)
            try:
                yield
            finally:
                random.setstate(callers[0])
                np.random.set_state(callers[1])

    @property
    def evaluator(self) -> Evaluator:
        return self.genome.evaluator

    @property
    def weights(self) -> np.ndarray:
        """Where each of the run's populations starts: a new player's weights, or those of `--from`."""
        if self.start_from is not None:
            return self.start_from.best.copy()
        return self.genome.initial_vector(stream(self.seed, "founders", 0))

    def founders(self, count: int) -> np.ndarray:
        """New individuals, or the fittest of `--from`."""
        if self.start_from is not None:
            return self.start_from.weights[self.start_from.fittest(count)]
        random = stream(self.seed, "founders", self.population)
        return np.array([self.genome.initial_vector(random) for _ in range(count)])

    def annealed(self, generations: int, fall: float = 0.9) -> float:
        """A rate's share, which drops from 1 by `fall` over this many generations, and then stays."""
        return 1 - fall * min((self.generation - 1) / generations, 1)

    def checked(self, source: str, weights: Any, dimensions: int) -> np.ndarray:
        """A copy of the weights that `source` gave, if they can play."""
        try:
            return self.genome.checked(weights, dimensions).copy()
        except SettingError as error:
            is_array = isinstance(weights, np.ndarray) and weights.dtype.kind == "f" and weights.size
            if is_array and not np.abs(weights).max() <= MAX_WEIGHT_SIZE:
                raise SettingError(
                    f"the weights ran away in generation {self.generation}: lower the sigma or the rate"
                ) from None
            raise SettingError(f"{source}: {error}") from None


def under(prefix: str, state: State) -> State:
    return {prefix + name: value for name, value in state.items()}


def part_of(state: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): state[name] for name in state if name.startswith(prefix)}


def first_objective(fitness: np.ndarray) -> np.ndarray:
    return fitness if fitness.ndim == 1 else fitness[:, 0]


class Strategy(ABC):
    """A built-in one is a dataclass of its settings. A recipe holds one, and each run works on a copy."""

    kind: str
    usual_fitness = "random"
    # Whether `tell` needs the games' moves.
    learns: ClassVar[bool] = False
    # How many times the population's weights stand in memory at a generation's peak, as measured.
    copies: ClassVar[int] = 3
    # Whether its state rests on a user's word, and so is checked.
    is_users: ClassVar[bool] = False
    # The attributes, arrays or numbers, that are its state.
    saved: ClassVar[tuple[str, ...]] = ("best",)

    population: int
    context: Context
    # The weights that stand for the generation.
    best: np.ndarray
    # For each candidate of the latest `ask`: two rows of the generation before, and its weights' step sizes.
    lineage: np.ndarray | None = None
    step_sizes: np.ndarray | None = None

    @property
    def size(self) -> int:
        """How many individuals play in a generation. Most strategies have a setting for it."""
        return self.population

    def table(self) -> dict[str, Any]:
        """The `[strategy]` table that makes it."""
        return as_table(self)

    def check(self, genome: Genome) -> None:
        """Refuse settings that do not fit each other or the genome."""
        # Adding noise to a graph's weights would break it.
        if isinstance(genome, Weights) and isinstance(genome.evaluator, Graph):
            raise SettingError(f"{self.kind} cannot evolve a graph: set strategy.kind to neat or gp")

    def started(self, context: Context) -> Self:
        """A copy that is ready for its first generation."""
        strategy = copy.copy(self)
        with context.seeded("start"):
            strategy.start(context)
        return strategy

    def start(self, context: Context) -> None:
        self.context, self.best = context, context.weights

    @abstractmethod
    def ask(self) -> Candidates: ...

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> Figures:
        """Higher is better. With several objectives, each candidate has a row."""

    def check_takes_migrants(self) -> None:
        if type(self).welcome is Strategy.welcome:
            raise SettingError(
                f"{self.kind} takes no migrants: use another strategy, or islands.migrants = 0"
            )

    def welcome(self, migrants: np.ndarray) -> None:
        """Take in these rows of weights from another island, just after `tell`."""
        raise NotImplementedError

    @property
    def optimiser(self) -> object:
        """The ask/tell object that callbacks see."""
        return self

    def state(self) -> State | None:
        """All that the next generation needs, as arrays that stay as they are. None if it cannot be taken."""
        return {name: np.array(getattr(self, name)) for name in self.saved}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Take a `state`, just after `start`."""
        for name in self.saved:
            fresh, stored = np.asarray(getattr(self, name)), state.get(name)
            if stored is None or (stored.dtype, stored.shape) != (fresh.dtype, fresh.shape):
                raise FileError(f"the checkpoint's strategy/{name} does not fit the recipe in run.json")
            setattr(self, name, stored.copy() if stored.ndim else stored.item())
