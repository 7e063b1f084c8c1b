"""Searching and evaluating single positions from Python."""

from typing import NamedTuple

import numpy as np

from snowball.compiled.memory import address_of
from snowball.compiled.threads import run_on_threads
from snowball.errors import PositionError
from snowball.position import Position
from snowball.search.alphabeta import choose
from snowball.search.games import choose_once, seat, value_once
from snowball.search.workspace import Roster, Squad, Workspace


class Thought(NamedTuple):
    """`code` is the chosen move's, and `score` is on the scale of `scores`."""

    code: int
    score: int
    depth: int
    nodes: int
    evaluations: int


class Thinker:
    """The first player of a squad, seated in a workspace of its own."""

    def __init__(self, squad: Squad) -> None:
        self._stop = np.zeros(1, np.int64)
        roster = Roster([squad])
        self._workspace = Workspace(roster, 1, self._stop)
        seat(self._workspace.address, address_of(roster.entrants), 0)

    def value(self, position: Position) -> float:
        return value_once(self._workspace.address, *position)

    def think(self, position: Position, seed: int) -> Thought:
        """Search a position that has a legal move."""
        workspace, chosen = self._workspace, []
        search, arguments = choose_once.compile(), (choose.address, workspace.address, *position, seed)
        run_on_threads([lambda: chosen.append(search(*arguments))], self._stop)
        workspace.raise_any_fault()
        if chosen[0] < 0:
            raise PositionError("there is no legal move to choose")
        found = workspace.searchers[0]
        counts = (int(found[name]) for name in ("score", "finished_depth", "nodes", "evaluations"))
        return Thought(int(workspace.moves[chosen[0]]["move"]) >> 1, *counts)
