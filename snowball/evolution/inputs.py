"""The saved players that a run depends on: loaded before it begins, and copied into its folder."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

from snowball.engine.search.budget import Budget
from snowball.errors import SettingError
from snowball.evolution.fitness import FixedOpponents
from snowball.evolution.recipe import Recipe
from snowball.players.player import Player, architecture, read_player
from snowball.players.runs.population import Population, read_population
from snowball.players.specs import PlayerSpec, load_named_player, load_population, own_budget

_START, _YARDSTICK = "start.npz", "yardstick.npz"


def _opponent_specs(recipe: Recipe) -> dict[str, str]:
    specs = recipe.fitness.opponents if isinstance(recipe.fitness, FixedOpponents) else ()
    return {f"opponent-{number}.npz": spec for number, spec in enumerate(specs, 1)}


@dataclass(frozen=True)
class Inputs:
    yardstick: Player
    opponents: dict[str, Player]
    start: Population | None = None
    started_from: str | None = None

    @classmethod
    def gather(cls, recipe: Recipe, start_from: PlayerSpec | Population | None) -> Self:
        yardstick = load_named_player(recipe.measure.against, Budget(recipe.measure.depth), recipe.game)
        specs = _opponent_specs(recipe)
        opponents = {
            file: load_named_player(spec, recipe.search.budget, recipe.game) for file, spec in specs.items()
        }
        if start_from is None:
            return cls(yardstick, opponents)
        start, name = load_population(start_from, recipe.game)
        if architecture(start.evaluator) != architecture(recipe.evaluator):
            raise SettingError(
                f"{name} does not fit the recipe: it is {start.evaluator.game.name} {start.evaluator}, "
                f"and {recipe.name} evolves {recipe.game.name} {recipe.evaluator}"
            )
        return cls(yardstick, opponents, start, name)

    @classmethod
    def read(cls, recipe: Recipe, directory: Path, started_from: str | None) -> Self:
        def player(file: str, spec: str, usual: Budget) -> Player:
            name, own = own_budget(spec)
            return read_player(directory / file, name).with_budget(*astuple(own or usual))

        return cls(
            player(_YARDSTICK, recipe.measure.against, Budget(recipe.measure.depth)),
            {
                file: player(file, spec, recipe.search.budget)
                for file, spec in _opponent_specs(recipe).items()
            },
            read_population(directory / _START) if started_from else None,
            started_from,
        )

    def files(self) -> dict[str, Player | Population]:
        start = {} if self.start is None else {_START: self.start}
        return {_YARDSTICK: self.yardstick, **self.opponents, **start}
