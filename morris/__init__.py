"""Morris on 18 points: the eight programs of the exercise, the whole game for Snowball, and its solution."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morris.game import GAME as GAME
    from morris.game import Board as Board
    from morris.game import estimate as estimate
    from morris.programs.run import ProgramResult as ProgramResult
    from morris.programs.run import run_program as run_program
    from morris.solver.grading import Grades as Grades
    from morris.solver.grading import grade as grade
    from morris.solver.solving import solve as solve
    from morris.solver.values import Probe as Probe
    from morris.solver.values import probe as probe

_HOMES = {
    "GAME": "game",
    "Board": "game",
    "Grades": "solver.grading",
    "Probe": "solver.values",
    "ProgramResult": "programs.run",
    "estimate": "game",
    "grade": "solver.grading",
    "probe": "solver.values",
    "run_program": "programs.run",
    "solve": "solver.solving",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `morris --help` does not wait for Numba.
    if name in _HOMES:
        return getattr(importlib.import_module(f"morris.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'morris' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
