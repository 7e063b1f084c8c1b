"""The parts for writing your own evaluator or game."""

from snowball.engine.compiled.bits import highest_bit, lowest_bit, popcount, shift_right
from snowball.engine.compiled.kernel import inline
from snowball.engine.evaluators.custom import evaluator
from snowball.engine.game.checks import check
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.geometry import grid
from snowball.engine.game.guide import Guide
from snowball.engine.game.interface import Board, Game, Move
from snowball.engine.game.position import DRAWN, FORCING, LOST, QUIET, WON, Position, add_move, final_status
from snowball.engine.game.reading import read_transcripts
from snowball.engine.game.transcript import Transcript

__all__ = [
    "DRAWN",
    "FORCING",
    "LOST",
    "QUIET",
    "WON",
    "Board",
    "Diagram",
    "Game",
    "Guide",
    "Move",
    "Position",
    "Transcript",
    "add_move",
    "check",
    "evaluator",
    "final_status",
    "grid",
    "highest_bit",
    "inline",
    "lowest_bit",
    "popcount",
    "read_transcripts",
    "shift_right",
]
