"""The engine's side: answering a client's lines."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import astuple
from typing import TextIO

from snowball.checkers.board import Board
from snowball.checkers.hub.lag import Lag
from snowball.checkers.hub.levels import Level, parse_level
from snowball.checkers.hub.lines import read_line, write_line
from snowball.checkers.hub.notation import NO_MOVE, parse_pos
from snowball.checkers.hub.searching import Search
from snowball.engine.search.budget import Budget
from snowball.engine.search.engine import Engine
from snowball.errors import PositionError, SettingError, SnowballError
from snowball.version import __version__

_MODES = ("think", "ponder", "analyze")
_USUAL_BUDGET = Budget(seconds=1)


def _tighter(one: Budget, other: Budget) -> Budget:
    pairs = zip(astuple(one), astuple(other), strict=True)
    return Budget(*(min(filter(None, pair), default=None) for pair in pairs))


class HubEngine:
    """`new_engine` gives an engine that deepens. No level takes a search past the limits in `most`."""

    def __init__(self, new_engine: Callable[[], Engine], most: Budget, output: TextIO) -> None:
        self._new_engine, self._most, self._output = new_engine, most, output
        self._speaking = threading.Lock()
        self._engine: Engine | None = None
        self._search: Search | None = None
        self._board: Board | None = Board()
        self._level, self._lag = Level(most or _USUAL_BUDGET), Lag()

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
                self._board = None  # after a bad one, a move for the position before would mislead
                self._board = parse_pos(arguments)
            case "level":
                budget, clock = parse_level(arguments)
                self._level = Level(_tighter(budget, self._most), clock)
            case "go":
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
