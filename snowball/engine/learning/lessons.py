"""Teaching each individual of a population from the games that it played."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from snowball.engine.arena.batches import Played
from snowball.engine.compiled.memory import address_of, aligned_zeros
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


class Pupil(NamedTuple):
    learner: int  # its number in the games
    weights: np.ndarray
    rate: float
    seed: int


@dataclass(frozen=True)
class Teacher:
    """Work for a venue. Each pupil learns alone, so neither threads nor workers can change the result."""

    evaluator: Evaluator
    trace: float
    discount: float
    batch: int
    passes: int

    def compile(self) -> None:
        _ = [each.address for each in (learn, *(self.evaluator.gradient or ()))]

    def __call__(self, played: Played, pupil: Pupil, stop: np.ndarray) -> np.ndarray:
        """The pupil's new weights, from games that were recorded."""
        learner, weights, rate, seed = pupil
        evaluator, games, steps = self.evaluator, played.games, played.steps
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
