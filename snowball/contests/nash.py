"""The Nash equilibrium of a crosstable: a mixture of its players that none of them beats.

There may be many, but only one has the greatest entropy. It shares a player's weight equally among its
clones, so clones change no score against it unless the table has ties (Balduzzi et al., 2018).
"""

import numpy as np

_DECIMALS = 6  # so that the solvers' last bits decide nothing


def nash_mixture(scores: np.ndarray) -> np.ndarray:
    """Each player's weight. `scores[i, j]` is i's score against j, and the diagonal is not read."""
    # Imported here, as it is slow to load and few commands need it.
    from scipy import linalg, optimize, special

    identity = np.eye(len(scores))
    leads = np.nan_to_num(scores - scores.T)
    leads /= np.abs(leads).max() or 1

    # 1. By Tucker's theorem, some equilibrium holds everyone who is in any, and beats all the rest.
    # The last unknown is the least of those weights and margins, which is made as large as it can be.
    ones, zeros = np.ones((len(scores), 1)), np.zeros((len(scores), 1))
    rows = np.block([[leads, zeros], [leads - identity, ones]])
    cost, total = np.append(zeros, -1), np.append(ones, 0)
    inner = optimize.linprog(cost, A_ub=rows, b_ub=np.zeros(len(rows)), A_eq=[total], b_eq=[1]).x[:-1]
    is_held = inner > -leads @ inner
    inner = inner[is_held] / inner[is_held].sum()

    # 2. The others lie in the directions that keep its members level with it, and its sum at 1.
    directions = linalg.null_space(np.vstack([leads[is_held][:, is_held], np.ones(len(inner))]), 1e-9)
    if directions.size:
        limits = np.vstack([np.eye(len(inner)), -leads[~is_held][:, is_held]])
        found = optimize.minimize(
            lambda step: -special.entr((inner + directions @ step).clip(0)).sum(),
            np.zeros(directions.shape[1]),
            jac=lambda step: np.log((inner + directions @ step).clip(1e-12)) @ directions,
            constraints=optimize.LinearConstraint(limits @ directions, -limits @ inner),
            method="SLSQP",
            options={"ftol": 1e-14, "maxiter": 1000},
        )
        inner = inner + directions @ found.x

    mixture = np.zeros(len(scores))
    mixture[is_held] = inner.clip(0).round(_DECIMALS)
    return mixture / mixture.sum()
