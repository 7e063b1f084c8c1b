"""Weight vectors as DEAP's operators take them, with guards against what goes wrong there."""

import contextlib
import copy
import functools
import itertools
import warnings
from collections.abc import Callable, Sequence, Sized
from typing import Any

import numpy as np
from deap import base, tools

from snowball.errors import SettingError, brief
from snowball.evolution.own_code import OwnCode
from snowball.support.digests import describe

_IDLE_CALLS = 100
Operator = Callable[..., Any]
_BY_SHARE_OF_FITNESS = ("selRoulette", "selStochasticUniversalSampling")
CROWDED_TOURNAMENT = "selTournamentDCD"


class Individual(np.ndarray):
    """`strategy` is DEAP's word for the weights' step sizes."""

    fitness: Any
    strategy: "Individual"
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
    """The rows of `count` individuals. DEAP's selections get what they need, however they are reached."""
    uses, size = select.uses if isinstance(select, Watched) else "", len(population)
    if any(name in uses for name in _BY_SHARE_OF_FITNESS):
        # These need positive fitness, and games give as many points below zero as above.
        lowest = min(member.fitness.values[0] for member in population)
        for member in population:
            member.fitness.values = (member.fitness.values[0] - lowest + 1e-9, *member.fitness.values[1:])
    if CROWDED_TOURNAMENT in uses:
        tools.selNSGA2(population, size)  # for the crowding distances that it leaves
        # It picks four at a time, and no more than there are.
        each = 4 * min(-(-count // 4), size // 4)
        chosen = [member for _ in range(0, count, each) for member in select(list(population), each)][:count]
    else:
        chosen = select(list(population), count)
    if not isinstance(chosen, Sized):
        raise SettingError(f"select must return a list of {count} individuals, not {brief(chosen)}")
    if len(chosen) < count and count > size:
        # An operator that picks nobody twice would keep everyone, so it picks the better half.
        chosen = list(itertools.islice(itertools.cycle(select(list(population), size // 2)), count))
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


def _numbers(thing: object) -> bytes:
    if isinstance(thing, list | tuple):
        return b"".join(map(_numbers, thing))
    return np.asarray(thing).tobytes() if isinstance(thing, np.ndarray | np.generic | float) else b""


class Watched:
    """Calls a user's operator, and looks for the faults that would spoil a run in silence."""

    def __init__(self, name: str, code: OwnCode) -> None:
        self.name, self.code, self._operator = name, code, code.thing
        # An object with a memory is copied, so that each run starts alike.
        with contextlib.suppress(TypeError):
            if isinstance(given := code.thing, functools.partial):
                self._operator = functools.partial(copy.deepcopy(given.func), *given.args, **given.keywords)
            else:
                self._operator = copy.deepcopy(given)
        self.uses = describe(self._operator)
        self._calls, self._is_idle = 0, name == "mutate"

    @property
    def has_memory(self) -> bool:
        """Whether calling it has changed anything that it reads, such as a generator of its own."""
        return describe(self._operator) != self.uses

    def __call__(self, *arguments: Any) -> Any:
        self._calls += 1
        before = _numbers(arguments) if self._is_idle else b""
        returned = self._operator(*arguments)
        if self._is_idle:
            self._is_idle = _numbers(arguments) == before and _numbers(returned) in (before, b"")
            if self._is_idle and self._calls == _IDLE_CALLS:
                warnings.warn(
                    f"{self.code} has changed no weight in {_IDLE_CALLS} calls: return the new weights, "
                    "or assign to individual[:], as a slice of it is a copy",
                    stacklevel=1,
                )
        if self.name != "select" and _has_nan((arguments[0], returned)):
            raise SettingError(
                f"{self.code} made a weight NaN, as DEAP's bounded operators do outside their bounds"
            )
        return returned


def _has_nan(thing: object) -> bool:
    if isinstance(thing, list | tuple):
        return any(map(_has_nan, thing))
    return isinstance(thing, np.ndarray) and thing.dtype.kind == "f" and bool(np.isnan(thing).any())
