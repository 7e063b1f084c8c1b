"""Neuroevolution for board games. Each name loads on first use, so importing this costs nothing."""

import importlib
from typing import TYPE_CHECKING, Any

from snowball.errors import SnowballError
from snowball.version import __version__

if TYPE_CHECKING:
    from snowball import checkers as checkers
    from snowball import kit as kit
    from snowball import plots as plots
    from snowball.contests.matches import match as match
    from snowball.contests.results import MatchResult as MatchResult
    from snowball.contests.standings import Standings as Standings
    from snowball.contests.tournaments import tournament as tournament
    from snowball.engine.game.interface import Move as Move
    from snowball.engine.game.interface import Outcome as Outcome
    from snowball.engine.game.transcript import Transcript as Transcript
    from snowball.evolution.evaluate import evaluate as evaluate
    from snowball.evolution.loop import evolve as evolve
    from snowball.evolution.recipe import Recipe as Recipe
    from snowball.evolution.studies.findings import Study as Study
    from snowball.evolution.studies.runner import study as study
    from snowball.players.analysis import Analysis as Analysis
    from snowball.players.annotation import analyse as analyse
    from snowball.players.player import Player as Player
    from snowball.players.runs.population import Population as Population
    from snowball.players.runs.reader import Run as Run
    from snowball.players.runs.reader import load_run as load_run
    from snowball.players.specs import load_player as load_player

_HOMES = {
    "Analysis": "players.analysis",
    "MatchResult": "contests.results",
    "Move": "engine.game.interface",
    "Outcome": "engine.game.interface",
    "Player": "players.player",
    "Population": "players.runs.population",
    "Recipe": "evolution.recipe",
    "Run": "players.runs.reader",
    "Standings": "contests.standings",
    "Study": "evolution.studies.findings",
    "Transcript": "engine.game.transcript",
    "analyse": "players.annotation",
    "evaluate": "evolution.evaluate",
    "evolve": "evolution.loop",
    "load_player": "players.specs",
    "load_run": "players.runs.reader",
    "match": "contests.matches",
    "study": "evolution.studies.runner",
    "tournament": "contests.tournaments",
}
_MODULES = ("checkers", "kit", "plots")
__all__ = ["SnowballError", "__version__", *_MODULES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"snowball.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"snowball.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'snowball' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
