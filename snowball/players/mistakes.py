"""How much a move loses, and the mark that it earns, on a scale that fits any evaluator."""

import functools
import math
from typing import NamedTuple, TypedDict

from snowball.engine.game.interface import Board, Game
from snowball.players.analysis import Analysis
from snowball.players.player import Player
from snowball.support.streams import stream


class Grade(NamedTuple):
    least_loss: float
    name: str
    plural: str


GRADES = {
    "?!": Grade(0.08, "an inaccuracy", "inaccuracies"),
    "?": Grade(0.14, "a mistake", "mistakes"),
    "??": Grade(0.20, "a blunder", "blunders"),
}
_DECIDED = 0.15  # a game is as good as over when one side expects less than this
_SAMPLE_GAMES, _SAMPLE_PLIES = 16, 60


class Choice(TypedDict):
    """A move that was not forced. `expected` is its maker's expected result after it, from 0 to 1, and
    `loss` is how much more the `best` move gave. Each line starts with its own move."""

    ply: int
    side: str
    move: str
    mark: str
    expected: float
    loss: float
    line: list[str]
    best: str
    best_line: list[str]


@functools.cache
def _sample(game: Game) -> list[Board]:
    """The positions of a few random games, always the same."""
    random, boards = stream(0, "scale of values"), []
    for _ in range(_SAMPLE_GAMES):
        board = game.board()
        for _ in range(_SAMPLE_PLIES):
            if board.outcome:
                break
            boards.append(board)
            moves = board.legal_moves
            board = board.play(moves[random.integers(len(moves))])
    return boards


def mark_for(before: float, after: float, is_forced: bool) -> str:
    """From the expected results of the best move and of the one played, and whether either is forced."""
    if before < _DECIDED or after > 1 - _DECIDED:
        return ""
    if is_forced:
        return "??"
    earned = [mark for mark, grade in GRADES.items() if before - after >= grade.least_loss]
    return earned[-1] if earned else ""


class Judge:
    """Turns one player's scores into expected results."""

    def __init__(self, player: Player) -> None:
        self._player = player

    @functools.cached_property
    def _scale(self) -> float:
        """The mean size of the evaluator's values. One that gives only 0 sees only forced ends."""
        # Not the search's swing, which is how far a value moves in one turn: this is how large a lead gets.
        return float(abs(self._player.evaluate(_sample(self._player.game))).mean(dtype=float)) or 1.0

    def expected(self, score: float) -> float:
        return (1 + math.tanh(score / self._scale)) / 2

    def choice(self, ply: int, played: Analysis, best: Analysis) -> Choice:
        before, after = self.expected(best.score), self.expected(played.score)
        return Choice(
            ply=ply,
            side=played.board.game.sides[played.board.turn],
            move=str(played.move),
            mark=mark_for(before, after, math.isinf(best.score) or math.isinf(played.score)),
            expected=after,
            loss=before - after,
            line=[str(move) for move in played.line],
            best=str(best.move),
            best_line=[str(move) for move in best.line],
        )
