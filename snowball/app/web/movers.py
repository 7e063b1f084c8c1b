"""Players think on threads of their own, so that no request waits for a move."""

import contextlib
import queue
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from snowball.engine.game.interface import Board, Move
from snowball.errors import SnowballError
from snowball.players.analysis import Analysis
from snowball.players.outside import OutsidePlayer
from snowball.players.player import EnginePlayer


@dataclass(frozen=True)
class Answer:
    """A move, or the `fault` that kept the player from giving one."""

    move: Move | None
    seconds: float = 0.0
    analysis: Analysis | None = None
    fault: str = ""


def _reason(error: BaseException) -> str:
    if isinstance(error, SnowballError):
        return str(error) or "no move"
    return f"{type(error).__name__}: {error}"


class Question:
    """One request for a move. The answer is held until `pace` seconds have passed, for people to follow."""

    def __init__(self, board: Board, pace: float, on_answer: Callable[[], None]) -> None:
        self.board, self._pace, self._on_answer = board, pace, on_answer
        self.withdrawn = threading.Event()
        self.answer: Answer | None = None

    def put_to(self, mover: EnginePlayer | OutsidePlayer) -> None:
        if self.withdrawn.is_set():
            return
        began = time.perf_counter()
        try:
            if isinstance(mover, EnginePlayer):
                # A fresh seed picks among equal moves, so that games differ.
                found = mover.analyse(self.board, random.SystemRandom().getrandbits(31), stop=self.withdrawn)
                answer = Answer(found.move, found.seconds, found if mover.player.evaluator.searches else None)
            else:
                answer = Answer(mover.choose(self.board), time.perf_counter() - began)
        except BaseException as error:  # even `sys.exit`: a thread that died would leave the game waiting
            answer = Answer(None, fault=_reason(error))
        self.give(answer, began + self._pace - time.perf_counter())

    def give(self, answer: Answer, delay: float = 0.0) -> None:
        if not self.withdrawn.wait(max(0.0, delay)):
            self.answer = answer
            self._on_answer()


class Guest:
    """An outside player, which hears of games and questions in order, on a thread of its own."""

    def __init__(self, player: OutsidePlayer) -> None:
        self._player = player
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._fault, self._is_choosing = "", False
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            self._tasks.get()()

    def _begin(self, board: Board) -> None:
        self._fault = ""
        try:
            self._player.begin_game(board)
        except BaseException as error:
            self._fault = _reason(error)

    def _end(self, board: Board) -> None:
        # The result stands, and the thread must live for the next game.
        with contextlib.suppress(BaseException):
            self._player.end_game(board)

    def _ask(self, question: Question) -> None:
        if self._fault:
            question.give(Answer(None, fault=self._fault))
        else:
            self._is_choosing = True
            question.put_to(self._player)
            self._is_choosing = False

    def begin(self, board: Board) -> None:
        """If this fails, the player forfeits at its first turn."""
        self._tasks.put(lambda: self._begin(board))

    def ask(self, question: Question) -> None:
        self._tasks.put(lambda: self._ask(question))

    def end(self, board: Board) -> None:
        """A player that is still choosing hears at once, since nothing else can cut its wait short."""
        if self._is_choosing:
            self._is_choosing = False
            interruption = threading.Thread(target=self._end, args=[board], daemon=True)
            interruption.start()
            self._tasks.put(interruption.join)
        else:
            self._tasks.put(lambda: self._end(board))

    def wait(self, seconds: float) -> None:
        """Until it has heard everything so far."""
        heard = threading.Event()
        self._tasks.put(heard.set)
        heard.wait(seconds)
