"""GUI Checkers 1.05, from the `samuel` package, as an outside player: `experiments/samuel_player.py:samuel`.

It is GPL, so it is only a development extra: `pip install -e '.[opponents]'`, which needs a C++ compiler.
"""

import os
import sys
import time

from snowball import SnowballError
from snowball.checkers import GAME, Board
from snowball.errors import Forfeit

_NO_TIME_LIMIT = 3600


def _started_engine():
    try:
        from samuel import engine
    except ImportError:
        raise SnowballError("samuel is not installed: pip install -e '.[opponents]'") from None
    # It greets on standard output, where results go.
    sys.stdout.flush()
    kept = os.dup(1)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            engine.init("", "", "", "")  # no opening book, and no endgame databases
    finally:
        os.dup2(kept, 1)
        os.close(kept)
    return engine


_engine = _started_engine()


def _pieces(fen: str) -> dict[int, str]:
    """Its FEN leaves out a side that has no pieces."""
    sides = {field[:1]: field[1:] for field in fen.strip().rstrip(".").split(":")[1:]}
    return Board(f"B:W{sides.get('W', '')}:B{sides.get('B', '')}").pieces()


class Samuel:
    """A process has one engine, so all of these share its hash table. It seeds itself from the clock, so
    its games do not repeat. It rounds an odd depth above 3 up."""

    game = GAME

    def __init__(self, depth: int = 6) -> None:
        self.depth, self.name = depth, f"samuel:{depth}"
        self.seconds, self.searches = 0.0, 0

    def choose(self, board: Board) -> str:
        if len(moves := board.legal_moves) == 1:
            return moves[0]
        _engine.setlevel(3, self.depth, _NO_TIME_LIMIT)
        _engine.setposfromFEN(board.fen() + ".")
        began = time.perf_counter()
        _engine.cmove("2" if board.turn else "1")
        self.seconds, self.searches = self.seconds + time.perf_counter() - began, self.searches + 1
        after = _pieces(_engine.getFEN())
        for move in moves:
            if board.play(move).pieces() == after:
                return move
        raise Forfeit(f"no legal move leads from {board.fen()} to {_engine.getFEN()}")


samuel = Samuel()
