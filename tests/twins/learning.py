"""Temporal-difference learning in float64, from the formulas in docs/strategies.md."""

import math

import numpy as np


def expected_result(value):
    return math.tanh(0.6 * value)


def lambda_returns(values, result, plies_left, trace, discount):
    """Targets for one side's searches, given as {ply: value}. A value of None is a forced win or loss, and a
    result of None is a draw, which says nothing. `plies_left(ply)` counts to the game's end."""
    targets, later, later_left = {}, result, 0
    for ply in sorted(values, reverse=True):
        own = None if values[ply] is None else expected_result(values[ply])
        future = None if later is None else later * discount ** (plies_left(ply) - later_left)
        mix = [(share, term) for share, term in ((trace, future), (1 - trace, own)) if term is not None]
        later = sum(share * term for share, term in mix) / sum(share for share, _ in mix) if mix else 0
        targets[ply], later_left = later, plies_left(ply)
    return targets


def slopes(value, weights, places, nudge=1e-5):
    """The derivative of `value(weights)` in each of `places`, by central differences."""
    found = []
    for place in places:
        step = np.zeros(len(weights))
        step[place] = nudge
        found.append((value(weights + step) - value(weights - step)) / (2 * nudge))
    return np.array(found)


def fit_linear(inputs, offsets, targets, weights, rate, steps):
    """RMSprop on whole batches, for the values `offsets + inputs @ weights`."""
    weights, scales = weights.astype(float), 0
    for step in range(1, steps + 1):
        gradient = (targets - np.tanh(0.6 * (offsets + inputs @ weights))) @ inputs
        scales = 0.99 * scales + 0.01 * gradient**2 + 1e-12
        weights = weights + rate * gradient / np.sqrt(scales / (1 - 0.99**step))
    return weights
