"""The interface's side of the file protocol: a player whose moves come from any program that speaks it."""

import functools
import os
import threading
import time
from collections.abc import Iterator

from snowball.checkers.board import Board
from snowball.checkers.protocol.comm import (
    POLL_SECONDS,
    SPELLINGS,
    Comm,
    Watch,
    delete,
    format_board,
    look,
    parse_move,
    write,
)
from snowball.engine.game.interface import Game, Move
from snowball.errors import FileError, Forfeit, PositionError, brief, unknown
from snowball.support.process import Command, Program, Seconds, checked_command
from snowball.support.settings import checked

# For an engine to read the last board, before it is stopped or the folder is cleared.
_GRACE_SECONDS = 0.25


class _HostedGame:
    """One game in the folder. Red moves first there, so a start with White to move is turned round.

    A position is seen by its mover, so it and its moves' codes are the same on both boards.
    """

    def __init__(self, comm: Comm, spelling: str, timeout: float, start: Board) -> None:
        if not (lock := comm.claim("interface")):
            raise FileError(f"{comm.path} is in use by another game: give each player its own folder")
        self.comm, self.spelling, self.timeout, self.lock = comm, spelling, timeout, lock
        self.board, self.number = Board.from_position(start.position, 0), 0
        self.program: Program | None = None
        self.closed = threading.Event()

    def _polls(self) -> Iterator[str | None]:
        """Why to give up, if so. It is known before each look, so that a last-moment file still counts."""
        deadline = time.monotonic() + self.timeout
        while not self.closed.is_set():
            is_late = time.monotonic() >= deadline
            ending = self.program.ending() if self.program else None
            yield ending or (f"it timed out after {self.timeout:g} s" if is_late else None)
            self.closed.wait(POLL_SECONDS)
        yield "the game was stopped"

    def begin(self, turn: int, command: list[str] | None) -> None:
        self.comm.clear()
        write(self.comm.board(self.spelling, 0), format_board(self.board))
        write(self.comm.offer, str(turn))
        self.program = Program(command) if command else None
        for reason in self._polls():
            answer = sight.text.strip() if (sight := look(self.comm.answer)) else ""
            if answer == "1":
                return
            if reason:
                held = f", which holds {brief(answer)}" if answer else ""
                raise Forfeit(f"no 1 in {self.comm.answer}{held}: {reason}")
            if answer == "0":
                delete(self.comm.answer)
                write(self.comm.offer, str(turn))

    def send(self, move: Move) -> None:
        self.board, self.number = self.board.play(self.board.move_with_code(move.code)), self.number + 1
        write(self.comm.board(self.spelling, self.number), format_board(self.board))

    def receive(self) -> Move:
        path = self.comm.board(self.spelling, self.number + 1)
        watch, polls = Watch(path, functools.partial(parse_move, self.board)), self._polls()
        while True:
            reason = next(polls)
            try:
                move = watch.poll()
            except PositionError as error:
                raise Forfeit(str(error)) from None
            if move is not None:
                self.board, self.number = self.board.play(move), self.number + 1
                return move
            if reason:
                raise Forfeit(f"{watch.problem or f'no {path}'}; {reason}")

    def close(self, grace: float) -> None:
        self.closed.set()
        try:
            if self.program:
                self.program.stop(grace)
            else:
                time.sleep(grace)
        finally:
            self.lock.release()


def _move_between(before: Board, after: Board) -> Move | None:
    return next((move for move in before.legal_moves if before.play(move).position == after.position), None)


class FilePlayer:
    """A player for the engine that listens on the folder `comm`.

    With `command`, a list of arguments, the program is started for each game and stopped after it; without,
    you start it. It forfeits by an illegal board, by exiting, or by taking over `timeout` seconds for the
    handshake or a move. `spelling` names the board files: `boardstate` or `currentgame`.
    """

    def __init__(
        self,
        comm: str | os.PathLike[str],
        command: Command | None = None,
        *,
        timeout: float = 60,
        spelling: str = "boardstate",
    ) -> None:
        if not isinstance(spelling, str) or spelling not in SPELLINGS:
            raise unknown("spelling", spelling, SPELLINGS)
        self._comm: Comm = Comm(comm)
        self._spelling: str = spelling
        self._timeout: float = checked("timeout", timeout, Seconds)
        self._command: list[str] | None = None if command is None else checked_command(command)
        self.name = f"comm:{os.fspath(comm)}"
        self._start: Board | None = None
        self._game: _HostedGame | None = None

    @property
    def game(self) -> Game:
        return Board.game

    def begin_game(self, board: Board) -> None:
        """The handshake waits for the first `choose`, which shows the player's colour."""
        self._close()
        self._start = board

    def choose(self, board: Board) -> Move:
        """A board that does not follow the last one, as after a take-back, begins a new game."""
        if not board.legal_moves:
            raise PositionError(f"there is no legal move in {board.fen()}")
        try:
            game = self._game
            if not (game and (move := _move_between(game.board, board))):
                start, self._start = self._start, None
                move = _move_between(start, board) if start else None
                self._close()
                first = start if start and move else board
                game = self._game = _HostedGame(self._comm, self._spelling, self._timeout, first)
                game.begin(1 if move else 0, self._command)
            if move:
                game.send(move)
            return board.move_with_code(game.receive().code)
        except BaseException:
            # By now another thread may have begun the next game.
            if game is self._game:
                self._close()
            raise

    def end_game(self, board: Board) -> None:
        """Show the engine the move that ended the game, and stop its program."""
        game, grace, self._start = self._game, 0.0, None
        try:
            if game and board.outcome:
                grace = _GRACE_SECONDS
                if move := _move_between(game.board, board):
                    game.send(move)
        finally:
            self._close(grace)

    def _close(self, grace: float = 0.0) -> None:
        game, self._game = self._game, None
        if game:
            game.close(grace)

    def __repr__(self) -> str:
        return f"<FilePlayer on {self._comm.path}>"
