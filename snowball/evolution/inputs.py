"""The saved players that a run depends on: loaded before it begins, and copied into its folder."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any, Self

from snowball.engine.evaluators.custom import users_code
from snowball.errors import SettingError, brief
from snowball.evolution.recipe import Recipe
from snowball.players.genomes import SearchSettings
from snowball.players.player import Player, read_player
from snowball.players.runs.folder import YARDSTICK
from snowball.players.runs.population import Population, read_population
from snowball.players.specs import PlayerSpec, default_player, load_named_player, load_population, own_budget
from snowball.support.digests import code_digest

OWN_START = "start"  # as the yardstick of search settings, the player as it was
_START = "start.npz"


def named_players(recipe: Mapping[str, Any]) -> dict[str, str]:
    """The file in `inputs/` of each player that a stored recipe names, and the name with any limits."""
    opponents = enumerate(recipe["fitness"].get("opponents", ()), 1)
    return {YARDSTICK: recipe["measure"]["against"]} | {
        f"opponent-{number}.npz": spec for number, spec in opponents
    }


def _start_of(recipe: Recipe, spec: PlayerSpec | Population | None) -> tuple[Population | None, str | None]:
    """The population that a run starts from, and its name. Search settings always need a player."""
    if spec is None and not isinstance(recipe.genome, SearchSettings):
        return None, None
    given = default_player(recipe.game) if spec is None else spec
    start, name = load_population(
        given, recipe.game, lambda player: Population.of(player, type(recipe.genome))
    )
    if (start.evaluator.game, start.genome.description()) != (recipe.game, recipe.genome.description()):
        raise SettingError(
            f"{name} does not fit the recipe: it is {start.evaluator.game.name} {start.genome}, "
            f"and {recipe.name} evolves {recipe.game.name} {recipe.genome}"
        )
    return start, name


@dataclass(frozen=True)
class Inputs:
    yardstick: Player
    opponents: dict[str, Player]
    start: Population | None = None
    started_from: str | None = None
    # The cost and the heats of the trials that chose its settings, if any did.
    trials: dict[str, Any] | None = None

    @classmethod
    def gather(
        cls,
        recipe: Recipe,
        start_from: PlayerSpec | Population | None,
        copies: Mapping[str, Path] | None = None,
    ) -> Self:
        """`copies` has the files to take for some names, whatever those names stand for now."""
        start, started_from = _start_of(recipe, start_from)

        def find(file: str, name: str, spec: str) -> Player:
            if own_budget(spec)[1].seconds:
                raise SettingError(
                    f"a run must repeat, so {brief(spec)} cannot play by time: give a depth or nodes"
                )
            if start and isinstance(start.genome, SearchSettings) and (file, name) == (YARDSTICK, OWN_START):
                return start.genome.player(start.best).with_name(name)
            if copies and name in copies:
                return read_player(copies[name], name)
            return load_named_player(spec, recipe.game)

        return cls._of(recipe, find, start, started_from)

    @classmethod
    def read(cls, recipe: Recipe, directory: Path, about: Mapping[str, Any]) -> Self:
        started_from = about.get("started_from")
        start = read_population(directory / _START) if started_from else None
        inputs = cls._of(
            recipe, lambda file, name, _: read_player(directory / file, name), start, started_from
        )
        return replace(inputs, trials=about.get("trials"))

    @classmethod
    def _of(
        cls,
        recipe: Recipe,
        find: Callable[[str, str, str], Player],
        start: Population | None,
        name: str | None,
    ) -> Self:
        players = {}
        for file, spec in named_players(recipe.to_dict()).items():
            bare, own = own_budget(spec)
            player, usual = (
                find(file, bare, spec),
                (recipe.measure if file == YARDSTICK else recipe.search).budget,
            )
            # The number of playouts is part of what `mcts` is, as a yardstick or an opponent.
            budget = own if own or player.evaluator.plays_out else usual
            players[file] = player.with_budget(*astuple(budget))
        return cls(players.pop(YARDSTICK), players, start, name)

    def own_code(self, recipe: Recipe) -> dict[str, object]:
        """The recipe's, and that of any of these players."""
        evaluators = {
            file: users_code(each.evaluator).get("evaluator") for file, each in self.files().items()
        }
        return recipe.own_code | {f"inputs/{file}": code for file, code in evaluators.items() if code}

    def code_digests(self, recipe: Recipe) -> dict[str, str]:
        return {setting: code_digest(code) for setting, code in self.own_code(recipe).items()}

    def files(self) -> dict[str, Player | Population]:
        start = {} if self.start is None else {_START: self.start}
        return {YARDSTICK: self.yardstick, **self.opponents, **start}
