"""The engine's side of Hub: answering a client's lines, and searching on a thread meanwhile."""

import collections
import contextlib
import math
import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, replace
from typing import TextIO

from snowball.checkers.board import Board
from snowball.checkers.hub.text import (
    NO_MOVE,
    Level,
    format_moves,
    parse_level,
    parse_pos,
    read_line,
    write_line,
)
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock, Hurry
from snowball.engine.search.engine import Engine, SearchResult
from snowball.engine.search.scores import plies_to_end, to_value
from snowball.errors import PositionError, SettingError, SnowballError
from snowball.support.limits import MAX_MOVE_NODES, MAX_SEED
from snowball.version import __version__

Say = Callable[[str, dict[str, object]], None]
_MODES = ("think", "ponder", "analyze")
_USUAL_BUDGET = Budget(seconds=1)
_FIRST_STAGE_NODES = 1_000
_LARGEST_SCORE = 89.0  # clients read anything past 90 as a forced end
_LAG_SAMPLES = 9
_MOVES_AHEAD = 80  # that the lag is kept back for, as a long ending has many
_LEAST_SHARE = 0.05  # of the clock, so that even the last moves are searched a little


class Lag:
    """What a client charges for a move beyond the search, learnt from the clocks that it sends.

    It may be tens of milliseconds a move, which would use up a clock with no increment.
    """

    def __init__(self) -> None:
        self._samples = collections.deque[float](maxlen=_LAG_SAMPLES)
        self._expected: dict[int, float] = {}  # by side, as an engine may be asked to play both

    def new_game(self) -> None:
        self._expected.clear()

    def spent(self, turn: int, clock: Clock, seconds: float) -> None:
        self._expected[turn] = clock.left - seconds + clock.increment

    def allowing_for(self, turn: int, clock: Clock) -> Clock:
        """The part of this clock that is left for searching."""
        # More than was expected is a new period, or a move taken back.
        if turn in self._expected and (missing := self._expected.pop(turn) - clock.left) >= 0:
            self._samples.append(missing)
        lag = statistics.median_low(self._samples or [0.0])
        moves = min(clock.moves_to_go or _MOVES_AHEAD, _MOVES_AHEAD)
        kept = lag + moves * max(lag - clock.increment, 0)
        left = max(clock.left - kept, _LEAST_SHARE * clock.left)
        return Clock(left, max(clock.increment - lag, 0), clock.moves_to_go)


def score_in_men(score: int) -> float:
    """A forced end is 100, less a hundredth for each ply until it."""
    value, plies = to_value(score), plies_to_end(score)
    return math.copysign(min(abs(value), _LARGEST_SCORE) if plies is None else 100 - plies / 100, value)


class Search:
    """One `go`, on a thread of its own, so that the client is still heard. It always says `done` once."""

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


def _tighter(one: Budget, other: Budget) -> Budget:
    pairs = zip(astuple(one), astuple(other), strict=True)
    return Budget(*(min(filter(None, pair), default=None) for pair in pairs))


class HubEngine:
    """`new_engine` is called for each game. No level takes a search past the limits in `most`."""

    def __init__(self, new_engine: Callable[[], Engine], most: Budget, output: TextIO) -> None:
        self._new_engine, self._most, self._output = new_engine, most, output
        self._speaking = threading.Lock()
        self._engine: Engine | None = None
        self._search: Search | None = None
        self._board: Board | None = Board()
        self._level, self._lag = Level(most or _USUAL_BUDGET), Lag()
        self._level_fields: dict[str, str] = {}  # as in Scan, `level` lines add up until a `pos` or a `go`

    def serve(self, lines: Iterable[str]) -> None:
        """Until `quit`, or the end of the lines."""
        try:
            for word, arguments in map(read_line, lines):
                if word == "quit":
                    break
                try:
                    self._obey(word, arguments)
                except SnowballError as error:
                    self._say("error", {"message": error})
        finally:
            self._stop()

    def _say(self, word: str, arguments: dict[str, object] | None = None) -> None:
        with self._speaking:
            self._output.write(f"{write_line(word, arguments)}\n")
            self._output.flush()

    def _obey(self, word: str, arguments: dict[str, str]) -> None:
        """Hub has unknown words skipped. So is `set-param`, as there are no parameters."""
        match word:
            case "hub":
                self._say("id", {"name": "Snowball", "version": __version__})
                self._say("wait")
            case "init":
                self._compile()
                self._say("ready")
            case "new-game":
                self._new_game()
            case "pos":
                self._level_fields.clear()
                self._board = None  # after a bad one, a move for the position before would mislead
                self._board = parse_pos(arguments)
            case "level":
                budget, clock = parse_level(self._level_fields | arguments)
                self._level_fields |= arguments
                self._level = Level(_tighter(budget, self._most), clock)
            case "go":
                self._level_fields.clear()
                self._go(arguments)
            case "ponder-hit" if self._search:
                self._search.ponder_hit()
            case "stop":
                self._stop()
            case "ping":
                self._say("pong")

    def _stop(self) -> None:
        if self._search:
            self._search.stop()
            self._search = None

    def _new_game(self) -> Engine:
        self._stop()
        self._lag.new_game()
        self._engine = self._new_engine()
        return self._engine

    def _compile(self) -> None:
        """A first search, thrown away, so that no move waits for the compiler."""
        board = Board()
        self._new_engine().search(board.position, 0, budget=Budget(nodes=100))
        board.play(board.legal_moves[0])
        self._new_game()

    def _go(self, arguments: dict[str, str]) -> None:
        self._stop()
        try:
            if not (mode := next((mode for mode in _MODES if mode in arguments), None)):
                raise SettingError(f"go needs one of {', '.join(_MODES)}")
            if self._board is None:
                raise PositionError("there is no position to search, as the last pos was bad")
            if not self._board.legal_moves:
                raise PositionError(f"there is no legal move in {self._board.fen()}")
            engine = self._engine or self._new_game()
        except SnowballError as error:
            # A client waits for `done`, often with no time-out.
            self._say("error", {"message": error})
            self._say("done", {"move": NO_MOVE})
        else:
            self._search = Search(engine, self._board, self._level, mode, self._lag, self._say)
