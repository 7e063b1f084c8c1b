"""Running one of the eight programs on a board."""

import math
import os
import re
import types
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from morris.board import MorrisBoard
from morris.formulas import below_a_win
from morris.game import GAME, game_on, geometry_of
from morris.letters import letters, move_name, read_letters
from morris.minimax import FRAME, HIGHEST, LOWEST, MOST_MOVES, TASK, search_on, win
from morris.names import PROGRAMS, RULES, Program
from morris.rules import PLACING
from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.memory import address_of
from snowball.engine.compiled.threads import run_on_threads
from snowball.engine.evaluators.custom import FunctionEvaluator
from snowball.engine.evaluators.graph import Graph
from snowball.engine.game.interface import Game
from snowball.engine.game.position import Position
from snowball.errors import KernelError, PositionError, SettingError, brief, unknown, whole_number
from snowball.players.player import Player
from snowball.players.specs import PlayerSpec, load_player
from snowball.support.limits import MAX_DEPTH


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


class _Root:
    """The root of a program's search. `white` is always the side that moves."""

    def __init__(
        self, program: Program, published: bool, depth: int, estimate: Player | None, game: Game
    ) -> None:
        self.geometry = geometry_of(game)
        self.list_moves = search_on(self.geometry).list_moves
        self.program, self.published, self.depth, self.estimate = program, published, depth, estimate
        self.moves, self.frames = np.empty((depth + 1, MOST_MOVES), np.int64), np.empty(depth + 1, FRAME)
        self.task = np.zeros(1, TASK)
        self.task[["published", "list_moves"]] = published, self.list_moves.address
        self.task[["places", "prunes", "improved"]] = program.places, program.prunes, program.improved
        self.task[["moves", "frames"]] = address_of(self.moves), address_of(self.frames)
        if estimate:
            template, places = estimate.evaluator.layout
            self.memory = template.copy()
            self.memory[places] += estimate.weights
            self.task[["value", "weights"]] = estimate.evaluator.value.address, address_of(self.memory)
        self.kernel = search_on(self.geometry).value_after_move.compile()

    def _letters(self, white: int, black: int) -> str:
        white, black = (black, white) if self.program.for_black else (white, black)
        return letters(white, black, self.geometry)

    def _failure(self) -> KernelError:
        if self.estimate is None:
            return KernelError("the search was stopped")
        estimate, weights = self.estimate.evaluator, self.estimate.weights
        white, black = int(self.task["bad_white"][0]), int(self.task["bad_black"][0])
        value = float(self.task["last_value"][0])
        if not math.isfinite(value):
            cause = estimate.failure(Position(white, black, PLACING * self.program.places), weights)
        elif self.program.places or self.published:
            cause = f"returned {_plain_number(value)}, which is past ±2³¹"
        else:
            cause = (
                f"returned {_plain_number(value)}, but a win is worth {win(self.program.improved):.0f} "
                "under the standard rules: scale the estimate to stay within that"
            )
        board = self._letters(white, black) + " with Black as its own side" * self.program.for_black
        return KernelError(f"the estimate {estimate}{estimate.source}, for {board}, {cause}")

    def _value(self, white: int, black: int, depth: int, alpha: float) -> tuple[float, int]:
        self.task["evaluated"] = 0
        value = self.kernel(address_of(self.task), white, black, depth, alpha)
        if math.isnan(value):
            raise self._failure()
        return _plain_number(value), int(self.task["evaluated"][0])

    def result(self, white: int, black: int) -> ProgramResult:
        fewest = min(white.bit_count(), black.bit_count())
        is_over = not self.program.places and not self.published and fewest < 3
        if self.depth == 0 or is_over:
            return ProgramResult(self._letters(white, black), 1, self._value(white, black, 0, LOWEST)[0])
        count = self.list_moves(white, black, self.program.places, self.published, address_of(self.moves))
        if count == 0:
            side = "Black" if self.program.for_black else "White"
            raise PositionError(f"{side} has no legal move in {self._letters(white, black)}")

        trace: list[RootMove] = []
        alpha = LOWEST
        for result in self.moves[0, :count].tolist():
            own, foe = result & self.geometry.all, result >> 32
            value, evaluated = self._value(own, foe, self.depth - 1, alpha)
            origin, target, removed = map(lowest_bit, (white & ~own, own & ~white, black & ~foe))
            name = move_name(origin, target, removed, self.geometry)
            is_bound = self.program.prunes and self.depth > 1 and LOWEST < value <= alpha
            trace.append(RootMove(name or "pass", self._letters(own, foe), value, evaluated, is_bound))
            alpha = max(alpha, value)
            if self.program.prunes and alpha >= HIGHEST:
                break
        best = max(trace, key=lambda move: move.estimate)
        return ProgramResult(best.board, sum(move.evaluated for move in trace), best.estimate, tuple(trace))


def _as_estimate(given: object, game: Game) -> Player | None:
    if given is None:
        return None
    if isinstance(function := getattr(given, "py_func", given), types.FunctionType):
        given = FunctionEvaluator(game, function, function.__name__, np.zeros(0), cache=False)
    if isinstance(given, FunctionEvaluator) and given.game in (game, GAME):
        return Player(given.for_game(game), given.start)
    # Only a place: the programs' own formulas have no names, and `improved` is not quite theirs.
    is_place = isinstance(given, str) and (os.path.exists(given) or re.search(r"[/\\@]|\.npz$", given))
    if not (is_place or isinstance(given, Player | os.PathLike)):
        raise SettingError(
            "an estimate is a function, plain or with @morris.estimate (module:name to a command), "
            f"or an evolved run or player, not {brief(given)}"
        )
    player = load_player(cast(PlayerSpec, given), game=game)
    evaluator = player.evaluator
    if isinstance(evaluator, FunctionEvaluator):
        return player
    if isinstance(evaluator, Graph) and evaluator.inputs == "measures":
        return below_a_win(player)
    raise SettingError(f"{player.name} needs the hands, which the programs lack: give a formula")


def _sides(board: object, game: Game) -> tuple[int, int]:
    """White's and Black's points. The program, not a Board, says who moves and how."""
    if isinstance(board, MorrisBoard):
        if board.game is not game:
            raise PositionError(f"this board is of {board.game.name}, not {game.name}")
        board = board.fen().split()[0]
    if not isinstance(board, str):
        raise PositionError(f"a board is its letters or a morris.Board, not {brief(board)}")
    return read_letters(board, geometry_of(game))


def run_program(
    program: str,
    board: str | MorrisBoard,
    depth: int,
    *,
    rules: str | None = None,
    estimate: object = None,
    game: object = None,
) -> ProgramResult:
    """Search `board`, given as its letters or as a `Board`, as the named program does.

    `estimate`, a function of the position or an evolved player, replaces the program's formula.
    `game` names the board, as for `game_on`. The usual `rules` are `published` on the default board,
    and `standard` on any other.
    """
    if program not in list(PROGRAMS):
        raise unknown("program", program, PROGRAMS)
    if rules is not None and rules not in RULES:
        raise unknown("rule set", rules, RULES)
    if game is None:
        game = board.game if isinstance(board, MorrisBoard) else GAME
    game = game_on(game)
    published = game is GAME if rules is None else rules == "published"
    if published and game is not GAME:
        raise SettingError(f"the published rules are for the 18-point board alone, not for {game.name}")
    depth, (white, black) = whole_number("depth", depth, 0, MAX_DEPTH), _sides(board, game)
    search, found = _Root(PROGRAMS[program], published, depth, _as_estimate(estimate, game), game), []
    sides = (black, white) if search.program.for_black else (white, black)
    run_on_threads([lambda: found.append(search.result(*sides))], search.task["stop"])
    return found[0]
