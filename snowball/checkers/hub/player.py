"""The client's side of Hub: a player whose moves come from any engine that speaks it."""

import contextlib
import os
import queue
import shlex
import threading
import time
from collections.abc import Iterator, Mapping
from typing import IO

from snowball.checkers.board import Board
from snowball.checkers.hub.text import Level, format_level, format_pos, parse_move, read_line, write_line
from snowball.engine.game.interface import Game, Move
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.errors import Forfeit, NoAnswer, PositionError, SettingError, brief
from snowball.support.limits import DEFAULT_DEPTH
from snowball.support.process import EXIT_SECONDS, Command, Program, Seconds, checked_command
from snowball.support.settings import checked

_ANSWERS = ("wait", "ready", "pong", "done", "error")
_LINE_BYTES = 65_536
# An answer and its arguments, or None at the end of the output.
_Heard = tuple[str, dict[str, str]] | None


def _listen(output: IO[bytes], heard: queue.SimpleQueue[_Heard]) -> None:
    """All is read as it comes, since a full pipe would block the engine."""
    with output:
        while line := output.readline(_LINE_BYTES):
            word, arguments = read_line(line.decode(errors="replace"))
            if word in _ANSWERS:
                heard.put((word, arguments))
    heard.put(None)


class _Connection(Program):
    """An engine's program, to which we send lines. Every wait for an answer has an end."""

    def __init__(self, command: list[str]) -> None:
        super().__init__(command, piped=True)
        self._heard: queue.SimpleQueue[_Heard] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=[self.output, self._heard], daemon=True).start()

    def send(self, *lines: str) -> None:
        """If the program has gone, the next `expect` says so."""
        assert self.input
        with contextlib.suppress(OSError, ValueError):
            os.write(self.input.fileno(), "".join(f"{line}\n" for line in lines).encode())

    def expect(self, answer: str, seconds: float, lateness: str = "") -> dict[str, str]:
        """The arguments of the next such answer, or `Forfeit`. Under `error` is any complaint before it."""
        deadline, complaint = time.monotonic() + seconds, ""
        while True:
            try:
                if (left := deadline - time.monotonic()) <= 0:
                    raise queue.Empty
                heard = self._heard.get(timeout=min(left, threading.TIMEOUT_MAX))
            except queue.Empty:
                reason = lateness or f"it timed out: no {answer} in {seconds:g} s"
                raise Forfeit(reason + complaint) from None
            if heard is None:
                raise Forfeit((self.ending(EXIT_SECONDS) or "its program closed its output") + complaint)
            word, arguments = heard
            if word == answer:
                return arguments | {"error": complaint}
            if word == "error":
                complaint = f"; it said {brief(arguments.get('message', ''), 200)}"


def _words(command: str | Command) -> list[str]:
    if not isinstance(command, str):
        return checked_command(command)
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SettingError(f"cannot read the command {brief(command, 200)}: {str(error).lower()}") from None
    return checked_command([os.path.expanduser(word) for word in words])


class HubPlayer:
    """A player for the Hub engine that `command` starts: a list of arguments, or a line, run by no shell.

    The program starts with its first game, and lasts the match. `depth`, `seconds` and `nodes` are its own
    limits, in place of the match's, and `params` are sent with `set-param`. It forfeits by an illegal move,
    by exiting, or by an answer that is `timeout` seconds late; the next game then starts it afresh.
    A program that fails its very first handshake raises `SettingError` instead.
    """

    def __init__(
        self,
        command: str | Command,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        nodes: int | None = None,
        params: Mapping[str, object] | None = None,
        timeout: float = 60,
    ) -> None:
        if not isinstance(params, Mapping | None):
            raise SettingError(f"params must be a dict of names and values, not {brief(params)}")
        self._command, self._params = _words(command), dict(params or {})
        self._timeout: float = checked("timeout", timeout, Seconds)
        self.name = f"hub:{command if isinstance(command, str) else shlex.join(self._command)}"
        self.budget = Budget(depth, seconds, nodes)
        self._level = Level(self.budget or Budget(DEFAULT_DEPTH))
        self._connection: _Connection | None = None
        self._has_answered = self._is_choosing = False

    @property
    def game(self) -> Game:
        return Board.game

    def _shake_hands(self, engine: _Connection) -> None:
        engine.send("hub")
        engine.expect("wait", self._timeout)
        for name, value in self._params.items():
            text = str(value).lower() if isinstance(value, bool) else value
            engine.send(write_line("set-param", {"name": name, "value": text}))
        engine.send("init")
        engine.expect("ready", self._timeout)

    @contextlib.contextmanager
    def _engine(self, is_new_game: bool = False) -> Iterator[_Connection]:
        """It is started if need be, and killed after any fault, when nobody knows what state it is in."""
        try:
            if not (engine := self._connection):
                engine = self._connection = _Connection(self._command)
                self._shake_hands(engine)
            if is_new_game:
                # Waiting for the pong keeps the clearing of its tables off its clock.
                engine.send("new-game", "ping")
                engine.expect("pong", self._timeout)
            self._has_answered = True
            yield engine
        except BaseException as fault:
            self._kill()
            if isinstance(fault, Forfeit) and not self._has_answered:
                raise NoAnswer(f"{brief(self.name, 200)} does not speak Hub: {fault}") from None
            raise

    def _kill(self) -> None:
        engine, self._connection = self._connection, None
        if engine:
            engine.kill()

    def begin_game(self, board: Board) -> None:
        with self._engine(is_new_game=True):
            pass

    def set_limits(self, budget: Budget, clock: Clock | None) -> None:
        self._level = Level(budget, clock)

    def choose(self, board: Board) -> Move:
        if not board.legal_moves:
            raise PositionError(f"there is no legal move in {board.fen()}")
        budget, clock = self._level
        # Under a clock alone, an engine may spend all that it has on one move.
        patience, lateness = self._timeout + (budget.seconds or 0), ""
        if clock and (not budget or clock.left < patience):
            patience, lateness = clock.left, "it ran out of time"
        with self._engine() as engine:
            self._is_choosing = True
            try:
                level = write_line("level", format_level(self._level))
                engine.send(write_line("pos", format_pos(board)), level, "go think")
                done = engine.expect("done", patience, lateness)
                return parse_move(board, done.get("move", ""))
            except PositionError as error:
                raise Forfeit(f"{error}{done['error']}") from None
            finally:
                self._is_choosing = False

    def end_game(self, board: Board) -> None:
        """From another thread, this cuts a `choose` short."""
        if self._is_choosing:
            self._kill()

    def end_match(self) -> None:
        """Stop the program."""
        engine, self._connection = self._connection, None
        if engine:
            engine.send("quit")
            engine.stop(EXIT_SECONDS)

    def __repr__(self) -> str:
        return f"<HubPlayer {shlex.join(self._command)}>"
