"""Temporal-difference learning: λ-returns of a learner's own search values, fitted by RMSprop."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import int64, void

from snowball.engine.arena.batches import Played
from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import (
    FLOAT_BYTES,
    Address,
    Record,
    address_of,
    aligned_zeros,
    floats,
    read_shared,
    words,
)
from snowball.engine.compiled.vectors import LANES, splat, tanh, total
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.position import QUIET, HasPosition, Position, call_backward, call_status, call_value
from snowball.engine.search.records import NO_SCORE, fixture_at, step_at
from snowball.engine.search.scores import NOT_FINITE, from_score
from snowball.errors import SettingError

# A value of v stands for an expected result of tanh(SQUASH × v), from -1 to 1.
SQUASH = 0.6
_DECAY, _EPSILON = 0.99, 1e-12
_DIFFERENCE_STEP = 1 / 64


class Lesson(Record):
    learner: int
    games: Address
    game_count: int
    steps: Address
    starts: Address  # where each game's steps begin
    status: Address
    forward: Address
    backward: Address  # 0 for an evaluator with no gradient
    memory: Address
    gradient: Address
    mean_squares: Address  # of the gradient
    low: int  # the weights lie in `memory` from `low` up to `high`
    high: int
    samples: Address
    batch: int
    passes: int
    seed: int
    stop: Address
    rate: np.float32
    trace: np.float32  # λ
    discount: np.float32


class Sample(HasPosition):
    target: np.float32


LESSON, _lesson_at = Lesson.dtype(), Lesson.view()
SAMPLE, _sample_at = Sample.dtype(), Sample.view()


@inline
def _expected_result(value: np.float32) -> np.float32:
    # The kernels' own tanh, as the C library's differs between systems.
    return total(tanh(splat(np.float32(SQUASH) * value))) * np.float32(1 / LANES)


@inline
def _add_samples(lesson: Lesson, index: int, side: int, count: int) -> int:
    """Walk one game backwards for one side, and keep the quiet positions that it searched."""
    game, start = fixture_at(lesson.games, index), words(lesson.starts)[index]
    target = np.float32(game.result * (1 - 2 * side))
    # A shallow search often shuffles a won game into a draw. Learning from that would teach that leads are
    # worthless.
    trace = lesson.trace if game.result else np.float32(0)
    for ply in range(game.plies - 1, -1, -1):
        target *= lesson.discount
        step = step_at(lesson.steps, start + ply)
        if ply & 1 != side or step.score == NO_SCORE:
            continue
        if abs(step.score) < NOT_FINITE:
            target = trace * target + (np.float32(1) - trace) * _expected_result(from_score(step.score))
        trace = lesson.trace
        if call_status(lesson.status, (Position(step.own, step.foe, step.extra),)) == QUIET:
            sample = _sample_at(lesson.samples, count)
            sample.own, sample.foe, sample.extra, sample.target = step.own, step.foe, step.extra, target
            count += 1
    return count


@inline
def _finite_differences(lesson: Lesson, position: Position, value: np.float32, factor: np.float32) -> None:
    """The gradient of an evaluator that has none of its own, by nudging each weight."""
    memory, gradient = floats(lesson.memory), floats(lesson.gradient)
    for at in range(lesson.low, lesson.high):
        weight = memory[at]
        memory[at] = weight + np.float32(_DIFFERENCE_STEP)
        rise = call_value(lesson.forward, (position, lesson.memory)) - value
        memory[at] = weight
        gradient[at] += factor * rise * np.float32(1 / _DIFFERENCE_STEP)


@inline
def _rmsprop_step(lesson: Lesson, rate: np.float32) -> None:
    start = FLOAT_BYTES * lesson.low
    memory, gradient = floats(lesson.memory + start), floats(lesson.gradient + start)
    mean_squares = floats(lesson.mean_squares + start)
    for at in range(lesson.high - lesson.low):
        slope = gradient[at]
        # Epsilon also keeps an idle weight's mean square from decaying into slow, subnormal numbers.
        decayed = np.float32(_DECAY) * mean_squares[at]
        mean_square = decayed + np.float32(1 - _DECAY) * slope * slope + np.float32(_EPSILON)
        memory[at] += rate * slope / np.sqrt(mean_square)
        mean_squares[at], gradient[at] = mean_square, np.float32(0)


@kernel(void(int64))
def learn(address: Address) -> None:
    lesson, count = _lesson_at(address, 0), 0
    for index in range(lesson.game_count):
        game = fixture_at(lesson.games, index)
        for side in range(2):
            if (game.second if side else game.first) == lesson.learner:
                count = _add_samples(lesson, index, side, count)

    decay_power, random = np.float32(1), lesson.seed
    for _ in range(lesson.passes):
        for index in range(count):
            # Fisher and Yates's shuffle, a sample at a time.
            random = scramble(random)
            here = _sample_at(lesson.samples, index)
            drawn = _sample_at(lesson.samples, index + random % (count - index))
            position, target = Position(drawn.own, drawn.foe, drawn.extra), drawn.target
            drawn.own, drawn.foe, drawn.extra, drawn.target = here.own, here.foe, here.extra, here.target
            here.own, here.foe, here.extra = position
            here.target = target
            value = call_value(lesson.forward, (position, lesson.memory))
            error = target - _expected_result(value)  # the slope of the cross-entropy
            if lesson.backward:
                call_backward(lesson.backward, (position, lesson.memory, lesson.gradient, error))
            else:
                _finite_differences(lesson, position, value, error)
            if (index + 1) % lesson.batch == 0 or index + 1 == count:
                # The mean squares start at zero in each lesson; this is Adam's correction for that.
                decay_power *= np.float32(_DECAY) if decay_power > _EPSILON else np.float32(1)
                _rmsprop_step(lesson, lesson.rate * np.sqrt(np.float32(1) - decay_power))
                if read_shared(lesson.stop):
                    return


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
    """Work for an executor. Each pupil learns alone, so neither threads nor workers can change the result."""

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
