"""A set of finished games, as each individual saw them."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.arena.arrays import Recording, move_arrays, search_values
from snowball.engine.arena.batches import Played
from snowball.engine.game.encoding import input_bits
from snowball.engine.game.interface import Game
from snowball.engine.search.records import ENDINGS
from snowball.errors import SettingError

_COLUMNS = ("individual", "opponent", "moved_first", "result", "plies", "margin", "ending")


class Games:
    """Arrays with an entry for each game of each individual, so a game between two of them stands twice.

    There are `size` individuals, and opponents from outside are numbered after them. `result` is 1, 0 or -1.
    `margin` is the individual's lead in material at the end. `game` is the game's number in `arrays()`.
    """

    def __init__(self, game: Game, played: Played, size: int) -> None:
        games = played.games
        seats = np.concatenate([games["first"], games["second"]])
        ours = np.flatnonzero(seats < size)
        self.size, self.game = size, ours % len(games)
        self._game, self._played, self._rows = game, played, games[self.game]
        self.individual, self.moved_first = seats[ours], ours < len(games)
        self.opponent = np.where(self.moved_first, self._rows["second"], self._rows["first"])
        self.result = np.where(self.moved_first, 1, -1) * self._rows["result"]
        self.plies = self._rows["plies"]

    @functools.cached_property
    def ending(self) -> np.ndarray:
        """`rules`, `repetition`, `lack of progress` or `ply cap`."""
        return np.array(ENDINGS)[self._rows["ending"]]

    @functools.cached_property
    def margin(self) -> np.ndarray:
        last = np.column_stack([self._played.games[f"last_{word}"] for word in ("own", "foe", "extra")])
        # Summed in order and not by BLAS, whose order depends on the CPU.
        for_the_mover = (input_bits(self._game, last) * self._game.material).sum(axis=1, dtype=float)[
            self.game
        ]
        return np.where(self.moved_first == (self.plies % 2 == 0), for_the_mover, -for_the_mover)

    def total(self, values: ArrayLike) -> np.ndarray:
        """For each individual, the sum of its entries in `values`."""
        if np.shape(values) != self.individual.shape:
            raise SettingError(
                f"give a value for each of the {len(self)} entries, not shape {np.shape(values)}"
            )
        return np.bincount(self.individual, np.asarray(values, float), minlength=self.size)

    def mean(self, values: ArrayLike) -> np.ndarray:
        return self.total(values) / np.bincount(self.individual, minlength=self.size)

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
        players = np.column_stack([games["first"], games["second"]])
        recording = Recording(openings, players, games["result"], played.move_codes(), search_values(played))
        return move_arrays(self._game, recording)

    def __len__(self) -> int:
        return len(self.individual)

    def __repr__(self) -> str:
        return f"<Games: {len(self._played.games):,} of {self.size:,} individuals>"
