"""Running one of the eight programs on a board."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from morris.geometry import ALL
from morris.programs import PROGRAMS, RULES, Program
from morris.programs.minimax import FRAME, HIGHEST, LOWEST, MOST_MOVES, TASK, value_after_move
from morris.programs.moves import list_moves
from morris.text import letters, move_name, read_letters
from snowball.compiled.bits import lowest_bit
from snowball.compiled.memory import address_of
from snowball.compiled.threads import run_on_threads
from snowball.errors import KernelError, PositionError, SettingError, brief, unknown, whole_number
from snowball.evaluator import Evaluator
from snowball.limits import MAX_DEPTH


class RootMove(NamedTuple):
    """Where `is_bound`, alpha-beta may have stopped early, and the true value is `estimate` or less."""

    move: str
    board: str
    estimate: float
    evaluated: int
    is_bound: bool


@dataclass(frozen=True)
class ProgramResult:
    """Its `str` is the three lines that the program prints."""

    board: str
    evaluated: int
    estimate: float
    trace: tuple[RootMove, ...] = ()

    def __str__(self) -> str:
        return (
            f"Board Position: {self.board}\n"
            f"Positions evaluated by static estimation: {self.evaluated}\n"
            f"MINIMAX estimate: {self.estimate}"
        )


def _plain_number(value: float) -> float:
    """An int where it is whole, and otherwise with no more digits than a float32 has."""
    return int(value) if value.is_integer() else float(str(np.float32(value)))


class _Search:
    """The root of a program's search. `white` is always the side that moves."""

    def __init__(self, program: Program, published: bool, depth: int, estimate: Evaluator | None) -> None:
        self.program, self.published, self.depth, self.estimate = program, published, depth, estimate
        self.moves, self.frames = np.empty((depth + 1, MOST_MOVES), np.int64), np.empty(depth + 1, FRAME)
        self.task = np.zeros(1, TASK)
        settings = {"published": published, "places": program.places, "prunes": program.prunes}
        settings_of_leaves = {
            "improved": program.improved,
            "value": estimate.value.address if estimate else 0,
        }
        memory = {"moves": address_of(self.moves), "frames": address_of(self.frames)}
        for name, value in (
            settings | settings_of_leaves | memory | {"list_moves": list_moves.address}
        ).items():
            self.task[name] = value
        self.kernel = value_after_move.compile()

    def _letters(self, white: int, black: int) -> str:
        return letters(black, white) if self.program.for_black else letters(white, black)

    def _value(self, white: int, black: int, depth: int, alpha: float) -> tuple[float, int]:
        self.task["evaluated"] = 0
        value = self.kernel(address_of(self.task), white, black, depth, alpha)
        if math.isnan(value):
            board = letters(int(self.task["bad_white"][0]), int(self.task["bad_black"][0]))
            name = f"{self.estimate}{self.estimate.source}" if self.estimate else ""
            raise KernelError(f"the estimate {name} raised, or gave NaN or a number past ±2³¹, for {board}")
        return _plain_number(value), int(self.task["evaluated"][0])

    def result(self, white: int, black: int) -> ProgramResult:
        is_over = (
            not self.program.places and not self.published and min(white.bit_count(), black.bit_count()) < 3
        )
        if self.depth == 0 or is_over:
            return ProgramResult(self._letters(white, black), 1, self._value(white, black, 0, LOWEST)[0])
        count = list_moves(white, black, self.program.places, self.published, address_of(self.moves))
        if count == 0:
            side = "Black" if self.program.for_black else "White"
            raise PositionError(f"{side} has no legal move in {self._letters(white, black)}")

        trace: list[RootMove] = []
        alpha = LOWEST
        for result in self.moves[0, :count].tolist():
            own, foe = result & ALL, result >> 32
            value, evaluated = self._value(own, foe, self.depth - 1, alpha)
            name = move_name(lowest_bit(white & ~own), lowest_bit(own & ~white), lowest_bit(black & ~foe))
            is_bound = self.program.prunes and self.depth > 1 and LOWEST < value <= alpha
            trace.append(RootMove(name or "pass", self._letters(own, foe), value, evaluated, is_bound))
            alpha = max(alpha, value)
            if self.program.prunes and alpha >= HIGHEST:
                break
        best = max(trace, key=lambda move: move.estimate)
        return ProgramResult(best.board, sum(move.evaluated for move in trace), best.estimate, tuple(trace))


def run_program(
    program: str, board: str, depth: int, *, rules: str = "published", estimate: object = None
) -> ProgramResult:
    """Search `board`, given as its 18 letters, as the named program does.

    `estimate` is a function decorated with `morris.estimate`, to use in place of the program's formula.
    """
    if program not in PROGRAMS:
        raise unknown("program", program, PROGRAMS)
    if rules not in RULES:
        raise unknown("rule set", rules, RULES)
    if not isinstance(board, str):
        raise PositionError(f"a board is given as its 18 letters, not {brief(board)}")
    if estimate is not None and not (
        isinstance(estimate, Evaluator)
        and estimate.game.name == "morris"
        and not estimate.layout.template.size
    ):
        raise SettingError(
            f"an estimate is a function decorated with @morris.estimate, not {brief(estimate)}"
        )
    depth, (white, black) = whole_number("depth", depth, 0, MAX_DEPTH), read_letters(board)
    search, found = _Search(PROGRAMS[program], rules == "published", depth, estimate), []
    sides = (black, white) if search.program.for_black else (white, black)
    run_on_threads([lambda: found.append(search.result(*sides))], search.task["stop"])
    return found[0]
