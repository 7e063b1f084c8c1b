"""Playing batches of games on all cores: the game loop in compiled code, and the threads that share it."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numba import int64, void
from numpy.typing import ArrayLike

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import (
    WORD_BYTES,
    Address,
    Record,
    address_of,
    aligned_zeros,
    fetch_and_add,
    nanoseconds,
    read_shared,
)
from snowball.engine.compiled.threads import run_on_threads, thread_count
from snowball.engine.game.position import (
    LOST,
    Position,
    call_status,
    child_at,
    list_children,
    position_at,
    result_of,
)
from snowball.engine.search.nodes import call_choose, open_root
from snowball.engine.search.records import (
    BY_NO_PROGRESS,
    BY_PLY_CAP,
    BY_REPETITION,
    BY_RULES,
    FIXTURE,
    NO_SCORE,
    SEARCHER,
    STEP,
    Searcher,
    fixture_at,
    searcher_at,
    step_at,
)
from snowball.engine.search.workspace import (
    PlayerGroup,
    PlayerTable,
    Workspace,
    call_load_searcher,
    load_searcher,
)
from snowball.errors import SettingError, whole_number
from snowball.support.limits import MAX_GAME_PLIES

DEFAULT_MAX_PLIES = 200


class Batch(Record):
    """A set of games that threads share."""

    next: int
    finished: int
    fixtures: Address
    count: int
    players: Address
    max_plies: int
    quiet_limit: int
    record: Address  # room for `max_plies` steps a game, or 0
    random_moves: int  # the chance of one, in 2³²nds
    timed: int  # whether to read the clock, which would slow the quickest games


BATCH, batch_at = Batch.dtype(), Batch.view()
_SEARCHER_BYTES = SEARCHER.itemsize
_NEXT, _FINISHED = Batch.offset("next"), Batch.offset("finished")
_GOES_ON = -1


@inline
def _draw(seen: Address, quiet: int, quiet_limit: int, at_cap: bool) -> int:
    """What draws the game here, if anything does.

    `seen` holds the positions since the last progress, the present one at index `quiet`.
    """
    repeats = 0
    for earlier in range(quiet - 2, -1, -2):
        repeats += position_at(seen, earlier) == position_at(seen, quiet)
    if repeats >= 2:
        return BY_REPETITION
    if quiet >= quiet_limit:
        return BY_NO_PROGRESS
    return BY_PLY_CAP if at_cap else _GOES_ON


@inline
def _choose_at_random(searcher: Searcher, position: Position, seed: int) -> int:
    count = open_root(searcher, position)
    return scramble(seed) % count if count else -1


@inline
def _play(batch: Batch, index: int, searchers: Address) -> None:
    seen = searcher_at(searchers, 0).seen
    fixture = fixture_at(batch.fixtures, index)
    position = Position(fixture.own, fixture.foe, fixture.extra)
    ply = quiet = result = 0
    fixture.ending, fixture.first_nanoseconds, fixture.second_nanoseconds = BY_RULES, 0, 0
    while True:
        searcher, mover_wins = searcher_at(searchers, ply & 1), 1 - 2 * (ply & 1)
        state = call_status(searcher.status, (position,))
        if state >= LOST:
            result = mover_wins * result_of(state)
            break
        latest = child_at(seen, quiet)
        latest.own, latest.foe, latest.extra = position
        draw = _draw(seen, quiet, batch.quiet_limit, ply == batch.max_plies)
        if draw != _GOES_ON:
            # A side with no move has lost already, though `status` need not say so.
            if list_children(searcher.generate, position, searcher.moves, 0):
                fixture.ending = draw
            else:
                result = -mover_wins
            break
        seed = scramble(fixture.seed + ply)
        searcher.quiet = quiet
        began = nanoseconds(searcher.clock, searcher.clock_buffer) if batch.timed else 0
        if batch.random_moves and scramble(~seed) & 0xFFFFFFFF < batch.random_moves:
            best = _choose_at_random(searcher, position, seed)
        else:
            best = call_choose(searcher.choose, (searchers + (ply & 1) * _SEARCHER_BYTES, position, seed, 0))
        if batch.timed:
            spent = nanoseconds(searcher.clock, searcher.clock_buffer) - began
            if ply & 1:
                fixture.second_nanoseconds += spent
            else:
                fixture.first_nanoseconds += spent
        if best < 0:
            result = -mover_wins
            break
        move = child_at(searcher.moves, best).move
        if batch.record:
            step = step_at(batch.record, index * batch.max_plies + ply)
            step.own, step.foe, step.extra = position
            step.code, step.score = move >> 1, searcher.score if searcher.finished_depth else NO_SCORE
        position = position_at(searcher.moves, best)
        quiet = 0 if move & 1 else quiet + 1
        ply += 1
    fixture.result, fixture.plies = result, ply
    fixture.last_own, fixture.last_foe, fixture.last_extra = position


@kernel(void(int64, int64, int64))
def play_batch(address: Address, searchers: Address, loader: Address) -> None:
    """Take games from the batch until none is left. Each thread runs this with its own two searchers."""
    batch, first, second = batch_at(address, 0), searcher_at(searchers, 0), searcher_at(searchers, 1)
    while not read_shared(first.stop):
        index = fetch_and_add(address + _NEXT, 1)
        if index >= batch.count:
            return
        fixture = fixture_at(batch.fixtures, index)
        call_load_searcher(loader, (searchers, batch.players, fixture.first))
        call_load_searcher(loader, (searchers + _SEARCHER_BYTES, batch.players, fixture.second))
        _play(batch, index, searchers)
        fixture.nodes = first.nodes + second.nodes
        fixture.evaluations = first.evaluations + second.evaluations
        if first.fault or second.fault:
            fetch_and_add(first.stop, 1)
        else:
            fetch_and_add(address + _FINISHED, 1)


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


# Is given the numbers of a batch's finished games, and those games, if the batch is cut short.
Rescue = Callable[[np.ndarray, Played], None]


def join_records(arrays: Sequence[np.ndarray]) -> np.ndarray:
    # As plain words, which NumPy copies many times faster than records.
    return np.concatenate([array.view(np.int64) for array in arrays]).view(arrays[0].dtype)


def joined(parts: Sequence[Played], threads: int = 1) -> Played:
    """Batches as one, which this many threads shared."""
    steps = [part.steps for part in parts if part.steps is not None]
    seconds = sum(part.thread_seconds for part in parts)
    games = join_records([part.games for part in parts])
    return Played(games, join_records(steps) if steps else None, seconds / threads, seconds)


def _without_spare_room(rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    # Again as plain words.
    used = np.flatnonzero(np.arange(rows.shape[1]) < lengths[:, None])
    return rows.view(np.int64).reshape(-1, STEP.itemsize // WORD_BYTES).take(used, axis=0).view(STEP).ravel()


def play_games(
    groups: Sequence[PlayerGroup],
    fixtures: np.ndarray,
    *,
    max_plies: int = DEFAULT_MAX_PLIES,
    threads: int | None = None,
    record: bool = False,
    timed: bool = False,
    random_moves: float = 0.0,
    quiet_plies: int = 0,
    progress: Callable[[int], None] | None = None,
    rescue: Rescue | None = None,
) -> Played:
    """Play the fixtures, whose players are numbered through the groups.

    A game depends on its fixture alone, so threads take them in any order. With `timed`, each also
    says how long its sides thought. `random_moves` is the chance that any one move is made at random.
    Unless it is 0, `quiet_plies` without progress draw a game, if its own rule has not.
    """
    max_plies = whole_number("max_plies", max_plies, 1, MAX_GAME_PLIES)
    threads = min(thread_count(threads), max(len(fixtures), 1))
    if len({group.evaluator.game for group in groups}) > 1:
        names = " and ".join(dict.fromkeys(group.evaluator.game.name for group in groups))
        raise SettingError(f"these players are for different games: {names}")
    # Before the search, which another process may be compiling.
    play_with, loader = play_batch.compile(), load_searcher.address
    table, games = PlayerTable(groups), fixtures.copy()
    numbers = np.concatenate([games["first"], games["second"]])
    if len(games) and not 0 <= numbers.min() <= numbers.max() < len(table.players):
        raise IndexError("a fixture names a player that no group has")
    moves = np.empty((len(games), max_plies), STEP) if record else None

    batch, stop = aligned_zeros(1, BATCH), aligned_zeros(1, np.int64)
    batch[["fixtures", "players"]] = address_of(games), address_of(table.players)
    batch[["count", "max_plies", "timed"]] = len(games), max_plies, timed
    batch["quiet_limit"] = min(quiet_plies or table.game.quiet_limit, table.game.quiet_limit)
    batch["random_moves"] = round(random_moves * 2**32)
    batch["record"] = 0 if moves is None else address_of(moves)
    workspaces = [Workspace(table, 2, stop) for _ in range(threads)]
    tasks = [functools.partial(play_with, address_of(batch), each.address, loader) for each in workspaces]
    games["plies"], finished = -1, np.arange(0)

    def tick() -> None:
        nonlocal finished
        if progress:
            progress(int(batch["finished"][0]))
        if rescue:
            # A game that is stopped also gets a result, so only those seen before any stop count.
            ended = np.flatnonzero(games["plies"] >= 0)
            finished = finished if stop[0] else ended

    def played(which: np.ndarray | slice, seconds: float) -> Played:
        steps = None if moves is None else _without_spare_room(moves[which], games["plies"][which])
        return Played(games[which], steps, seconds, seconds * threads)

    try:
        seconds = run_on_threads(tasks, stop, tick)
        for workspace in workspaces:
            workspace.raise_any_fault()
        return played(slice(None), seconds)
    except BaseException:
        if rescue and len(finished):
            rescue(finished, played(finished, 0.0))
        raise
