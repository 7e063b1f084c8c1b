"""Teaching each individual of a population from the games that it played."""

import functools
from dataclasses import dataclass

import numpy as np

from snowball.engine.arena.batches import Played
from snowball.engine.compiled.memory import address_of, aligned_zeros
from snowball.engine.compiled.threads import run_on_threads, thread_count
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.learning.td import LESSON, SAMPLE, learn
from snowball.errors import SettingError

MAX_NUDGED_WEIGHTS = 200


def check_can_learn(evaluator: Evaluator) -> None:
    if evaluator.gradient is None and evaluator.size > MAX_NUDGED_WEIGHTS:
        raise SettingError(
            f"{evaluator} has no gradient, and too many weights to find one by differences "
            f"(the limit is {MAX_NUDGED_WEIGHTS}): learn with nnue, n-tuple, dense or piece-square"
        )


@dataclass(frozen=True)
class Teacher:
    """`played` has steps, and numbers its players as the rows of the weights to be taught."""

    evaluator: Evaluator
    played: Played
    trace: float
    discount: float
    batch: int
    passes: int

    def _teach_one(
        self, learner: int, weights: np.ndarray, rate: float, seed: int, stop: np.ndarray
    ) -> np.ndarray:
        evaluator, games, steps = self.evaluator, self.played.games, self.played.steps
        assert steps is not None
        template, places = evaluator.layout
        memory, gradient, mean_squares = (aligned_zeros(len(template), np.float32) for _ in range(3))
        memory[:] = template
        memory[places] += weights
        own = (games["first"] == learner) | (games["second"] == learner)
        arrays = {"memory": memory, "gradient": gradient, "mean_squares": mean_squares, "stop": stop}
        arrays |= {"games": games, "steps": steps, "starts": np.cumsum(games["plies"]) - games["plies"]}
        arrays["samples"] = np.empty(games["plies"][own].sum(), SAMPLE)
        lesson = np.zeros(1, LESSON)
        for name, array in arrays.items():
            lesson[name] = address_of(array)
        for name in ("trace", "discount", "batch", "passes"):
            lesson[name] = getattr(self, name)
        lesson[["learner", "game_count", "seed", "rate"]] = learner, len(games), seed, rate
        lesson[["low", "high", "status"]] = places.min(), places.max() + 1, evaluator.game.status.address
        forward, backward = evaluator.gradient or (evaluator.value, None)
        lesson[["forward", "backward"]] = forward.address, backward.address if backward else 0
        learn(address_of(lesson))
        return memory[places] - template[places]

    def teach(
        self, weights: np.ndarray, rates: np.ndarray, seeds: np.ndarray, threads: int | None
    ) -> np.ndarray:
        """New weights, a row for each learner. Each learns alone, so threads cannot change the result."""
        taught, stop = np.empty_like(weights), np.zeros(1, np.int64)
        threads = min(thread_count(threads), len(weights))
        # Compiled on this thread, where Ctrl-C is heard.
        _ = [each.address for each in (learn, *(self.evaluator.gradient or ()))]

        def teach_every(first: int) -> None:
            for row in range(first, len(weights), threads):
                taught[row] = self._teach_one(row, weights[row], rates[row], seeds[row], stop)

        run_on_threads([functools.partial(teach_every, first) for first in range(threads)], stop)
        return taught
