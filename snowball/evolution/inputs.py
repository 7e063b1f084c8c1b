"""The saved players that a run depends on: loaded before it begins, and copied into its folder."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

from snowball.engine.search.budget import Budget
from snowball.errors import SettingError
from snowball.evolution.fitness import FixedOpponents
from snowball.evolution.recipe import Recipe
from snowball.players.genomes import SearchSettings
from snowball.players.player import Player, read_player
from snowball.players.runs.folder import YARDSTICK
from snowball.players.runs.population import Population, read_population
from snowball.players.specs import PlayerSpec, default_player, load_named_player, load_population, own_budget

OWN_START = "start"  # as the yardstick of search settings, the player as it was
_START = "start.npz"


def _opponent_specs(recipe: Recipe) -> dict[str, str]:
    specs = recipe.fitness.opponents if isinstance(recipe.fitness, FixedOpponents) else ()
    return {f"opponent-{number}.npz": spec for number, spec in enumerate(specs, 1)}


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

    @classmethod
    def gather(cls, recipe: Recipe, start_from: PlayerSpec | Population | None) -> Self:
        start, name = _start_of(recipe, start_from)
        against, own = own_budget(recipe.measure.against)
        if start and isinstance(start.genome, SearchSettings) and against == OWN_START:
            unchanged = start.genome.player(start.best).with_name(against)
            yardstick = unchanged.with_budget(*astuple(own or recipe.measure.budget))
        else:
            yardstick = load_named_player(recipe.measure.against, recipe.measure.budget, recipe.game)
        specs = _opponent_specs(recipe)
        opponents = {
            file: load_named_player(spec, recipe.search.budget, recipe.game) for file, spec in specs.items()
        }
        return cls(yardstick, opponents, start, name)

    @classmethod
    def read(cls, recipe: Recipe, directory: Path, started_from: str | None) -> Self:
        def player(file: str, spec: str, usual: Budget) -> Player:
            name, own = own_budget(spec)
            return read_player(directory / file, name).with_budget(*astuple(own or usual))

        return cls(
            player(YARDSTICK, recipe.measure.against, recipe.measure.budget),
            {
                file: player(file, spec, recipe.search.budget)
                for file, spec in _opponent_specs(recipe).items()
            },
            read_population(directory / _START) if started_from else None,
            started_from,
        )

    def files(self) -> dict[str, Player | Population]:
        start = {} if self.start is None else {_START: self.start}
        return {YARDSTICK: self.yardstick, **self.opponents, **start}
