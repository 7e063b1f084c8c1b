"""Searching and evaluating single positions from Python."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from snowball.engine.compiled.memory import address_of
from snowball.engine.compiled.threads import run_on_threads
from snowball.engine.game.position import Position
from snowball.engine.search.pv import ROW
from snowball.engine.search.seating import choose_once, seat, value_once
from snowball.engine.search.workspace import Lineup, Squad, Workspace
from snowball.errors import PositionError, Stopped


class SearchResult(NamedTuple):
    """`code` is the chosen move's, and `score` is on the scale of `scores`."""

    code: int
    score: int
    depth: int
    nodes: int
    evaluations: int
    line: list[int]
    seconds: float


class Session:
    """The first player of a squad, seated in a workspace of its own."""

    def __init__(self, squad: Squad) -> None:
        self._stop = np.zeros(1, np.int64)
        lineup = Lineup([squad])
        self._workspace = Workspace(lineup, 1, self._stop)
        self._lines = np.zeros((ROW, ROW), np.int64)
        self._workspace.searchers["lines"] = address_of(self._lines)
        seat(self._workspace.address, address_of(lineup.entrants), 0)

    def value(self, position: Position) -> float:
        return value_once(self._workspace.address, *position)

    def search(
        self,
        position: Position,
        seed: int,
        only: int | None = None,
        past: Sequence[Position] = (),
        stop: threading.Event | None = None,
    ) -> SearchResult:
        """Search a position that has a legal move: all its moves, or `only` the one at this index.

        `past` is a board's. Setting `stop`, from another thread, raises `Stopped`.
        """
        workspace, chosen = self._workspace, []
        seen = [(*each, 0) for each in (*past, position)][-len(workspace.seen) :]
        workspace.seen[: len(seen)] = seen
        self._stop[0] = 0
        workspace.searchers["only"] = 0 if only is None else only + 1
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
