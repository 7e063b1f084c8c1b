"""The engine's side of the file protocol: the handshake, and then the game."""

import functools
import time
from collections.abc import Callable
from typing import TypeVar

from snowball.checkers.board import Board
from snowball.checkers.protocol.comm import (
    COLOURS,
    POLL_SECONDS,
    SETTLE_SECONDS,
    SPELLINGS,
    Comm,
    Sight,
    Watch,
    format_board,
    is_unfinished,
    look,
    parse_move,
    parse_start,
    shadow_state,
    write,
)
from snowball.engine.game.interface import Move
from snowball.errors import brief
from snowball.support.files.atomic import make_folder

# An interface calls a second engine by changing two files, and an offer must outlast the gap between them.
_STEADY_SECONDS = 0.05
T = TypeVar("T")
Say = Callable[[str], None]


def _open_offer(comm: Comm) -> Sight | None:
    """`handshake0.txt`, unless an engine has accepted it."""
    offer, answer = look(comm.offer), look(comm.answer)
    is_taken = offer and answer and answer.text.strip() == "1" and answer.modified >= offer.modified
    return None if is_taken else offer


def _stale_boards(comm: Comm, turn: int) -> set[Sight]:
    """Before an engine's first move a game has at most the start and, for black, red's move."""
    stale = set()
    for spelling in SPELLINGS:
        sights = {path: sight for path in comm.boards(spelling) if (sight := look(path))}
        game: list[Sight] = []
        while sight := sights.get(comm.board(spelling, len(game))):
            if game and sight.modified < game[-1].modified:
                break
            game.append(sight)
        stale |= set(sights.values()) - set(game if len(game) <= 1 + turn else ())
    return stale


def _accept(comm: Comm, offer: Sight) -> tuple[int, set[Sight]] | None:
    """Our turn, 0 for red, and earlier games' boards. Of several waiting engines, only one gets the seat."""
    if not (lock := comm.claim("engine")):
        return None
    try:
        if _open_offer(comm) != offer:
            return None
        turn = int(offer.text.strip())
        stale = _stale_boards(comm, turn)
        write(comm.answer, "1")
        return turn, stale
    finally:
        lock.release()


def _take_seat(comm: Comm, say: Say) -> tuple[int, set[Sight]]:
    """Wait for an offer and accept it, asking again for one that cannot be read."""
    offer, since, answered = None, time.monotonic(), None
    while True:
        if (latest := _open_offer(comm)) != offer:
            offer, since = latest, time.monotonic()
        elif offer and offer.text.strip() in ("0", "1"):
            if acceptance := _accept(comm, offer):
                return acceptance
        elif offer and offer != answered and time.monotonic() - since >= SETTLE_SECONDS:
            say(f"{comm.offer} holds {brief(offer.text.strip())}, not 0 or 1: asking for it again")
            write(comm.answer, "0")
            answered = offer
        time.sleep(_STEADY_SECONDS)


class _Abandoned(Exception):
    """The interface cleared the folder, or began another game."""


def _wait(watches: list[Watch[T]], check: Callable[[], None], say: Say) -> tuple[Watch[T], T]:
    """The first file to be ready, and what it holds."""
    told = set()
    while True:
        for watch in watches:
            if (found := watch.poll()) is not None:
                return watch, found
            is_stuck = watch.problem and watch.has_settled and watch.sight and is_unfinished(watch.sight.text)
            if is_stuck and watch.problem not in told:
                told.add(watch.problem)
                say(f"Waiting for the rest of {watch.problem}")
        check()
        time.sleep(POLL_SECONDS)


class _JoinedGame:
    def __init__(self, comm: Comm, say: Say) -> None:
        self.comm, self.say = comm, say
        self.turn, self.stale = _take_seat(comm, say)
        spellings = sorted(SPELLINGS, key=self._start_written, reverse=True)
        watches = [Watch(comm.board(spelling, 0), parse_start, self.stale) for spelling in spellings]
        watch, start = _wait(watches, self._check_seat, say)
        self.spelling, self.start_file = spellings[watches.index(watch)], watch.sight
        self.boards = [start]

    def _start_written(self, spelling: str) -> int:
        sight = look(self.comm.board(spelling, 0))
        return sight.modified if sight else 0

    def _check_seat(self) -> None:
        if _open_offer(self.comm):
            raise _Abandoned

    def _check_game(self) -> None:
        for number in {0, len(self.boards) - 1}:
            sight = look(self.comm.board(self.spelling, number))
            if sight is None:
                raise _Abandoned
            if not is_unfinished(sight.text) and sight.text.strip() != format_board(self.boards[number]):
                raise _Abandoned
            # An offer alone may be the call for a second engine.
            if number == 0 and sight != self.start_file:
                self._check_seat()

    def play(self, choose: Callable[[Board], Move]) -> Board:
        board = self.boards[0]
        self.say(f"Playing {COLOURS[self.turn]} from {format_board(board)}")
        write(self.comm.shadow, shadow_state(board))
        while not board.outcome:
            path, is_ours = self.comm.board(self.spelling, len(self.boards)), board.turn == self.turn
            if is_ours:
                move = choose(board)
            else:
                watch = Watch(path, functools.partial(parse_move, board), self.stale)
                move = _wait([watch], self._check_game, self.say)[1]
            self._check_game()
            board = board.play(move)
            # Before the move, so that whoever sees the move finds its shadow.
            write(self.comm.shadow, shadow_state(board))
            if is_ours:
                write(path, format_board(board))
            self.boards.append(board)
        return board


def play_game(comm: Comm, new_chooser: Callable[[], Callable[[Board], Move]], say: Say) -> Board:
    """Play until a game reaches its end, each with a new chooser, and return its last board."""
    make_folder(comm.path)
    while True:
        say(f"Waiting for a new game in {comm.path}")
        try:
            return _JoinedGame(comm, say).play(new_chooser())
        except _Abandoned:
            say("The interface left the game")
