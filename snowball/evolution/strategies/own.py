"""A user's ask/tell class or object, as a recipe holds it."""

import copy
import dataclasses
import inspect
from typing import Any

from snowball.engine.evaluators.base import Evaluator
from snowball.errors import SettingError, brief
from snowball.evolution.own_code import OwnCode
from snowball.support.settings import plain, read_table


def _takes(method: Any, *arguments: object) -> bool:
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return False
    return True


class OwnStrategy:
    """A class is called with the table's settings. An object is copied, so that each run starts alike."""

    size = None  # known only from `ask`
    learns = False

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
        self.kind, self.settings = code, {key: _storable(key, value) for key, value in settings.items()}
        made = self.fresh()
        if not (_takes(made.ask) and _takes(made.tell, "fitness")):
            raise SettingError(
                f"{code} must have ask() and tell(fitness), where higher is better: wrap it in a class"
            )
        self.usual_fitness = getattr(made, "usual_fitness", "random")
        if isinstance(code.thing, type):
            # With its defaults, so that the run says all that made it.
            parameters = inspect.signature(code.thing).parameters.values()
            self.settings = {
                each.name: each.default for each in parameters if _is_plain(each.default)
            } | self.settings

    def check(self, evaluator: Evaluator) -> None:
        pass

    def fresh(self) -> Any:
        thing = self.kind.thing
        try:
            if isinstance(thing, type):
                return read_table(thing, "strategy", copy.deepcopy(self.settings), kind=str(self.kind))
            return copy.deepcopy(thing)
        except TypeError as error:
            verb = "made" if isinstance(thing, type) else "copied, so give its class"
            raise SettingError(f"the strategy {self.kind} cannot be {verb}: {error}") from None

    def table(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.settings}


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
