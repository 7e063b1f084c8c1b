"""Morris on 18 points: the eight programs of the exercise, the whole game for Snowball, and its solution."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morris.board import Board
    from morris.game import GAME, estimate
    from morris.programs.run import run_program
    from morris.solver.grading import grade
    from morris.solver.solving import solve
    from morris.solver.values import probe

__all__ = ["GAME", "Board", "estimate", "grade", "probe", "run_program", "solve"]

_HOMES = {"GAME": "game", "Board": "game", "estimate": "game", "run_program": "programs.run"}
_HOMES |= {"grade": "solver.grading", "probe": "solver.values", "solve": "solver.solving"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `morris --help` does not wait for Numba.
    if name in _HOMES:
        return getattr(importlib.import_module(f"morris.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'morris' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
