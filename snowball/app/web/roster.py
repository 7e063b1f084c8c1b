"""The players on offer. A request picks one by its index, so it can name no file or module."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from snowball.checkers import GAME
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, SnowballError, brief, whole_number
from snowball.players.player import Player
from snowball.players.runs.reader import Run
from snowball.players.specs import (
    Contestant,
    OtherGame,
    built_in_names,
    default_player,
    load_contestant,
    own_budget,
)
from snowball.support.limits import MAX_DEPTH, MAX_MOVE_NODES, MAX_MOVE_SECONDS

_LIMITS = ("depth", "seconds", "nodes")
_RUN_PATTERNS = ("*/run.json", "*/*/run.json", "*/*/*/run.json")


@dataclass(frozen=True)
class Offer:
    """`generation` and `budget` are what a seat gets unless it asks for others."""

    name: str
    source: Contestant | Run
    budget: Budget
    generation: int | None = None

    @property
    def searches(self) -> bool:
        source = self.source
        return isinstance(source, Run) or (isinstance(source, Player) and source.evaluator.searches)


@dataclass(frozen=True)
class Seat:
    """Who plays one side: a person, if there is no `player`. `choice` is the request that gives this seat."""

    player: Contestant | None = None
    choice: dict[str, Any] = field(default_factory=lambda: {"player": None})


def _limits(budget: Budget) -> dict[str, float]:
    return {name: limit for name, limit in zip(_LIMITS, astuple(budget), strict=True) if limit is not None}


def _checkers_player(spec: object, budget: Budget) -> Contestant:
    game = GAME if isinstance(spec, str) and spec in built_in_names(GAME) else None
    player = load_contestant(spec, game, budget)
    if player.game is not GAME:
        raise SettingError(f"{player.name} plays {player.game.name}, and the board is for checkers only")
    return player


def _named_offer(spec: object, budget: Budget) -> Offer:
    try:
        player = _checkers_player(spec, budget)
    except OtherGame as error:
        raise SettingError(f"{error.reason}: the board is for checkers only") from None
    if isinstance(spec, str):
        budget = own_budget(spec)[1] or budget
        folder, _, generation = player.name.rpartition("@")
        if generation.isdecimal() and os.path.isdir(folder):
            return Offer(folder, Run(folder), budget, int(generation))
    return Offer(player.name, player, budget)


def _runs_under(parent: Path) -> list[Run]:
    runs = []
    for about in sorted(path for pattern in _RUN_PATTERNS for path in parent.glob(pattern)):
        with contextlib.suppress(SnowballError):  # one damaged run should not keep the board shut
            run = Run(about.parent)
            if run.recipe.get("game", GAME.name) == GAME.name and run.saved_generations:
                runs.append(run)
    return runs


def _identity(offer: Offer) -> object:
    return offer.source.path.resolve() if isinstance(offer.source, Run) else offer.name


class Roster:
    """The named players first, or the default one; then `extras`, the built-in ones, and the runs found."""

    def __init__(
        self, named: Sequence[object], budget: Budget, runs: Path, extras: Sequence[object] = ()
    ) -> None:
        self.offers = [_named_offer(spec, budget) for spec in (*(named or [default_player(GAME)]), *extras)]
        others = [_named_offer(name, budget) for name in built_in_names(GAME)]
        others += [Offer(str(run.path), run, budget) for run in _runs_under(runs)]
        taken = {_identity(offer) for offer in self.offers}
        self.offers += [offer for offer in others if _identity(offer) not in taken]

    def seat(self, choice: object) -> Seat:
        """From `{"player": index or null, "generation": number, "budget": {limit: number}}`."""
        if not isinstance(choice, dict):
            raise SettingError(f"a side is given as an object, not {brief(choice)}")
        if choice.get("player") is None:
            return Seat()
        index = whole_number("a player's index", choice["player"], 0, len(self.offers) - 1)
        offer, limits = self.offers[index], choice.get("budget", {})
        if not (isinstance(limits, dict) and set(limits) <= set(_LIMITS)):
            raise SettingError(f"a budget has depth, seconds or nodes, not {brief(limits)}")
        budget, player, generation = Budget(**limits) or offer.budget, offer.source, None
        if isinstance(player, Run):
            generation = choice.get("generation", offer.generation)
            player = player.best(generation)
        if isinstance(player, Player):
            player = player.with_budget(*astuple(budget))
        return Seat(player, {"player": index, "generation": generation, "budget": _limits(budget)})

    def to_dict(self) -> dict[str, Any]:
        """Generations are listed afresh, since a run may still be going."""
        players = [
            {
                "name": offer.name,
                "searches": offer.searches,
                "budget": _limits(offer.budget),
                "generation": offer.generation,
                "generations": offer.source.saved_generations if isinstance(offer.source, Run) else [],
            }
            for offer in self.offers
        ]
        most = {"depth": MAX_DEPTH, "seconds": MAX_MOVE_SECONDS, "nodes": MAX_MOVE_NODES}
        return {"players": players, "most": most}
