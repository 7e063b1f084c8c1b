"""Temporal-difference learning: λ-returns of a learner's own search values, fitted by RMSprop."""

import functools
from collections.abc import Callable, Sequence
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
from snowball.engine.compiled.threads import run_on_threads
from snowball.engine.compiled.vectors import LANES, splat, tanh, total
from snowball.engine.evaluators.base import Evaluator, follow_ties, tie_at
from snowball.engine.game.position import QUIET, HasPosition, Position, call_backward, call_status, call_value
from snowball.engine.search.records import NO_SCORE, fixture_at, step_at
from snowball.engine.search.scores import NOT_FINITE, from_score
from snowball.errors import SettingError

# A value of v stands for an expected result of tanh(SQUASH × v), from -1 to 1.
SQUASH = 0.6
_DECAY, _EPSILON = 0.99, 1e-12
_DIFFERENCE_STEP = 1 / 64
MAX_NUDGED_WEIGHTS = 200


class Training(Record):
    """One learner, the games that it learns from, and how it learns."""

    learner: int
    peers_from: int  # the numbers of its population, who learn from their own turns
    peers_to: int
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
    ties: Address
    tie_count: int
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


TRAINING, _training_at = Training.dtype(), Training.view()
SAMPLE, _sample_at = Sample.dtype(), Sample.view()


@inline
def _expected_result(value: np.float32) -> np.float32:
    # The kernels' own tanh, as the C library's differs between systems.
    return total(tanh(splat(np.float32(SQUASH) * value))) * np.float32(1 / LANES)


@inline
def _add_samples(training: Training, index: int, side: int, count: int) -> int:
    """Walk one game backwards for one side, and keep the quiet positions that it searched.

    Its search also values positions with the foe to move, so it keeps those too, unless a peer learns them.
    """
    game, start = fixture_at(training.games, index), words(training.starts)[index]
    meets_peer = training.peers_from <= (game.first if side else game.second) < training.peers_to
    target = np.float32(game.result * (1 - 2 * side))
    # A shallow search often shuffles a won game into a draw. Learning from that would teach that leads are
    # worthless.
    trace = training.trace if game.result else np.float32(0)
    for ply in range(game.plies - 1, -1, -1):
        target *= training.discount
        step, is_own = step_at(training.steps, start + ply), ply & 1 == side
        if step.score == NO_SCORE or (meets_peer and not is_own):
            continue
        if is_own:
            if abs(step.score) < NOT_FINITE:
                target = trace * target + (np.float32(1) - trace) * _expected_result(from_score(step.score))
            trace = training.trace
        if call_status(training.status, (Position(step.own, step.foe, step.extra),)) == QUIET:
            sample = _sample_at(training.samples, count)
            sample.own, sample.foe, sample.extra = step.own, step.foe, step.extra
            sample.target = target if is_own else -target
            count += 1
    return count


@inline
def _finite_differences(
    training: Training, position: Position, value: np.float32, factor: np.float32
) -> None:
    """The gradient of an evaluator that has none of its own, by nudging each weight."""
    memory, gradient = floats(training.memory), floats(training.gradient)
    for at in range(training.low, training.high):
        weight = memory[at]
        memory[at] = weight + np.float32(_DIFFERENCE_STEP)
        rise = call_value(training.forward, (position, training.memory)) - value
        memory[at] = weight
        gradient[at] += factor * rise * np.float32(1 / _DIFFERENCE_STEP)


@inline
def _rmsprop_step(training: Training, rate: np.float32) -> None:
    slopes = floats(training.gradient)
    for index in range(training.tie_count):
        tie = tie_at(training.ties, index)
        slopes[tie.source] += tie.factor * slopes[tie.target]
        slopes[tie.target] = np.float32(0)
    start = FLOAT_BYTES * training.low
    memory, gradient = floats(training.memory + start), floats(training.gradient + start)
    mean_squares = floats(training.mean_squares + start)
    for at in range(training.high - training.low):
        slope = gradient[at]
        # Epsilon also keeps an idle weight's mean square from decaying into slow, subnormal numbers.
        decayed = np.float32(_DECAY) * mean_squares[at]
        mean_square = decayed + np.float32(1 - _DECAY) * slope * slope + np.float32(_EPSILON)
        memory[at] += rate * slope / np.sqrt(mean_square)
        mean_squares[at], gradient[at] = mean_square, np.float32(0)
    follow_ties(training.memory, training.ties, training.tie_count)


@kernel(void(int64))
def learn(address: Address) -> None:
    training, count = _training_at(address, 0), 0
    for index in range(training.game_count):
        game = fixture_at(training.games, index)
        for side in range(2):
            if (game.second if side else game.first) == training.learner:
                count = _add_samples(training, index, side, count)

    follow_ties(training.memory, training.ties, training.tie_count)
    decay_power, random = np.float32(1), training.seed
    for _ in range(training.passes):
        for index in range(count):
            # Fisher and Yates's shuffle, a sample at a time.
            random = scramble(random)
            here = _sample_at(training.samples, index)
            drawn = _sample_at(training.samples, index + random % (count - index))
            position, target = Position(drawn.own, drawn.foe, drawn.extra), drawn.target
            drawn.own, drawn.foe, drawn.extra, drawn.target = here.own, here.foe, here.extra, here.target
            here.own, here.foe, here.extra = position
            here.target = target
            value = call_value(training.forward, (position, training.memory))
            error = target - _expected_result(value)  # the slope of the cross-entropy
            if training.backward:
                call_backward(training.backward, (position, training.memory, training.gradient, error))
            else:
                _finite_differences(training, position, value, error)
            if (index + 1) % training.batch == 0 or index + 1 == count:
                # The mean squares start at zero for each learner; this is Adam's correction for that.
                decay_power *= np.float32(_DECAY) if decay_power > _EPSILON else np.float32(1)
                _rmsprop_step(training, training.rate * np.sqrt(np.float32(1) - decay_power))
                if read_shared(training.stop):
                    return


def check_can_learn(evaluator: Evaluator) -> None:
    if evaluator.gradient is None and evaluator.size > MAX_NUDGED_WEIGHTS:
        raise SettingError(
            f"{evaluator} has no gradient, and too many weights to find one by differences "
            f"(the limit is {MAX_NUDGED_WEIGHTS}): learn with nnue, n-tuple, dense or piece-square, "
            "or give your own evaluator gradient="
        )


def compile_learning(evaluator: Evaluator) -> None:
    for each in (learn, *(evaluator.gradient or ())):
        _ = each.address


class Learner(NamedTuple):
    learner: int  # its number in the games
    weights: np.ndarray
    rate: float
    seed: int


@dataclass(frozen=True)
class Trainer:
    """How to learn. Each learner learns alone, so neither threads nor workers can change the result."""

    evaluator: Evaluator
    trace: float
    discount: float
    batch: int
    passes: int
    peers: range  # the learners' numbers in the games

    def train(
        self,
        played: Played,
        learners: Sequence[Learner],
        threads: int,
        tick: Callable[[], None] | None = None,
    ) -> tuple[list[np.ndarray], float]:
        """Each learner's new weights, from games that were recorded; and the sum of the threads' seconds."""
        results, stop, threads = {}, np.zeros(1, np.int64), min(threads, len(learners))
        compile_learning(self.evaluator)  # on this thread, where Ctrl-C is heard

        def train_every(first: int) -> None:
            for index in range(first, len(learners), threads):
                results[index] = self._train_one(played, *learners[index], stop)

        tasks = [functools.partial(train_every, first) for first in range(threads)]
        seconds = run_on_threads(tasks, stop, tick)
        return [results[index] for index in range(len(learners))], seconds * threads

    def _train_one(
        self, played: Played, learner: int, weights: np.ndarray, rate: float, seed: int, stop: np.ndarray
    ) -> np.ndarray:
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
        arrays["ties"], training = evaluator.ties, np.zeros(1, TRAINING)
        training["tie_count"] = len(evaluator.ties)
        for name, array in arrays.items():
            training[name] = address_of(array)
        for name in ("trace", "discount", "batch", "passes"):
            training[name] = getattr(self, name)
        training[["learner", "game_count", "seed", "rate"]] = learner, len(games), seed, rate
        training[["peers_from", "peers_to"]] = self.peers.start, self.peers.stop
        training[["low", "high", "status"]] = places.min(), places.max() + 1, evaluator.game.status.address
        forward, backward = evaluator.gradient or (evaluator.value, None)
        training[["forward", "backward"]] = forward.address, backward.address if backward else 0
        learn(address_of(training))
        return memory[places] - template[places]
