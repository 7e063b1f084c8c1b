"""Whether an evaluator's gradient agrees with finite differences of its value."""

from collections.abc import Callable

import numpy as np
from numba import float32, int64, void

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.interface import Board, Game
from snowball.engine.game.position import Position, call_backward, call_value
from snowball.errors import KernelError

_BOARDS, _LONGEST_GAME = 6, 80
_SAMPLED, _AT_EACH_END = 100, 8
# A long step rises above the rounding of float32, and a short one stays clear of kinks.
_STEPS = np.array([1 / 32, 1 / 256, 1 / 2048])
_ROUNDING = 4 * float(np.finfo(np.float32).eps)
_TOLERANCE = 0.02


@kernel(float32(int64, int64, int64, int64, int64))
def _ask_value(forward: Address, own: int, foe: int, extra: int, memory: Address) -> np.float32:
    return call_value(forward, (Position(own, foe, extra), memory))


@kernel(void(int64, int64, int64, int64, int64, int64, float32))
def _ask_slopes(
    backward: Address, own: int, foe: int, extra: int, memory: Address, slopes: Address, factor: np.float32
) -> None:
    call_backward(backward, (Position(own, foe, extra), memory, slopes, factor))


class _Point:
    """An evaluator's value and slopes for one position and one vector of weights."""

    def __init__(self, evaluator: Evaluator, position: Position, weights: np.ndarray) -> None:
        assert evaluator.gradient
        forward, backward = (each.address for each in evaluator.gradient)
        template, self._places = evaluator.layout
        self._memory, gradient = template.copy(), np.zeros_like(template)
        self._memory[self._places] += weights
        self._arguments = (forward, *position, address_of(self._memory))
        self.value = _ask_value(*self._arguments)
        if np.isfinite(self.value):
            # These add up to 1, but not for a gradient that forgets `factor` or overwrites `slopes`.
            for factor in (2, -1):
                _ask_slopes(backward, *position, address_of(self._memory), address_of(gradient), factor)
        self.slopes = gradient[self._places]

    def _difference(self, place: int, step: float) -> float:
        weight = float(self._memory[place])
        self._memory[place] = weight + step * max(1, abs(weight))
        rise, run = _ask_value(*self._arguments) - self.value, float(self._memory[place]) - weight
        self._memory[place] = weight
        return rise / run

    def disagreement(self, index: int) -> str:
        """Empty unless the weight's slope lies well outside the differences on both of its sides."""
        found = np.array([self._difference(self._places[index], step) for step in (*_STEPS, *-_STEPS)])
        if not np.isfinite(found).all():
            return ""
        low, high, given = found.min(), found.max(), self.slopes[index]
        # Near a kink the differences spread, and so they are trusted less.
        slack = (high - low) + _TOLERANCE * abs(high) + _ROUNDING * max(1, abs(self.value)) / _STEPS.min()
        if low - slack <= given <= high + slack:
            return ""
        return f"it gives weight {index} a slope of {given:.4g}, but nudging it shows {np.median(found):.4g}"


def _boards(game: Game, random: np.random.Generator) -> list[Board]:
    """Spread over one game of random moves."""
    boards = [game.board()]
    while len(boards) < _LONGEST_GAME and (moves := boards[-1].legal_moves):
        boards.append(boards[-1].play(moves[random.integers(len(moves))]))
    going = [board for board in boards if board.legal_moves]
    return going[:: max(1, len(going) // _BOARDS)]


def _sample(slopes: np.ndarray, random: np.random.Generator) -> list[int]:
    """Weights with a slope, weights without, and the two ends, where a lone bias is easily forgotten."""
    every = np.arange(len(slopes))
    drawn = [random.permutation(every[group])[:_SAMPLED] for group in (slopes != 0, slopes == 0)]
    return np.unique(np.concatenate([*drawn, every[:_AT_EACH_END], every[-_AT_EACH_END:]])).tolist()


def _mistake(
    evaluator: Evaluator, position: Position, weights: np.ndarray, random: np.random.Generator
) -> str:
    point = _Point(evaluator, position, weights)
    if not np.isfinite(point.slopes).all():
        index = int(np.argmin(np.isfinite(point.slopes)))
        return f"it gives weight {index} a slope of {point.slopes[index]}"
    for index in _sample(point.slopes, random):
        if mistake := point.disagreement(index):
            # Kinks on both sides can mislead by chance, but a real mistake is there close by too.
            nearby = (weights + random.normal(0, 0.003, len(weights)) for _ in range(3))
            if all(_Point(evaluator, position, each).disagreement(index) for each in nearby):
                return mistake
    return ""


def check_gradient(evaluator: Evaluator, title: str, failure: Callable[[Position, np.ndarray], str]) -> None:
    """Raise `KernelError` if it is wrong. `failure` says why the gradient's kernel raised an exception."""
    random = np.random.default_rng(0)
    for board in _boards(evaluator.game, random):
        # Moved, as weights of zero hide most mistakes and put every unit on its kink.
        weights = evaluator.initial_weights(random) + random.normal(0, 0.1, evaluator.size)
        try:
            mistake = _mistake(evaluator, board.position, weights, random)
        except KernelError:
            raise KernelError(f"{title} {failure(board.position, weights)}, for {board.fen()}") from None
        if mistake:
            raise KernelError(f"{title} is wrong: {mistake}, for {board.fen()}")
