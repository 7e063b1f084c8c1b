"""Othello, written on `snowball.kit` as a user's game would be."""

from snowball.kit import Game, evaluator
from snowball.othello import heuristics, rules
from snowball.othello.board import Board
from snowball.othello.geometry import SQUARES, SYMMETRIES

__all__ = ["GAME", "Board"]

GAME = Game(
    "othello",
    board=Board,
    generate=rules.generate,
    status=rules.status,
    inputs=rules.inputs,
    material=rules.INPUT_VALUES,
    sides=("Black", "White"),
    quiet_limit=2,
    opening_plies=6,
    phase=rules.phase,
    phases=rules.PHASES,
    places={name: (square, 64 + square) for square, name in enumerate(SQUARES)},
    symmetries=SYMMETRIES,
    cache=True,
)

evaluator(heuristics.swh, game=GAME, cache=True)
