"""Searching and evaluating single positions from Python."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import float32, int64, void

from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, floats
from snowball.engine.compiled.threads import run_on_threads
from snowball.engine.game.encoding import as_children
from snowball.engine.game.position import Position, call_value, position_at
from snowball.engine.search.budget import Budget
from snowball.engine.search.catalogue import SEARCHES
from snowball.engine.search.clocks import Clock, Hurry
from snowball.engine.search.nodes import ROW, call_choose
from snowball.engine.search.records import DEEPEST, searcher_at
from snowball.engine.search.workspace import PlayerGroup, PlayerTable, Workspace, load_searcher
from snowball.errors import PositionError, Stopped

_INSTANT = 1e-6  # seconds, as 0 would be no limit


@kernel(int64(int64, int64, int64, int64, int64))
def choose_once(searcher: Address, own: int, foe: int, extra: int, seed: int) -> int:
    return call_choose(searcher_at(searcher, 0).choose, (searcher, Position(own, foe, extra), seed, 1))


@kernel(float32(int64, int64, int64, int64))
def value_once(address: Address, own: int, foe: int, extra: int) -> np.float32:
    searcher = searcher_at(address, 0)
    return call_value(searcher.value, (Position(own, foe, extra), searcher.memory))


@kernel(void(int64, int64, int64, int64))
def _write_values(address: Address, positions: Address, count: int, out: Address) -> None:
    searcher = searcher_at(address, 0)
    for index in range(count):
        floats(out)[index] = call_value(searcher.value, (position_at(positions, index), searcher.memory))


class SearchResult(NamedTuple):
    """`code` is the chosen move's, and `score` is on the scale of `scores`."""

    code: int
    score: int
    depth: int
    nodes: int
    evaluations: int
    line: list[int]
    seconds: float


class Engine:
    """The first player of a group, loaded into a workspace of its own.

    It lasts a game: a player that deepens keeps its table and histories from one search to the next.
    """

    def __init__(self, group: PlayerGroup) -> None:
        self._stop, self._budget = np.zeros(1, np.int64), group.budget
        self._deepens = SEARCHES[group.algorithm].deepens
        table = PlayerTable([group])
        self._workspace = Workspace(table, 1, self._stop)
        self._lines = np.zeros((ROW, ROW), np.int64)
        self._workspace.searchers["lines"] = address_of(self._lines)
        load_searcher(self._workspace.address, address_of(table.players), 0)

    def value(self, position: Position) -> float:
        return value_once(self._workspace.address, *position)

    def values(self, positions: Sequence[Position] | np.ndarray) -> np.ndarray:
        children, values = as_children(positions), np.zeros(len(positions), np.float32)
        _write_values(self._workspace.address, address_of(children), len(children), address_of(values))
        return values

    def _limit(self, budget: Budget, clock: Clock | None, hurry: Hurry | None) -> None:
        searchers, aim, seconds = self._workspace.searchers, 0.0, budget.seconds
        if clock:
            aim, most = (max(each, _INSTANT) for each in clock.allot())
            seconds = min(seconds or most, most)
        searchers[["depth", "node_budget"]] = budget.depth or DEEPEST, budget.nodes or 0
        searchers[["aim", "nanoseconds"]] = round(1e9 * aim), round(1e9 * (seconds or 0))
        searchers["hurry"] = address_of(hurry.word) if hurry else 0

    def search(
        self,
        position: Position,
        seed: int,
        only: int | Sequence[int] | None = None,
        past: Sequence[Position] = (),
        stop: threading.Event | None = None,
        *,
        budget: Budget | None = None,
        clock: Clock | None = None,
        hurry: Hurry | None = None,
    ) -> SearchResult:
        """Search a position that has a legal move: all its moves, or `only` those at these indices.

        `past` is a board's. Setting `stop`, from another thread, raises `Stopped`.
        For a player that deepens, `budget` takes the place of its own, and `clock` and `hurry` limit it too.
        """
        workspace, chosen = self._workspace, []
        seen = [(*each, 0) for each in (*past, position)][-len(workspace.seen) :]
        workspace.seen[: len(seen)] = seen
        self._stop[0] = 0
        indices = np.unique(np.array([] if only is None else only, np.int64))
        workspace.searchers[["only", "only_count"]] = address_of(indices), len(indices)
        if self._deepens:
            self._limit(self._budget if budget is None else budget, clock, hurry)
        workspace.searchers["quiet"] = len(seen) - 1
        workspace.searchers[["fault", "nodes", "evaluations"]] = 0

        def listen() -> None:
            if stop and stop.is_set():
                raise Stopped("the search was stopped")

        search, arguments = choose_once.compile(), (workspace.address, *position, seed)
        seconds = run_on_threads([lambda: chosen.append(search(*arguments))], self._stop, listen)
        workspace.raise_any_fault()
        if chosen[0] < 0:
            raise PositionError("there is no legal move to choose")
        found = workspace.searchers[0]
        score, depth, nodes, evaluations = found[["score", "finished_depth", "nodes", "evaluations"]].item()
        code = int(workspace.moves[chosen[0]]["move"]) >> 1
        length, *codes = self._lines[0].tolist()
        line = codes[:length] if depth else [code]
        return SearchResult(code, score, depth, nodes, evaluations, line, seconds)
