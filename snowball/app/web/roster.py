"""The players on offer. A request picks one from the list, so it can name no file or module."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from snowball.engine.evaluators.catalogue import DEFAULT_GAME, describe_game, make_evaluator
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, SnowballError, brief, whole_number
from snowball.players.player import Player, read_player
from snowball.players.runs.run import Run, yardstick
from snowball.players.specs import (
    Contestant,
    built_in_names,
    default_player,
    load_contestant,
    load_contestants,
)
from snowball.support.limits import MAX_DEPTH, MAX_MOVE_NODES, MAX_MOVE_SECONDS

_LIMITS = ("depth", "seconds", "nodes")
_USUAL_BUDGET = Budget(seconds=1)
_RUN_PATTERNS = ("*/run.json", "*/*/run.json", "*/*/*/run.json")


@dataclass(frozen=True)
class Offer:
    """`generation` and `budget` are what a seat gets unless it asks for others."""

    name: str
    source: Contestant | Run | str
    budget: Budget
    searches: bool
    generation: int | None = None


@dataclass(frozen=True)
class Seat:
    """Who plays one side: a person, if there is no `player`. `choice` is the request that gives this seat."""

    player: Contestant | None = None
    choice: dict[str, Any] = field(default_factory=lambda: {"player": None})

    @property
    def name(self) -> str:
        return self.player.name if self.player else ""

    @property
    def searches(self) -> bool:
        return isinstance(self.player, Player) and self.player.evaluator.searches

    @property
    def limit(self) -> str:
        return self.detail if self.searches else ""

    @property
    def detail(self) -> str:
        if not isinstance(self.player, Player):
            return "outside player" if self.player else ""
        budget = self.player.budget
        limits = ((budget.depth, "depth {}"), (budget.seconds, "{:g} s a move"), (budget.nodes, "{:,} nodes"))
        parts = [form.format(limit) for limit, form in limits if limit]
        return ", ".join(parts) if self.searches else "no search"


def _limits(budget: Budget) -> dict[str, float]:
    return {name: limit for name, limit in zip(_LIMITS, astuple(budget), strict=True) if limit is not None}


def _named_offer(spec: object, player: Contestant, usual: Budget) -> Offer:
    budget = player.budget or usual
    if isinstance(spec, str):
        folder, _, generation = player.name.rpartition("@")
        if generation.isdecimal() and os.path.isdir(folder):
            return Offer(folder, Run(folder), budget, True, int(generation))
    return Offer(player.name, player, budget, isinstance(player, Player) and player.evaluator.searches)


def _built_in_offer(game: Game, name: str, budget: Budget) -> Offer:
    """An evaluator is loaded only when picked, as it may need tables that are large, or not yet made."""
    if name not in game.players:
        return Offer(name, name, budget or _USUAL_BUDGET, make_evaluator(game, name).searches)
    return Offer(
        name, name, budget or read_player(game.players[name], name).own_budget or _USUAL_BUDGET, True
    )


def _run_offers(parent: Path, game: Game, budget: Budget) -> list[Offer]:
    offers = []
    for about in sorted(path for pattern in _RUN_PATTERNS for path in parent.glob(pattern)):
        with contextlib.suppress(SnowballError):  # one damaged run should not keep the board shut
            run = Run(about.parent)
            if run.recipe.get("game", DEFAULT_GAME) == describe_game(game) and run.saved_generations:
                offers.append(Offer(str(run.path), run, budget or yardstick(run)[1], True))
    return offers


def _identity(offer: Offer) -> object:
    return offer.source.path.resolve() if isinstance(offer.source, Run) else offer.name


class Roster:
    """The named players first, or the default one; then `extras`, the built-in ones, and the runs found.

    With no `game`, it is the first saved player's, as in other commands. With an empty `budget`, a stored
    player has its own.
    """

    def __init__(
        self,
        named: Sequence[object],
        budget: Budget,
        runs: Path,
        extras: Sequence[object] = (),
        game: str | Game | None = None,
    ) -> None:
        specs = [*(named or [default_player(game)]), *extras]
        players = load_contestants(specs, budget, game, usual=_USUAL_BUDGET)
        self.game, self._budget = players[0].game, budget or _USUAL_BUDGET
        self.offers = [_named_offer(*pair, self._budget) for pair in zip(specs, players, strict=True)]
        others = [_built_in_offer(self.game, name, budget) for name in built_in_names(self.game)]
        others += _run_offers(runs, self.game, budget)
        taken = {_identity(offer) for offer in self.offers}
        self.offers += [offer for offer in others if _identity(offer) not in taken]

    def _index(self, index: object, name: object) -> int:
        """The name decides, as a page may still hold the list of a server that has since started again."""
        if name is None:
            return whole_number("a player's index", index, 0, len(self.offers) - 1)
        if not (fitting := [at for at, offer in enumerate(self.offers) if offer.name == name]):
            raise SettingError(f"the server no longer offers {brief(name)}")
        return next((at for at in fitting if at == index), fitting[0])

    def seat(self, choice: object) -> Seat:
        """From `{"player": index or null, "name": text, "generation": number, "budget": {limit: number}}`."""
        if not isinstance(choice, dict):
            raise SettingError(f"a side is given as an object, not {brief(choice)}")
        if choice.get("player") is None:
            return Seat()
        index = self._index(choice["player"], choice.get("name"))
        offer, limits = self.offers[index], choice.get("budget", {})
        if not (isinstance(limits, dict) and set(limits) <= set(_LIMITS)):
            raise SettingError(f"a budget has depth, seconds or nodes, not {brief(limits)}")
        budget, player, generation = Budget(**limits) or offer.budget, offer.source, None
        if isinstance(player, str):
            player = load_contestant(player, self.game)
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
        return {"players": players, "most": most, "usual": _limits(self._budget)}
