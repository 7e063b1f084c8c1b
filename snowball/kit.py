"""The parts for writing your own evaluator or game."""

from snowball.compiled.bits import lowest_bit, popcount
from snowball.compiled.kernel import inline
from snowball.custom import evaluator
from snowball.diagram import Diagram
from snowball.game import Board, Game
from snowball.position import DRAWN, FORCING, LOST, QUIET, WON, Position, add_move

__all__ = [
    "DRAWN",
    "FORCING",
    "LOST",
    "QUIET",
    "WON",
    "Board",
    "Diagram",
    "Game",
    "Position",
    "add_move",
    "evaluator",
    "inline",
    "lowest_bit",
    "popcount",
]
