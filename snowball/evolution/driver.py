"""Running any ask/tell object so that it repeats, and so that it can be taken up again from a checkpoint."""

import contextlib
import random
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from snowball.engine.search.noise import MirroredPairs
from snowball.errors import FileError, SettingError, brief, whole_number
from snowball.evolution.strategies.base import Candidates, Context, first_objective
from snowball.players.runs.log import COLUMNS
from snowball.support.limits import MAX_POPULATION, MAX_WEIGHT_SIZE

State = dict[str, np.ndarray]
_RUNS_OWN = {*COLUMNS, "cpu_seconds"} - {"step_size", "diversity"}
_global_generators = threading.RLock()


@contextlib.contextmanager
def seeded_globals(context: Context, purpose: str) -> Iterator[None]:
    """DEAP, pycma and neat-python draw from the global generators: lend them a stream, then put them back."""
    with _global_generators:
        callers = random.getstate(), np.random.get_state()
        seed = int(context.stream(purpose).integers(2**32))
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(callers[0])
            np.random.set_state(callers[1])


def digest(candidates: Candidates) -> int:
    return zlib.crc32(np.asarray(candidates).tobytes())


class Driver:
    """A strategy that names no `saved` attributes is restored by telling a new one the same fitness again."""

    def __init__(self, strategy: Any, name: str, context: Context) -> None:
        self.strategy, self.name, self.context = strategy, name, context
        self.saved: tuple[str, ...] | None = getattr(strategy, "saved", None)
        self._told: list[np.ndarray] = []
        self._digests: list[int] = []
        if hasattr(strategy, "start"):
            with seeded_globals(context, "start"):
                strategy.start(context)
        self.best = self._best_or(context.weights)

    def _checked(self, what: str, weights: Any, dimensions: int) -> np.ndarray:
        try:
            return self.context.evaluator.checked(weights, dimensions)
        except SettingError as error:
            is_array = isinstance(weights, np.ndarray) and weights.dtype.kind == "f" and weights.size
            if is_array and not np.abs(weights).max() <= MAX_WEIGHT_SIZE:
                at = self.context.generation
                raise SettingError(
                    f"the weights ran away in generation {at}: lower the sigma or the rate"
                ) from None
            raise SettingError(f"{what} of the strategy {self.name}: {error}") from None

    def _best_or(self, fittest: np.ndarray) -> np.ndarray:
        best = getattr(self.strategy, "best", None)
        return self._checked("best", fittest if best is None else best, 1).copy()

    def ask(self, generation: int) -> Candidates:
        self.context.go_to(generation)
        with seeded_globals(self.context, "ask"):
            asked = self.strategy.ask()
        if not isinstance(asked, MirroredPairs):
            asked = self._checked("ask()", asked, 2).copy()
            whole_number(f"the number of candidates from {self.name}", len(asked), 1, MAX_POPULATION)
        self._asked = asked
        return asked

    def tell(self, fitness: np.ndarray) -> Mapping[str, Any]:
        if self.saved is None:
            self._told.append(fitness)
            self._digests.append(digest(self._asked))
        with seeded_globals(self.context, "tell"):
            figures = self.strategy.tell(fitness.copy())
        self.best = self._best_or(self._asked[int(first_objective(fitness).argmax())])
        figures = figures if isinstance(figures, Mapping) else {}
        if taken := [name for name in figures if name in _RUNS_OWN]:
            raise SettingError(
                f"tell() of {self.name} returns {taken[0]}, which the run logs itself: rename it"
            )
        return figures

    def notes(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The parents and step sizes of those just asked for. A population's file holds a row of each."""
        lineage, sigmas = (getattr(self.strategy, name, None) for name in ("lineage", "step_sizes"))
        if lineage is not None and np.shape(lineage) != (len(self._asked), 2):
            raise SettingError(
                f"the lineage of {self.name} must have two parents for each of {len(self._asked)} "
                f"individuals, not shape {np.shape(lineage)}"
            )
        # A user's strategy may well use this name for something else.
        fits = sigmas is not None and np.shape(sigmas) == (len(self._asked), self.context.evaluator.size)
        return lineage, sigmas if fits else None

    def snapshot(self) -> Callable[[], State]:
        """The state as it is now. A long history is joined only if a checkpoint is written."""
        if self.saved is not None:
            state = {name: self._as_array(name) for name in self.saved}
            return lambda: state
        count = len(self._told)
        return lambda: {
            "told": np.concatenate(self._told[:count] or [np.zeros(0)]),
            "sizes": np.array([len(fitness) for fitness in self._told[:count]], np.int64),
            "digests": np.array(self._digests[:count], np.int64),
        }

    def _as_array(self, name: str) -> np.ndarray:
        value = getattr(self.strategy, name, None)
        with contextlib.suppress(ValueError):
            if (array := np.array(value)).dtype.kind in "biuf":
                return array
        raise SettingError(
            f"the state of {self.name} cannot be saved: {name} is {brief(value)}, and not an array. "
            "Without `saved`, a run resumes by replaying its fitness"
        )

    def restore(self, state: State, generation: int) -> None:
        if self.saved is None:
            self._replay(state, generation)
            return
        for name in self.saved:
            if name in state:
                setattr(self.strategy, name, state[name].copy() if state[name].ndim else state[name].item())

    def _replay(self, state: State, generations: int) -> None:
        if state.keys() != {"told", "sizes", "digests"} or len(state["sizes"]) != generations:
            raise FileError(f"the checkpoint does not hold the history that {self.name} resumes from")
        history = np.split(state["told"], np.cumsum(state["sizes"])[:-1])
        for generation, (expected, fitness) in enumerate(zip(state["digests"], history, strict=False), 1):
            if digest(self.ask(generation)) != expected:
                raise FileError(
                    f"the state of {self.name} cannot be restored: it now asks for other candidates in "
                    f"generation {generation}. Its code has changed, or the seed does not decide its "
                    "random numbers"
                )
            self.tell(fitness)
