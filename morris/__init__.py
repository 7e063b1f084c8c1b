"""Morris on 18 points: the eight programs of the exercise, and the whole game for Snowball."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morris.board import Board
    from morris.game import GAME, estimate
    from morris.programs.run import run_program

__all__ = ["GAME", "Board", "estimate", "run_program"]

_HOMES = {"GAME": "game", "Board": "game", "estimate": "game", "run_program": "programs.run"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `morris --help` does not wait for Numba.
    if name in _HOMES:
        return getattr(importlib.import_module(f"morris.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'morris' has no attribute {name!r}")
