"""Neuroevolution for board games. Each name loads on first use, so importing this costs nothing."""

import importlib
from typing import TYPE_CHECKING, Any

from snowball.errors import SnowballError
from snowball.version import __version__

if TYPE_CHECKING:
    from snowball import checkers, kit, plots
    from snowball.contests.matches import match
    from snowball.contests.results import MatchResult
    from snowball.contests.tournaments import tournament
    from snowball.evolution.evaluate import evaluate
    from snowball.evolution.loop import evolve
    from snowball.evolution.recipe import Recipe
    from snowball.evolution.studies.runner import study
    from snowball.players.annotation import analyse
    from snowball.players.player import Player
    from snowball.players.runs.reader import Run, load_run
    from snowball.players.specs import load_player

__all__ = [
    "MatchResult",
    "Player",
    "Recipe",
    "Run",
    "SnowballError",
    "__version__",
    "analyse",
    "checkers",
    "evaluate",
    "evolve",
    "kit",
    "load_player",
    "load_run",
    "match",
    "plots",
    "study",
    "tournament",
]

_MODULES = ("checkers", "kit", "plots")
_HOMES = {
    "MatchResult": "contests.results",
    "Run": "players.runs.reader",
    "Player": "players.player",
    "Recipe": "evolution.recipe",
    "analyse": "players.annotation",
    "evaluate": "evolution.evaluate",
    "evolve": "evolution.loop",
    "load_player": "players.specs",
    "load_run": "players.runs.reader",
    "match": "contests.matches",
    "study": "evolution.studies.runner",
    "tournament": "contests.tournaments",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"snowball.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"snowball.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'snowball' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
