"""Weight vectors as DEAP's operators take them, with guards against what goes wrong there."""

import copy
import functools
import itertools
from collections.abc import Callable, Sequence, Sized
from typing import Any

import numpy as np
from deap import base, tools

from snowball.errors import SettingError, brief

Operator = Callable[..., Any]
_BY_SHARE_OF_FITNESS = (tools.selRoulette, tools.selStochasticUniversalSampling)


class Individual(np.ndarray):
    """`strategy` is DEAP's word for the weights' step sizes. `luck` is the random numbers that the built-in
    operators use, which are drawn for a whole generation at once."""

    fitness: Any
    strategy: "Individual"
    luck: tuple[np.ndarray, ...]
    row: int

    def __getitem__(self, index: Any) -> Any:
        # A slice is a copy, as a list's is. Crossovers that swap two views would lose one of them.
        found = super().__getitem__(index)
        if not isinstance(found, np.ndarray):
            return found
        # Once reshaped it is no list: its rows are views, so that a change to one reaches the weights.
        return np.array(found) if self.ndim == 1 else np.asarray(found)

    def __setitem__(self, index: Any, value: Any) -> None:
        # NumPy would assign to what `__getitem__` returns, which is a copy.
        np.asarray(self)[index] = value

    def __deepcopy__(self, memo: Any) -> "Individual":
        clone = self.copy()
        vars(clone).update(copy.deepcopy(vars(self), memo))
        return clone


class Member(Individual):
    """One of those that `select` is given. Each equals only itself, so `in` and `remove` work."""

    def __eq__(self, other: Any) -> Any:
        are_members = hasattr(self, "row") and hasattr(other, "row")
        return self.row == other.row if are_members else super().__eq__(other)

    def __ne__(self, other: Any) -> Any:
        return np.logical_not(self == other)


@functools.cache
def _fitness_class(objectives: int) -> type:
    # DEAP's own deep copy drops the crowding distance.
    members = {"weights": (1.0,) * objectives, "__deepcopy__": lambda self, memo: copy.copy(self)}
    return type("Fitness", (base.Fitness,), members)


def individual(weights: np.ndarray, row: int, sigmas: np.ndarray | None = None) -> Individual:
    """A copy, so that an operator that works in place cannot harm a parent."""
    made = np.array(weights).view(Individual)
    made.row, made.fitness = row, _fitness_class(1)()
    if sigmas is not None:
        made.strategy = np.array(sigmas).view(Individual)
    return made


def rated(weights: np.ndarray, fitness: np.ndarray) -> list[Individual]:
    """Each with this generation's fitness. A survivor's old one was against other opponents."""
    population: list[Individual] = []
    for row, objectives in enumerate(fitness.reshape(len(weights), -1).tolist()):
        member = np.array(weights[row]).view(Member)
        member.row, member.fitness = row, _fitness_class(len(objectives))(objectives)
        population.append(member)
    return population


def selected(select: Operator, population: Sequence[Individual], count: int) -> list[int]:
    """The rows of `count` individuals."""
    if getattr(select, "func", select) in _BY_SHARE_OF_FITNESS:
        # These need positive fitness, and games give as many points below zero as above.
        lowest = min(member.fitness.values[0] for member in population)
        for member in population:
            member.fitness.values = (member.fitness.values[0] - lowest + 1e-9, *member.fitness.values[1:])
    if getattr(select, "func", select) is tools.selTournamentDCD:
        tools.selNSGA2(population, len(population))  # for the crowding distances that it leaves
    chosen = select(list(population), count)
    if not isinstance(chosen, Sized):
        raise SettingError(f"select must return a list of {count} individuals, not {brief(chosen)}")
    if len(chosen) < count and count > len(population):
        # An operator that picks nobody twice would keep everyone, so it picks the better half.
        chosen = list(
            itertools.islice(itertools.cycle(select(list(population), len(population) // 2)), count)
        )
    rows = [member.row for member in chosen if hasattr(member, "row")]
    if len(rows) != count:
        raise SettingError(f"select must return {count} of the individuals that it is given, not {len(rows)}")
    return rows


def vary(name: str, operator: Operator, child: Individual, *others: Individual) -> None:
    """Change the child. DEAP's operators return a tuple, but a user's may return the weights, or nothing."""
    returned = operator(child, *others)
    holds_individuals = isinstance(returned, tuple | list) and returned and np.ndim(returned[0])
    weights = returned[0] if holds_individuals else returned
    if weights is None or weights is child:
        return
    if np.shape(weights) != child.shape:
        raise SettingError(
            f"{name} must return {len(child)} weights, alone or in a tuple, not {brief(returned)}"
        )
    child[:] = weights
    if hasattr(weights, "strategy"):
        child.strategy = weights.strategy
