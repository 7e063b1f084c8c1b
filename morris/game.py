"""Morris as a Snowball game."""

from collections.abc import Callable
from typing import Any

from morris import heuristics, rules
from morris.board import Board
from snowball.kit import Game, evaluator

GAME = Game(
    "morris",
    board=Board,
    generate=rules.generate,
    status=rules.status,
    inputs=rules.inputs,
    material=rules.INPUT_VALUES,
    sides=("White", "Black"),
    quiet_limit=100,
    opening_plies=3,
    canonical=rules.canonical,
    cache=True,
)

evaluator(heuristics.basic, game=GAME, cache=True)
evaluator(heuristics.improved, game=GAME, cache=True)
evaluator(heuristics.features, game=GAME, weights=heuristics.FEATURE_WEIGHTS, cache=True)


def estimate(function: Callable[..., Any]) -> Any:
    """Make `f(position)` a Morris player, and an estimate for the eight programs."""
    return evaluator(function, game=GAME)
