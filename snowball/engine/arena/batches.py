"""Playing batches of games on all cores."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.arena.game_loop import BATCH, play_batch
from snowball.engine.compiled.memory import WORD_BYTES, address_of, aligned_zeros
from snowball.engine.compiled.threads import run_on_threads, thread_count
from snowball.engine.search.records import FIXTURE, STEP
from snowball.engine.search.seating import seat
from snowball.engine.search.workspace import Lineup, Squad, Workspace
from snowball.errors import SettingError, whole_number
from snowball.support.limits import MAX_GAME_PLIES

DEFAULT_MAX_PLIES = 200


def schedule(first: ArrayLike, second: ArrayLike, openings: np.ndarray, seeds: ArrayLike) -> np.ndarray:
    """One game for each opening (a row of three words), in which `first` has the move."""
    fixtures = np.zeros(len(openings), FIXTURE)
    fixtures["own"], fixtures["foe"], fixtures["extra"] = openings.T
    fixtures["first"], fixtures["second"], fixtures["seed"] = first, second, seeds
    return fixtures


def with_both_colours(fixtures: np.ndarray) -> np.ndarray:
    """Follow each game by the same one with the players swapped."""
    doubled = np.repeat(fixtures, 2)
    doubled["first"][1::2], doubled["second"][1::2] = fixtures["second"], fixtures["first"]
    # With one seed, equal players would play the same game twice.
    doubled["seed"][1::2] = ~fixtures["seed"]
    return doubled


class Played:
    """`games` are the fixtures with their results. `steps`, if recorded, has each one's moves in turn."""

    def __init__(
        self, games: np.ndarray, steps: np.ndarray | None, kernel_seconds: float, thread_seconds: float
    ) -> None:
        self.games, self._steps = games, steps
        self.kernel_seconds = kernel_seconds  # the mean over the threads
        self.thread_seconds = thread_seconds  # and the sum

    @property
    def steps(self) -> np.ndarray | None:
        return self._steps

    def __sizeof__(self) -> int:
        """Dask asks, to count a worker's memory and the cost of moving a task."""
        return self.games.nbytes + (0 if self._steps is None else self._steps.nbytes)

    def move_codes(self) -> list[np.ndarray]:
        assert self.steps is not None
        return np.split(self.steps["code"].copy(), np.cumsum(self.games["plies"])[:-1])


def _join(arrays: Sequence[np.ndarray]) -> np.ndarray:
    # As plain words, which NumPy copies many times faster than records.
    return np.concatenate([array.view(np.int64) for array in arrays]).view(arrays[0].dtype)


def joined(parts: Sequence[Played], threads: int = 1) -> Played:
    """Batches as one, which this many threads shared."""
    steps = [part.steps for part in parts if part.steps is not None]
    seconds = sum(part.thread_seconds for part in parts)
    games = _join([part.games for part in parts])
    return Played(games, _join(steps) if steps else None, seconds / threads, seconds)


def _without_spare_room(rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    # Again as plain words.
    used = np.flatnonzero(np.arange(rows.shape[1]) < lengths[:, None])
    return rows.view(np.int64).reshape(-1, STEP.itemsize // WORD_BYTES).take(used, axis=0).view(STEP).ravel()


def play_games(
    squads: Sequence[Squad],
    fixtures: np.ndarray,
    *,
    max_plies: int = DEFAULT_MAX_PLIES,
    threads: int | None = None,
    record: bool = False,
    timed: bool = False,
    random_moves: float = 0.0,
    progress: Callable[[int], None] | None = None,
) -> Played:
    """Play the fixtures, whose players are numbered through the squads.

    A game depends on its fixture alone, so threads take them in any order. With `timed`, each also
    says how long its sides thought. `random_moves` is the chance that any one move is made at random.
    """
    max_plies = whole_number("max_plies", max_plies, 1, MAX_GAME_PLIES)
    threads = min(thread_count(threads), max(len(fixtures), 1))
    if len({squad.evaluator.game for squad in squads}) > 1:
        names = " and ".join(dict.fromkeys(squad.evaluator.game.name for squad in squads))
        raise SettingError(f"these players are for different games: {names}")
    # Before the search, which another process may be compiling.
    play_with, seat_address = play_batch.compile(), seat.address
    lineup, games = Lineup(squads), fixtures.copy()
    seats = np.concatenate([games["first"], games["second"]])
    if len(games) and not 0 <= seats.min() <= seats.max() < len(lineup.entrants):
        raise IndexError("a fixture names a player that no squad has")
    moves = np.empty((len(games), max_plies), STEP) if record else None

    batch, stop = aligned_zeros(1, BATCH), aligned_zeros(1, np.int64)
    batch[["fixtures", "entrants"]] = address_of(games), address_of(lineup.entrants)
    batch[["count", "max_plies", "timed"]] = len(games), max_plies, timed
    batch["random_moves"] = round(random_moves * 2**32)
    batch["record"] = 0 if moves is None else address_of(moves)
    workspaces = [Workspace(lineup, 2, stop) for _ in range(threads)]
    tasks = [
        functools.partial(play_with, address_of(batch), workspace.address, seat_address)
        for workspace in workspaces
    ]
    tick = None if progress is None else lambda: progress(int(batch["finished"][0]))
    seconds = run_on_threads(tasks, stop, tick)
    for workspace in workspaces:
        workspace.raise_any_fault()
    steps = None if moves is None else _without_spare_room(moves, games["plies"])
    return Played(games, steps, seconds, seconds * threads)
