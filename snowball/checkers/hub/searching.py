"""One `go`: a search on a thread of its own, so that the engine still hears its client."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from snowball.checkers.board import Board
from snowball.checkers.hub.lag import Lag
from snowball.checkers.hub.levels import Level
from snowball.checkers.hub.notation import NO_MOVE, format_moves
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock, Hurry
from snowball.engine.search.engine import Engine, SearchResult
from snowball.engine.search.scores import plies_to_end, to_value
from snowball.errors import SnowballError
from snowball.support.limits import MAX_MOVE_NODES, MAX_SEED

Say = Callable[[str, dict[str, object]], None]
_FIRST_STAGE_NODES = 1_000
_LARGEST_SCORE = 89.0  # clients read anything past 90 as a forced end


def score_in_men(score: int) -> float:
    """A forced end is 100, less a hundredth for each ply until it."""
    value, plies = to_value(score), plies_to_end(score)
    return math.copysign(min(abs(value), _LARGEST_SCORE) if plies is None else 100 - plies / 100, value)


class Search:
    """`mode` is `think`, `ponder` or `analyze`. Whatever happens, it says `done` once."""

    def __init__(self, engine: Engine, board: Board, level: Level, mode: str, lag: Lag, say: Say) -> None:
        self._engine, self._board, self._level, self._mode, self._say = engine, board, level, mode, say
        self._lag, self._began, self._nodes = lag, time.perf_counter(), 0
        self._pondered, self._stopped = threading.Event(), threading.Event()
        self._end_pondering, self._end_search = Hurry(), Hurry()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def ponder_hit(self) -> None:
        self._end_pondering.set()
        self._pondered.set()

    def stop(self) -> None:
        """Returns once `done` has been said."""
        self._stopped.set()
        self._end_search.set()
        self.ponder_hit()
        self._thread.join()

    def _run(self) -> None:
        with contextlib.suppress(OSError):  # the client has gone, which the end of the input will show
            try:
                move, *rest = format_moves(self._board, self._best_line()[:2])
            except SnowballError as error:
                self._say("error", {"message": error})
                move, rest = NO_MOVE, []
            self._say("done", {"move": move, "ponder": rest[0] if rest else None})

    def _best_line(self) -> list[int]:
        if self._mode == "analyze" and not self._level.clock:
            return self._analyse().line
        if self._mode == "ponder":
            # What this leaves in the table speeds the real search, which starts with the clock.
            found = self._search(self._level.budget, None, self._end_pondering)
            self._pondered.wait()
            if self._stopped.is_set():
                return self._report(found).line
        return self._think()

    def _think(self) -> list[int]:
        began, (budget, clock), turn = time.perf_counter(), self._level, self._board.turn
        usable = clock and self._lag.allowing_for(turn, clock)
        line = [move.code for move in self._board.legal_moves]
        if len(line) > 1:
            line = self._report(self._search(budget, usable, self._end_search)).line
        if clock:
            self._lag.spent(turn, clock, time.perf_counter() - began)
        return line

    def _search(self, budget: Budget, clock: Clock | None, hurry: Hurry) -> SearchResult:
        position, past = self._board.position, self._board.past
        seed = hash(position) & MAX_SEED
        found = self._engine.search(position, seed, past=past, budget=budget, clock=clock, hurry=hurry)
        self._nodes += found.nodes
        return found

    def _stages(self) -> Iterator[Budget]:
        """Twice the nodes each time, while the level has any left."""
        budget, nodes = self._level.budget, _FIRST_STAGE_NODES
        while nodes <= MAX_MOVE_NODES and (nodes_left := (budget.nodes or MAX_MOVE_NODES) - self._nodes) > 0:
            seconds = budget.seconds and budget.seconds - (time.perf_counter() - self._began)
            yield replace(budget, nodes=min(nodes, nodes_left), seconds=seconds and max(seconds, 0.001))
            is_late = budget.seconds and time.perf_counter() - self._began >= budget.seconds
            if is_late or self._stopped.is_set():
                return
            nodes *= 2

    def _analyse(self) -> SearchResult:
        """In stages, so that there is something to say meanwhile. The table keeps the earlier ones' work."""
        best = None
        for budget in self._stages():
            found = self._search(budget, None, self._end_search)
            is_last = found.depth == budget.depth or plies_to_end(found.score) is not None
            if best is None or found.depth > best.depth or (is_last and not self._stopped.is_set()):
                best = self._report(found)
            if is_last:
                break
        assert best
        return best

    def _report(self, found: SearchResult) -> SearchResult:
        seconds = time.perf_counter() - self._began
        info = {"depth": found.depth, "score": f"{score_in_men(found.score):z.2f}", "nodes": self._nodes}
        info |= {"time": f"{seconds:.3f}", "nps": f"{self._nodes / seconds / 1e6:.2f}"}
        self._say("info", info | {"pv": " ".join(format_moves(self._board, found.line))})
        return found
