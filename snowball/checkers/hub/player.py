"""The client's side: a player whose moves come from any engine that speaks Hub."""

import contextlib
import os
import shlex
from collections.abc import Iterator, Mapping

from snowball.checkers.board import Board
from snowball.checkers.hub.connection import Connection
from snowball.checkers.hub.levels import Level, format_level
from snowball.checkers.hub.lines import write_line
from snowball.checkers.hub.notation import format_pos, parse_move
from snowball.checkers.protocol.process import Command, Seconds, checked_command
from snowball.engine.game.interface import Game, Move
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.errors import Forfeit, NoAnswer, PositionError, SettingError, brief
from snowball.support.limits import DEFAULT_DEPTH
from snowball.support.settings import checked


def _words(command: str | Command) -> list[str]:
    if not isinstance(command, str):
        return checked_command(command)
    try:
        return checked_command([os.path.expanduser(word) for word in shlex.split(command)])
    except SettingError:
        raise
    except ValueError as error:
        raise SettingError(f"cannot read the command {brief(command, 200)}: {str(error).lower()}") from None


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
        self._connection: Connection | None = None
        self._has_answered = self._is_choosing = False

    @property
    def game(self) -> Game:
        return Board.game

    def _shake_hands(self, engine: Connection) -> None:
        engine.send("hub")
        engine.expect("wait", self._timeout)
        for name, value in self._params.items():
            text = str(value).lower() if isinstance(value, bool) else value
            engine.send(write_line("set-param", {"name": name, "value": text}))
        engine.send("init")
        engine.expect("ready", self._timeout)

    @contextlib.contextmanager
    def _engine(self, is_new_game: bool = False) -> Iterator[Connection]:
        """It is started if need be, and killed after any fault, when nobody knows what state it is in."""
        try:
            if not (engine := self._connection):
                engine = self._connection = Connection(self._command)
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
            engine.quit()

    def __repr__(self) -> str:
        return f"<HubPlayer {shlex.join(self._command)}>"
