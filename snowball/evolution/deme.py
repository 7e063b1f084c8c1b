"""A deme is one population of a run as it evolves: its strategy, hall of fame and latest generation."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from snowball.contests.nash import nash_mixture
from snowball.engine.search.budget import Budget
from snowball.engine.search.noise import MirroredPairs
from snowball.errors import FileError, SettingError
from snowball.evolution.fitness import Fitness
from snowball.evolution.games import Games
from snowball.evolution.populations import Design
from snowball.evolution.strategies.base import Context, State, first_objective, part_of, under
from snowball.evolution.strategies.resuming import Trail
from snowball.players.runs.log import Row
from snowball.players.runs.population import Population
from snowball.support.digests import describe

# From a row of weights for each player to the last one's score against each of the others.
Trial = Callable[[np.ndarray], np.ndarray]


class Hall:
    """A population's past bests, kept as opponents so that it does not forget how to beat them.

    `members` has a row for each, the oldest first. With `nash`, `scores` is their crosstable.
    DEAP's HallOfFame ranks by fitness, which means nothing across generations here.
    """

    def __init__(self, fitness: Fitness, start: np.ndarray) -> None:
        self._fitness, self._is_open = fitness, "hall" in fitness.meetings
        self._keep(np.tile(start, (int(self._is_open), 1)), np.full((1, 1), 0.5))

    def _keep(self, members: np.ndarray, scores: np.ndarray) -> None:
        self.members, self.scores = members, scores
        self.mixture = nash_mixture(scores) if self._fitness.nash else None

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Members' numbers. With no mixture to follow, all come once before any comes again."""
        if self.mixture is None:
            return np.resize(random.permutation(len(self.members)), count)
        return random.choice(len(self.members), count, p=self.mixture)

    def admit(self, best: np.ndarray, generation: int, trial: Trial) -> None:
        """A full hall drops its oldest member, or with `nash` the oldest of those with the least weight."""
        size, interval = self._fitness.size or 0, self._fitness.interval or 1
        if not self._is_open or generation % interval:
            return
        members = np.array([*self.members, best])
        if not self._fitness.nash:
            self.members = members[-size:]
            return
        row = trial(members)
        scores = np.block([[self.scores, 1 - row[:, None]], [row, 0.5]])
        kept = np.arange(len(members))
        if len(members) > size:
            kept = np.delete(kept, nash_mixture(scores).argmin())
        self._keep(members[kept], scores[np.ix_(kept, kept)])

    def state(self) -> dict[str, np.ndarray]:
        return {"past": self.members, **({"scores": self.scores} if self._fitness.nash else {})}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        members, scores = state.get("past", np.zeros(())), state.get("scores", self.scores)
        has_crosstable = scores.shape == members.shape[:1] * 2 or not (self._is_open and self._fitness.nash)
        if members.shape[1:] != self.members.shape[1:] or not has_crosstable:
            raise FileError("the checkpoint's weights do not fit the recipe in run.json")
        self._keep(members, scores)


class Deme:
    """In each generation it is asked, told and closed, in that order."""

    def __init__(self, design: Design, context: Context) -> None:
        self.design, self.fitness, self.context = design, design.fitness, context
        self.strategy = design.strategy.started(context)
        self.trail, self.hall = Trail(self.strategy), Hall(self.fitness, self.strategy.best)
        self._code_at_first = self._describe_code()

    def ask(self, generation: int) -> None:
        context, strategy = self.context, self.strategy
        context.go_to(generation)
        self._before = strategy.best
        with context.seeded("ask"):
            self.candidates = strategy.ask()
        if isinstance(self.candidates, np.ndarray):
            self.candidates = context.checked("the population", self.candidates, 2)
        self.lineage, self._sigmas = strategy.lineage, strategy.step_sizes
        self.fitness.check(len(self.candidates))

    def tell(self, games: Games) -> None:
        if not len(games):
            raise SettingError(f"{self.fitness.pairings} gave no pairs, so nobody played")
        if not self.fitness.meetings and (idle := games.size - len(np.unique(games.individual))):
            raise SettingError(f"{idle} of {games.size} rivals met nobody: give more rounds against them")
        with self.context.seeded("fitness"):
            self.games, self._rated = games, self.fitness.rate(games)
        with self.context.seeded("tell"):
            self._figures = self.strategy.tell(self._rated)

    def emigrants(self, count: int) -> np.ndarray:
        """Its fittest. Mirrored pairs only probe around their mean, so they send that."""
        if isinstance(self.candidates, MirroredPairs):
            return self.strategy.best[None]
        return self.candidates[np.argsort(-first_objective(self._rated), kind="stable")[:count]]

    def close(self, migrants: np.ndarray | None) -> None:
        if migrants is not None:
            with self.context.seeded("welcome"):
                self.strategy.welcome(migrants)
        self.trail.add(self.candidates, self._rated, migrants)

    def figures(self) -> Row:
        candidates, best, points = self.candidates, self.strategy.best, first_objective(self._rated)
        # How far individuals lie from their mean: the root mean square over all weights.
        variances = candidates.sigma**2 if isinstance(candidates, MirroredPairs) else candidates.var(axis=0)
        row = {"diversity": float(np.sqrt(variances.mean())), **(self._figures or {})}
        row |= self.context.genome.figures(best)
        if row["diversity"] is not None:  # as it is where distances between weights mean nothing
            row.setdefault("step_taken", np.sqrt(np.mean(np.square(best - self._before, dtype=float))))
        if self.hall.mixture is not None:
            row["nash_support"] = np.count_nonzero(self.hall.mixture)
        return row | {f"fitness_{name}": getattr(points, name)() for name in ("mean", "std", "min", "max")}

    def snapshot(self, budget: Budget) -> Callable[[], Population]:
        """This generation, made only if it is asked for, as mirrored pairs are otherwise never built."""
        candidates, rated, best, sigmas = self.candidates, self._rated, self.strategy.best, self._sigmas
        genome, generation = self.context.genome, self.context.generation
        parents = None if self.lineage is None else np.asarray(self.lineage, np.int64)
        points, objectives = first_objective(rated), rated if rated.ndim == 2 else None
        return lambda: Population(
            genome, np.asarray(candidates), points, best, sigmas, generation, parents, objectives, budget
        )

    def _describe_code(self) -> list[str]:
        return [describe(code.thing) for code in (self.fitness.function, self.fitness.pairings) if code]

    def state(self) -> State:
        has_memory = self._describe_code() != self._code_at_first
        fitness = under("fitness/", {"has_memory": has_memory, **self.hall.state()})
        return {"best": self.strategy.best, **fitness, **under("strategy/", self.trail.arrays())}

    def restore(self, state: Mapping[str, np.ndarray], generation: int, accept_changes: bool) -> None:
        if (best := state.get("best", np.zeros(()))).shape != (self.context.genome.size,):
            raise FileError("the checkpoint's weights do not fit the recipe in run.json")
        self.hall.restore(part_of(state, "fitness/"))
        if state.get("fitness/has_memory") and not accept_changes:
            code = " or ".join(str(each) for each in (self.fitness.function, self.fitness.pairings) if each)
            raise FileError(
                f"{code} changes a value that it reads, such as a generator, and "
                "that cannot be restored: --accept-changes goes on anyway, on another course"
            )
        self.trail.resume(part_of(state, "strategy/"), best, generation, accept_changes)

    def try_resuming(self) -> None:
        """On a copy, and early, so that the user hears of a fault while there is nothing to lose."""
        arrays = {name: np.asarray(value) for name, value in self.trail.arrays().items()}
        try:
            copy = self.design.strategy.started(replace(self.context, generation=0))
            Trail(copy).resume(arrays, self.strategy.best, self.context.generation)
        except (FileError, AttributeError) as error:
            reason = str(error).rpartition("; ")[0] or f"`saved` leaves something out: {error}"
            warnings.warn(f"this run could not be resumed: {reason}", stacklevel=1)
