"""A search's findings, as people read them."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from snowball.engine.game.interface import Board, Move
from snowball.engine.search.engine import Engine
from snowball.engine.search.scores import margin_of, plies_to_end, to_value
from snowball.support.limits import MAX_SEED

OUTSCORES = "higher, but from a separate search"


def score_text(score: float, plies: int | None, margin: int = 0) -> str:
    if plies is None:
        return f"{round(score, 2) + 0:+.2f}"
    end = f"by at least {margin}" if margin else f"in {plies} {'ply' if plies == 1 else 'plies'}"
    return f"{'win' if score > 0 else 'loss'} {end}"


def worth(found: "Analysis") -> tuple[float, float]:
    """Of two forced ends, the larger win is better, and the smaller loss."""
    return found.score, math.copysign(found.margin, found.score)


def merit(found: "Analysis") -> tuple[float, ...]:
    """Of two ends of one worth, the quicker win is better, and the slower loss."""
    return *worth(found), -math.copysign(found.plies_to_end or 0, found.score)


def caveat(other: "Analysis", best: "Analysis") -> str:
    """What follows the score of a move that is ranked below `best`. Selective searches can disagree."""
    return f" ({OUTSCORES})" if merit(other) > merit(best) else ""


@dataclass(frozen=True, repr=False)
class Analysis:
    """`score` is the evaluator's value at the end of `line`, for the side to move on `board`.

    It is infinite for a forced win or loss, which is then `plies_to_end` away. In a game that scores its
    margin, the winner is sure of `margin`, and `plies_to_end` holds only for `line`.
    `alternatives` are the next best moves, in order, if more than one was asked for.
    """

    board: Board
    move: Move
    score: float
    plies_to_end: int | None
    line: list[Move]
    depth: int
    nodes: int
    evaluations: int
    seconds: float
    alternatives: list["Analysis"] = field(default_factory=list)
    margin: int = 0

    def to_dict(self) -> dict[str, Any]:
        """JSON has no infinity, so a forced end has no `score`, and says who wins."""
        is_forced = math.isinf(self.score)
        return {
            "fen": self.board.fen(),
            "move": str(self.move),
            "score": None if is_forced else self.score,
            "winner": self.board.game.sides[self.board.turn ^ (self.score < 0)] if is_forced else None,
            **({"margin": self.margin} if self.margin else {}),
            "line": [str(move) for move in self.line],
            "alternatives": [
                other.to_dict() | ({"note": OUTSCORES} if caveat(other, self) else {})
                for other in self.alternatives
            ],
        } | {
            name: getattr(self, name) for name in ("plies_to_end", "depth", "nodes", "evaluations", "seconds")
        }

    @property
    def verdict(self) -> str:
        side = self.board.game.sides[self.board.turn]
        return f"{score_text(self.score, self.plies_to_end, self.margin)} for {side}"

    def __repr__(self) -> str:
        others = (
            f"\nmove {place:<4} {other.move}, {other.verdict}{caveat(other, self)}: "
            + " ".join(map(str, other.line))
            for place, other in enumerate(self.alternatives, 2)
        )
        return (
            f"best move {self.move}\n"
            f"score     {self.verdict}\n"
            f"line      {' '.join(map(str, self.line))}\n"
            f"nodes     {self.nodes:,} to depth {self.depth} in {self.seconds:.3f} s"
        ) + "".join(others)


def search_board(
    engine: Engine, board: Board, seed: int, only: Sequence[int] | None, stop: threading.Event | None
) -> Analysis:
    """The position joins the seed, so that one seed does not break every tie alike."""
    seed ^= hash(board.position) & MAX_SEED
    found = engine.search(board.position, seed, only, board.past, stop)
    line, reached = [], board
    for code in found.line:
        line.append(reached.move_with_code(code))
        reached = reached.play(line[-1])
    counts = found.depth, found.nodes, found.evaluations, found.seconds
    score, plies = to_value(found.score), plies_to_end(found.score)
    return Analysis(board, line[0], score, plies, line, *counts, margin=margin_of(found.score))
