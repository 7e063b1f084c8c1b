"""A hall of fame: a population's past bests, kept as opponents so that it does not forget how to beat them.

DEAP's HallOfFame ranks by fitness, which means nothing across generations here.
"""

from collections.abc import Callable, Mapping

import numpy as np

from snowball.contests.nash import nash_mixture
from snowball.errors import FileError
from snowball.evolution.fitness import Fitness

# From a row of weights for each player to the last one's score against each of the others.
Trial = Callable[[np.ndarray], np.ndarray]


class Hall:
    """`members` has a row for each, the oldest first. With `nash`, `scores` is their crosstable."""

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
