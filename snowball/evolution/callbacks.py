"""A finished generation, and the user's functions that hear of each."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from snowball.errors import SettingError, brief
from snowball.evolution.games import Games
from snowball.evolution.own_code import check_arguments
from snowball.players.player import Player
from snowball.players.runs.folder import MAIN
from snowball.players.runs.log import COLUMNS, Row
from snowball.players.runs.population import Population
from snowball.players.runs.record import as_stored

_OURS = (*COLUMNS, "cpu_seconds")


@dataclass(eq=False)
class Generation:
    """A number that is put in `row` becomes a column of the log. `best` searches as deep as the yardstick.

    `strategy` is the run's own ask/tell object, and `is_last` says that the run ends here in any case.
    """

    generation: int
    row: Row
    best: Player
    games: Games = field(repr=False)
    strategy: object = field(repr=False)
    _snapshots: dict[str, Callable[[], Population]] = field(repr=False)
    is_last: bool = False

    @functools.cached_property
    def populations(self) -> dict[str, Population]:
        """All of the run's, by name."""
        return {name: snapshot() for name, snapshot in self._snapshots.items()}

    @property
    def population(self) -> Population:
        return self.populations[MAIN]


# Returning True stops the run.
Callback = Callable[[Generation], object]


class Callbacks:
    """Each one hears every generation, and may add to its row. The run's own figures stay as they are."""

    def __init__(self, given: Any) -> None:
        several = given if isinstance(given, list | tuple) else [given]
        self._callbacks: list[Callback] = [] if given is None else list(several)
        for callback in self._callbacks:
            if not callable(callback) or isinstance(callback, type):
                raise SettingError(f"a callback is a function of the generation, not {brief(callback)}")
            check_arguments("a callback", callback, ("event",))

    @property
    def names(self) -> list[str]:
        return [getattr(each, "__name__", type(each).__name__) for each in self._callbacks]

    def __call__(self, event: Generation) -> bool:
        ours = {name: event.row[name] for name in _OURS if name in event.row}
        answers = [callback(event) for callback in self._callbacks]
        added = {name: value for name, value in event.row.items() if name not in _OURS}
        try:
            event.row = ours | as_stored(added)
        except (TypeError, AttributeError):
            raise SettingError(f"a row takes numbers or text by name, not {brief(added)}") from None
        # Not any true value: a function that ends in `file.write(...)` returns a count.
        return any(isinstance(answer, bool | np.bool_) and answer for answer in answers)
