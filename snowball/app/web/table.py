"""The one game that the server holds: who sits where, whose turn it is, and what may be done."""

import contextlib
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from snowball.app.web import records, verdict, view
from snowball.app.web.history import History, Ply, fresh_tags
from snowball.app.web.movers import Guest, Question
from snowball.app.web.roster import Seat
from snowball.engine.game.interface import Move
from snowball.errors import PositionError, SettingError, whole_number
from snowball.players.analysis import Analysis
from snowball.players.outside import OutsidePlayer
from snowball.players.player import EnginePlayer, Player

PACE_SECONDS = 0.5
_FAREWELL_SECONDS = 0.3


class Table:
    """Safe to use from any thread. No engine moves until `open`, so that the page misses nothing."""

    def __init__(self, history: History, seats: Sequence[Seat], pace: float = PACE_SECONDS) -> None:
        self._changed = threading.Condition()
        self._pace, self._version, self._server = pace, 0, secrets.token_hex(4)
        self._question: Question | None = None
        self._engines: dict[int, EnginePlayer] = {}  # by side
        self._guests: dict[OutsidePlayer, Guest] = {}
        self._playing_guests: list[Guest] = []
        self._is_open = self._is_paused = self._is_stepping = False
        self._history, self._seats, self._game = history, _checked(seats), 0
        self._restart_clock()

    def open(self) -> None:
        with self._changed:
            if not self._is_open:
                self._is_open = True
                with self._new_line():
                    pass

    def close(self) -> None:
        with self._changing():
            self._is_paused = True
            self._end_line()
        for guest in self._guests.values():
            guest.wait(_FAREWELL_SECONDS)

    def start(self, history: History | None, seats: Sequence[Seat]) -> None:
        """A new game, or with no `history`, this one with other players."""
        seats = _checked(seats)
        with self._new_line():
            self._history, self._seats, self._is_paused = history or self._history, seats, False
            self._history.forfeit = ""
            self._game += history is not None

    def move(self, text: str, fen: str) -> None:
        """A person's move. `fen` is the board that they saw, since another tab may have moved on."""
        with self._changing():
            board = self._history.board
            if fen != board.fen():
                raise PositionError("the board has changed since that move was made")
            if not self._awaits_person:
                raise PositionError("it is not a person's turn to move")
            self._play(board.parse_move(text), self._elapsed)

    def pause(self, is_paused: bool, is_stepping: bool = False) -> None:
        """A game that resumes with `is_stepping` pauses again after one move."""
        with self._changing():
            self._is_stepping = is_stepping
            self._spent, self._since, self._is_paused = self._elapsed, time.monotonic(), is_paused
            # An outside player cannot be asked twice, so its answer waits instead.
            if is_paused and isinstance(self._mover, Player):
                self._withdraw()
                self._restart_clock()

    def take_back(self, plies: int | None = None, holds_engine: bool = False) -> None:
        """Keep `plies` moves; or with none, go back to before a person's latest move.

        With `holds_engine`, an engine that is then to move waits, as its move would end the chance to redo.
        """
        with self._changed:
            if plies is None and (plies := self._take_back_point) is None:
                raise SettingError("there is no move to take back")
            whole_number("the moves to keep", plies, 0, self._history.plies)
            with self._new_line():
                self._history.keep(plies)
                self._is_paused = self._has_no_person or (holds_engine and self._mover is not None)

    def redo(self) -> None:
        """Bring back what the latest take-back removed."""
        with self._changed:
            if not self._history.undone:
                raise SettingError("there is no move to bring back")
            with self._new_line():
                self._history.redo()
                self._is_paused = self._has_no_person

    def pdn(self) -> str:
        with self._changed:
            return f"{records.transcript(self._history, self._seats)}\n"

    def save(self, edited: str) -> bool:
        with self._changing():
            return records.adopt(self._history, self._seats, edited)

    def review(self) -> None:
        """Annotate a finished game. The table is not held meanwhile, as this takes seconds."""
        with self._changed:
            history, version = self._history, self._version
            game = records.transcript(history, self._seats)
            if game.result == "*":
                raise SettingError("a game is reviewed once it is over")
            seat = self._seats[1 - verdict.LOSERS[game.result]] if game.result in verdict.LOSERS else Seat()
        review, ply, reason = verdict.judge(game, seat.player)
        with self._changing():
            if version != self._version:
                raise SettingError("the game changed while it was being reviewed")
            tags = history.tags if history.is_loaded else history.tags or fresh_tags()
            history.tags, history.verdict = tags | {"Annotator": review.tags["Annotator"]}, (ply, reason)
            history.annotate(review.comments, review.marks, history.plies)

    def state(self, seen: int | None = None, patience: float = 0.0) -> dict[str, Any] | None:
        """All that the page shows; or None, if the version is still `seen` after `patience` seconds."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._version != seen, patience):
                return None
            return view.game(self._history, self._seats, self._awaits_person) | {
                "server": self._server,
                "version": self._version,
                "game": self._game,
                "paused": self._is_paused,
                "elapsed": self._elapsed,
                "canTakeBack": self._take_back_point is not None,
                "undone": sum(len(steps) for steps, _ in self._history.undone),
            }

    def _play(self, move: Move, seconds: float, analysis: Analysis | None = None) -> None:
        board, seat = self._history.board, self._seats[self._history.board.turn]
        self._history.play(Ply(board.play(move), move, seconds, analysis, seat.name, seat.limit))
        self._restart_clock()
        self._is_paused, self._is_stepping = self._is_stepping, False

    @property
    def _mover(self) -> Player | OutsidePlayer | None:
        return self._seats[self._history.board.turn].player

    @property
    def _has_no_person(self) -> bool:
        return all(seat.player for seat in self._seats)

    @property
    def _awaits_person(self) -> bool:
        return not (self._mover or self._is_paused or self._history.outcome)

    @property
    def _take_back_point(self) -> int | None:
        people = [side for side, seat in enumerate(self._seats) if not seat.player] or [0, 1]
        earlier = reversed(range(self._history.plies))
        return next((ply for ply in earlier if self._history.steps[ply].board.turn in people), None)

    @property
    def _elapsed(self) -> float:
        return self._spent + (0.0 if self._is_paused else time.monotonic() - self._since)

    def _restart_clock(self) -> None:
        self._spent, self._since = 0.0, time.monotonic()

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        with self._changed:
            yield
            self._go_on()
            self._version += 1
            self._changed.notify_all()

    @contextlib.contextmanager
    def _new_line(self) -> Iterator[None]:
        """For a change other than a move, which outside players must hear of as a new game."""
        with self._changing():
            self._end_line()
            yield
            self._is_stepping = False
            self._restart_clock()
            for player in dict.fromkeys(seat.player for seat in self._seats):
                if isinstance(player, OutsidePlayer) and self._is_open and not self._history.outcome:
                    if player not in self._guests:
                        self._guests[player] = Guest(player)
                    self._guests[player].begin(self._history.board)
                    self._playing_guests.append(self._guests[player])

    def _end_line(self) -> None:
        self._withdraw()
        while self._playing_guests:
            self._playing_guests.pop().end(self._history.board)

    def _withdraw(self) -> None:
        # A withdrawn search runs on for a moment, so the next one must not share its memory.
        self._engines.clear()
        if self._question:
            self._question.withdrawn.set()
            self._question = None

    def _hear_answer(self) -> None:
        with self._changing():
            pass

    def _go_on(self) -> None:
        """Play an answer that has come, and ask for the next."""
        if self._is_paused or not self._is_open:
            return
        if self._question and (answer := self._question.answer):
            self._question = None
            if answer.move:
                self._play(answer.move, answer.seconds, answer.analysis)
            else:
                self._history.lose(answer.fault)
        if self._history.outcome:
            self._end_line()
        elif (player := self._mover) and not (self._question or self._is_paused):
            self._question = Question(self._history.board, self._pace, self._hear_answer)
            if isinstance(player, Player):
                engine = self._engines.setdefault(self._history.board.turn, EnginePlayer(player))
                threading.Thread(target=self._question.put_to, args=[engine], daemon=True).start()
            else:
                self._guests[player].ask(self._question)


def _checked(seats: Sequence[Seat]) -> list[Seat]:
    first, second = (seat.player for seat in seats)
    if isinstance(first, OutsidePlayer) and first.shares_state_with(second):
        raise SettingError(f"{first} follows one game, so it cannot be both {' and '.join(first.game.sides)}")
    return list(seats)
