"""A batch of games as the individuals of one population saw them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.arena.arrays import Recording, move_arrays, search_values
from snowball.engine.arena.batches import Played
from snowball.engine.game.encoding import input_bits
from snowball.engine.game.interface import Game
from snowball.engine.search.records import ENDINGS
from snowball.errors import SettingError

_COLUMNS = ("individual", "opponent", "moved_first", "result", "plies", "margin", "ending", "source")


class Games:
    """Arrays with an entry for each game of each individual, so a game between two of them stands twice.

    There are `size` individuals, and opponents from outside are numbered after them. `result` is 1, 0 or -1.
    `margin` is the individual's lead in material at the end. `game` is the game's number in `arrays()`.

    In `played`, their numbers begin at `start`, and `sources` says where each player came from.
    """

    def __init__(
        self, game: Game, played: Played, size: int, start: int = 0, sources: Sequence[str] = ()
    ) -> None:
        self.size, self._game, self._played, self._start, self._sources = size, game, played, start, sources
        games = played.games
        seats = np.concatenate([self._local(games["first"]), self._local(games["second"])])
        ours = np.flatnonzero(seats < size)
        self.game, self.individual, self.moved_first = ours % len(games), seats[ours], ours < len(games)
        self._opponents = np.concatenate([games["second"], games["first"]])[ours]
        self.opponent = self._local(self._opponents)
        self.result = np.where(self.moved_first, 1, -1) * games["result"][self.game]
        self.plies = games["plies"][self.game]

    def _local(self, numbers: np.ndarray) -> np.ndarray:
        """With these individuals moved to the front."""
        if not self._start:
            return numbers
        end = self._start + self.size
        return np.where(numbers < end, (numbers - self._start) % end, numbers)

    @functools.cached_property
    def source(self) -> np.ndarray:
        """Of the opponent: `peers`, `hall`, `fixed`, `newcomers`, or another population's name."""
        outside = np.array(self._sources)[self._opponents] if self._sources else "fixed"
        return np.where(self.opponent < self.size, "peers", outside)

    @functools.cached_property
    def ending(self) -> np.ndarray:
        """`rules`, `repetition`, `lack of progress` or `ply cap`."""
        return np.array(ENDINGS)[self._played.games["ending"][self.game]]

    @functools.cached_property
    def margin(self) -> np.ndarray:
        last = np.column_stack([self._played.games[f"last_{word}"] for word in ("own", "foe", "extra")])
        # Summed in order and not by BLAS, whose order depends on the CPU.
        leads = (input_bits(self._game, last) * self._game.material).sum(axis=1, dtype=float)
        for_the_mover = leads[self.game]
        return np.where(self.moved_first == (self.plies % 2 == 0), for_the_mover, -for_the_mover)

    def _checked(self, values: ArrayLike) -> np.ndarray:
        if np.shape(values) != self.individual.shape:
            raise SettingError(
                f"give a value for each of the {len(self)} entries, not shape {np.shape(values)}"
            )
        return np.asarray(values, float)

    def total(self, values: ArrayLike) -> np.ndarray:
        """For each individual, the sum of its entries in `values`."""
        return np.bincount(self.individual, self._checked(values), self.size).astype(float)

    def mean(self, values: ArrayLike) -> np.ndarray:
        """It is 0 for an individual that has not played."""
        return self.total(values) / np.bincount(self.individual, minlength=self.size).clip(1)

    def crosstable(self, values: ArrayLike) -> np.ndarray:
        """The mean of `values`, by individual and by opponent. It is NaN where two did not meet."""
        opponents, column = np.unique(self.opponent, return_inverse=True)
        cells, count = self.individual * len(opponents) + column, self.size * len(opponents)
        with np.errstate(invalid="ignore"):
            means = np.bincount(cells, self._checked(values), count) / np.bincount(cells, minlength=count)
        return means.reshape(self.size, len(opponents))

    @property
    def table(self) -> dict[str, Any]:
        """The columns, as `pandas.DataFrame` takes them."""
        return {name: getattr(self, name) for name in _COLUMNS}

    def arrays(self) -> dict[str, np.ndarray]:
        """A row for each move, seen by its maker: `inputs`, `value`, `result`, `player`, `game` and `ply`."""
        played, games = self._played, self._played.games
        if played.steps is None:
            raise SettingError(
                "these games kept no moves: evaluate(..., return_games=True) gives some that do"
            )
        openings = np.column_stack([games["own"], games["foe"], games["extra"]])
        players = self._local(np.column_stack([games["first"], games["second"]]))
        recording = Recording(openings, players, games["result"], played.move_codes(), search_values(played))
        return move_arrays(self._game, recording)

    def __len__(self) -> int:
        return len(self.individual)

    def __repr__(self) -> str:
        return f"<Games: {len(self._played.games):,} of {self.size:,} individuals>"
