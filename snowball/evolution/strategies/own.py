"""The adapter that makes a strategy of a user's plain object with `ask` and `tell`."""

import contextlib
import copy
import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from snowball.errors import FileError, SettingError, brief, whole_number
from snowball.evolution.own_code import OwnCode
from snowball.evolution.strategies.base import Context, Figures, State, Strategy, first_objective
from snowball.players.genomes import Genome
from snowball.players.runs.log import COLUMNS
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import plain, read_table

_RUNS_OWN = {*COLUMNS, "cpu_seconds", "lineage"} - {"step_size", "diversity"}


def _takes(method: Any, *arguments: object) -> bool:
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return False
    return True


def _is_plain(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return isinstance(value, int | float | str | None)


def _storable(key: str, value: object) -> Any:
    if not _is_plain(stored := plain(value)):
        raise SettingError(
            f"strategy.{key} is stored with the run, so it must be numbers or text, not {brief(value)}"
        )
    return stored


class OwnStrategy(Strategy):
    """A class is called with the table's settings. An object is copied, so that each run starts alike.

    Its state is the attributes that it names as `saved`. Without those, it resumes by replaying its fitness.
    """

    is_users = True

    def __init__(self, code: OwnCode, settings: dict[str, Any]) -> None:
        thing = code.thing
        if not (hasattr(thing, "ask") and hasattr(thing, "tell")):
            raise SettingError(
                f"a strategy is a name, a DEAP toolbox, or has ask and tell; not {brief(thing)}"
            )
        if dataclasses.is_dataclass(thing):
            fields = {
                each.name: getattr(thing, each.name, None) for each in dataclasses.fields(thing) if each.init
            }
            if not isinstance(thing, type) and all(map(_is_plain, fields.values())):
                code, settings = OwnCode.of("strategy", type(thing)), fields | settings
        if settings and not isinstance(code.thing, type):
            raise SettingError(
                f"{code} is an object, so it takes no strategy.{next(iter(settings))}: give its class"
            )
        self.code, self.kind = code, str(code)
        self.settings = {key: _storable(key, value) for key, value in settings.items()}
        made = self._make()
        if not (_takes(made.ask) and _takes(made.tell, "fitness")):
            raise SettingError(
                f"{code} must have ask() and tell(fitness), where higher is better: wrap it in a class"
            )
        self.usual_fitness = getattr(made, "usual_fitness", "random")
        if isinstance(code.thing, type):
            # With its defaults, so that the run says all that made it.
            parameters = inspect.signature(code.thing).parameters.values()
            defaults = {each.name: each.default for each in parameters if _is_plain(each.default)}
            self.settings = defaults | self.settings

    def _make(self) -> Any:
        thing = self.code.thing
        try:
            if isinstance(thing, type):
                return read_table(thing, "strategy", copy.deepcopy(self.settings), kind=self.kind)
            return copy.deepcopy(thing)
        except TypeError as error:
            verb = "made" if isinstance(thing, type) else "copied, so give its class"
            raise SettingError(f"the strategy {self.kind} cannot be {verb}: {error}") from None

    @property
    def size(self) -> int:
        """Only `ask` tells, so a recipe is checked for the least that can meet each other."""
        return 2

    @property
    def optimiser(self) -> object:
        return self._object

    def table(self) -> dict[str, Any]:
        return {"kind": self.code, **self.settings}

    def check(self, genome: Genome) -> None:
        """It may well know how to evolve a graph."""

    def start(self, context: Context) -> None:
        self.context, self._object = context, self._make()
        if hasattr(self._object, "start"):
            self._object.start(context)
        self._saved = getattr(self._object, "saved", None)
        self._take_best(context.weights)

    def _take_best(self, fittest: np.ndarray) -> None:
        best = getattr(self._object, "best", None)
        weights = fittest if best is None else best
        self.best = self.context.checked(f"best of the strategy {self.kind}", weights, 1)

    def ask(self) -> np.ndarray:
        self._asked = self.context.checked(f"ask() of the strategy {self.kind}", self._object.ask(), 2)
        count = len(self._asked)
        whole_number(f"the number of candidates from {self.kind}", count, 1, MAX_POPULATION)
        self.lineage, sigmas = (getattr(self._object, name, None) for name in ("lineage", "step_sizes"))
        if self.lineage is not None and np.shape(self.lineage) != (count, 2):
            raise SettingError(
                f"the lineage of {self.kind} must have two parents for each of {count} "
                f"individuals, not shape {np.shape(self.lineage)}"
            )
        # It may well use this name for something else.
        self.step_sizes = sigmas if sigmas is not None and np.shape(sigmas) == self._asked.shape else None
        return self._asked

    def tell(self, fitness: np.ndarray) -> Figures:
        figures = self._object.tell(fitness.copy())
        self._take_best(self._asked[first_objective(fitness).argmax()])
        if not isinstance(figures, Mapping):
            return None
        if taken := [name for name in figures if name in _RUNS_OWN]:
            raise SettingError(
                f"tell() of {self.kind} returns {taken[0]}, which the run logs itself: rename it"
            )
        return figures

    def check_takes_migrants(self) -> None:
        if not hasattr(self.code.thing, "welcome"):
            raise SettingError(f"{self.kind} takes no migrants: give it a method welcome(migrants)")

    def welcome(self, migrants: np.ndarray) -> None:
        self._object.welcome(migrants.copy())
        self._take_best(self.best)

    def _as_array(self, name: str) -> np.ndarray:
        value = getattr(self._object, name, None)
        with contextlib.suppress(ValueError):
            if (array := np.array(value)).dtype.kind in "biuf":
                return array
        raise SettingError(
            f"the state of {self.kind} cannot be saved: {name} is {brief(value)}, and not an array. "
            "Without `saved`, a run resumes by replaying its fitness"
        )

    def state(self) -> State | None:
        return None if self._saved is None else {name: self._as_array(name) for name in self._saved}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        if self._saved is None or not state.keys() >= set(self._saved):
            raise FileError(f"the checkpoint does not hold the state that {self.kind} resumes from")
        for name in self._saved:
            setattr(self._object, name, state[name].copy() if state[name].ndim else state[name].item())
