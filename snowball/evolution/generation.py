"""A finished generation, as callbacks get it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from snowball.evolution.games import Games
from snowball.players.player import Player
from snowball.players.runs.log import Row
from snowball.players.runs.population import Population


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
    _population: Callable[[], Population] = field(repr=False)
    is_last: bool = False

    @functools.cached_property
    def population(self) -> Population:
        """Made only when asked for, as mirrored pairs are otherwise never built."""
        return self._population()


# Returning true stops the run.
Callback = Callable[[Generation], object]
