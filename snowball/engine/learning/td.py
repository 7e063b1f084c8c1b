"""One learner's pass over its games: λ-returns of its search values, fitted by RMSprop in small batches."""

from typing import Any

import numpy as np
from numba import int64, void

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import floats, read_shared, struct, struct_view, words
from snowball.engine.compiled.vectors import LANES, splat, tanh, total
from snowball.engine.game.position import QUIET, Position, call_backward, call_status, call_value
from snowball.engine.search.records import NO_SCORE, fixture_at, step_at
from snowball.engine.search.scores import NOT_FINITE, from_score

# A value of v stands for an expected result of tanh(SQUASH × v), from -1 to 1.
SQUASH = 0.6
_DECAY, _TINY = 0.99, 1e-12
_NUDGE = 1 / 64

# `starts` says where each game's steps begin. Weights lie in `memory` from `low` up to `high`.
LESSON = struct(
    *("learner", "games", "game_count", "steps", "starts", "status"),
    *("forward", "backward", "memory", "gradient", "scales", "low", "high"),
    *("samples", "batch", "passes", "seed", "stop"),
    **dict.fromkeys(("rate", "trace", "discount"), np.float32),
)
SAMPLE = struct("own", "foe", "extra", target=np.float32)
_lesson_at, _sample_at = struct_view(LESSON), struct_view(SAMPLE)


@inline
def _expected_result(value: np.float32) -> np.float32:
    # The kernels' own tanh, as the C library's differs between systems.
    return total(tanh(splat(np.float32(SQUASH) * value))) * np.float32(1 / LANES)


@inline
def _add_samples(lesson: Any, index: int, side: int, count: int) -> int:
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
def _differences(lesson: Any, position: Position, value: np.float32, factor: np.float32) -> None:
    """The gradient of an evaluator that has none of its own, by nudging each weight."""
    memory, gradient = floats(lesson.memory), floats(lesson.gradient)
    for at in range(lesson.low, lesson.high):
        weight = memory[at]
        memory[at] = weight + np.float32(_NUDGE)
        rise = call_value(lesson.forward, (position, lesson.memory)) - value
        memory[at] = weight
        gradient[at] += factor * rise * np.float32(1 / _NUDGE)


@inline
def _take_step(lesson: Any, rate: np.float32) -> None:
    memory, gradient, scales = (
        floats(lesson.memory + 4 * lesson.low),
        floats(lesson.gradient + 4 * lesson.low),
        floats(lesson.scales + 4 * lesson.low),
    )
    for at in range(lesson.high - lesson.low):
        slope = gradient[at]
        # The floor also keeps an idle weight's scale from decaying into slow, subnormal numbers.
        scale = np.float32(_DECAY) * scales[at] + np.float32(1 - _DECAY) * slope * slope + np.float32(_TINY)
        memory[at] += rate * slope / np.sqrt(scale)
        scales[at], gradient[at] = scale, 0


@kernel(void(int64))
def learn(address: int) -> None:
    lesson, count = _lesson_at(address, 0), 0
    for index in range(lesson.game_count):
        game = fixture_at(lesson.games, index)
        for side in range(2):
            if (game.second if side else game.first) == lesson.learner:
                count = _add_samples(lesson, index, side, count)

    unseen, ticket = np.float32(1), lesson.seed
    for _ in range(lesson.passes):
        for index in range(count):
            # Fisher and Yates's shuffle, a sample at a time.
            ticket = scramble(ticket)
            here, drawn = (
                _sample_at(lesson.samples, index),
                _sample_at(lesson.samples, index + ticket % (count - index)),
            )
            position, target = Position(drawn.own, drawn.foe, drawn.extra), drawn.target
            drawn.own, drawn.foe, drawn.extra, drawn.target = here.own, here.foe, here.extra, here.target
            here.own, here.foe, here.extra = position
            here.target = target
            value = call_value(lesson.forward, (position, lesson.memory))
            error = target - _expected_result(value)  # the slope of the cross-entropy
            if lesson.backward:
                call_backward(lesson.backward, (position, lesson.memory, lesson.gradient, error))
            else:
                _differences(lesson, position, value, error)
            if (index + 1) % lesson.batch == 0 or index + 1 == count:
                # The scales start at zero in each lesson; this is Adam's correction for that.
                unseen *= np.float32(_DECAY) if unseen > _TINY else np.float32(1)
                _take_step(lesson, lesson.rate * np.sqrt(np.float32(1) - unseen))
                if read_shared(lesson.stop):
                    return
