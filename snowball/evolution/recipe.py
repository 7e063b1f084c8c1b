"""A recipe: everything that decides a run's result."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from snowball.contests.matches import pair_count
from snowball.engine.evaluators.catalogue import DEFAULT_GAME, describe_game, find_game
from snowball.errors import FileError, SettingError, brief, unknown
from snowball.evolution.fitness import SCHEMES
from snowball.evolution.merging import merged
from snowball.evolution.own_code import OwnCode
from snowball.evolution.sections import Measure, Training, TrainingBudget
from snowball.evolution.strategies.choice import STRATEGIES, read_strategy
from snowball.evolution.strategies.graphs import check_kinds_fit
from snowball.evolution.strategies.own import OwnStrategy
from snowball.players.genomes import SearchGenome, make_genome
from snowball.support import limits
from snowball.support.files.text import user_path
from snowball.support.settings import (
    Generations,
    Text,
    as_table,
    between,
    checked,
    read_kind,
    read_table,
    read_toml,
)

RecipeSpec: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Recipe"
_BUILT_IN = Path(__file__).parent / "recipes"
# These names were free in the release, so a user's recipe file may have one.
_SHARED_NAMES = ("neat", "morris-formula", "othello", "othello-champion", "checkers-champion", "search")
_DEFAULTS: dict[str, Any] = {
    "name": "run",
    "game": DEFAULT_GAME,
    "generations": 100,
    "seed": 1,
    "population_every": 100,
    **{section: {} for section in ("evaluator", "strategy", "fitness", "search", "measure", "budget")},
}


def built_in_recipes() -> list[str]:
    return sorted(file.stem for file in _BUILT_IN.glob("*.toml"))


class Recipe:
    """Takes a recipe file's keys as arguments, with a dict for each table, and checks them all at once.

    `base` names a built-in recipe that supplies whatever is left out. `strategy` may also be a DEAP toolbox
    or your own ask/tell class or object, and `fitness` a function of the games.
    """

    def __init__(self, /, **settings: Any) -> None:
        base = settings.pop("base", None)
        if base is not None and base not in built_in_recipes():
            raise unknown("base recipe", base, built_in_recipes())
        table = _DEFAULTS | merged(read_toml(_BUILT_IN / f"{base}.toml") if base else {}, settings)
        for key in table:
            if key not in _DEFAULTS:
                if homes := _nested_keys(key):
                    raise SettingError(f"{key} belongs in a table: did you mean {homes[0]!r}?")
                raise unknown("recipe key", key, [*_DEFAULTS, "base"])

        self.name = checked("name", table["name"], Text)
        self.game = find_game(table["game"])
        self.generations = checked("generations", table["generations"], Generations)
        self.seed = checked("seed", table["seed"], Annotated[int, between(0, limits.MAX_SEED)])
        every = Annotated[int, between(0, limits.MAX_GENERATIONS)]
        self.population_every = checked("population_every", table["population_every"], every)
        self.evaluator = make_genome(self.game, table["evaluator"])
        self.strategy = read_strategy(table["strategy"])
        self.fitness = read_kind(SCHEMES, "fitness", table["fitness"], self.strategy.usual_fitness)
        self.search = read_table(Training, "search", table["search"])
        self.measure = read_table(Measure, "measure", table["measure"])
        self.budget = read_table(TrainingBudget, "budget", table["budget"])
        self._check_parts_fit()

    def _check_parts_fit(self) -> None:
        size, weights = self.strategy.size or 2, self.evaluator.size
        if not weights:
            raise SettingError(f"the {self.evaluator} evaluator has no weights to evolve")
        if size > limits.MAX_POPULATION or size * weights > limits.MAX_POPULATION_WEIGHTS:
            raise SettingError(
                f"a population of {size:,} with {weights:,} weights each is past the limits of "
                f"{limits.MAX_POPULATION:,} individuals and {limits.MAX_POPULATION_WEIGHTS:,} weights in all"
            )
        check_kinds_fit(self.strategy, self.evaluator)
        self.strategy.check(self.evaluator)
        self.fitness.check(size)
        if isinstance(self.evaluator, SearchGenome):
            if self.strategy.learns:
                raise SettingError(
                    f"search settings have no gradient, so {self.strategy.kind} cannot learn them"
                )
            for name, table in (("search", self.search), ("measure", self.measure)):
                if not table.nodes:
                    raise SettingError(f"search settings do nothing at a fixed depth: give {name}.nodes")
        pair_count("measure.games", self.measure.games)
        pair_count("measure.final_games", self.measure.final_games)

    @classmethod
    def load(cls, recipe: RecipeSpec) -> Recipe:
        """From a built-in name, a TOML file or a dict."""
        if isinstance(recipe, Recipe):
            return recipe
        if isinstance(recipe, Mapping):
            return cls(**{str(key): value for key, value in recipe.items()})
        if not isinstance(recipe, str | os.PathLike):
            raise SettingError(f"a recipe is a name, a path, a dict or a Recipe, not {brief(recipe)}")
        if recipe in built_in_recipes() and not (recipe in _SHARED_NAMES and os.path.isfile(recipe)):
            return cls(base=recipe)
        path = user_path(recipe)
        if not os.path.exists(path) and not re.search(r"[/\\.]", os.fspath(recipe)):
            raise unknown("recipe", os.fspath(recipe), built_in_recipes())
        if os.path.isdir(path):
            raise FileError(f"{path} is a folder, not a recipe: to go on with a run, use --resume")
        if not (table := read_toml(path)):
            raise FileError(f"{path} has no settings")
        try:
            return cls(**{"name": path.stem} | table)
        except SettingError as error:
            raise SettingError(f"{path}: {error}") from None

    def replace(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Recipe:
        """A copy with other settings: `recipe.replace({"strategy.sigma": 0.1}, seed=2)`."""
        if "base" in more or "base" in (changes or {}):
            raise SettingError("base cannot be changed: start from that recipe instead")
        return Recipe(**merged(self._tables() | {"game": self.game}, {**(changes or {}), **more}))

    def _tables(self) -> dict[str, Any]:
        tables = {key: getattr(self, key) for key in _DEFAULTS}
        tables |= {key: as_table(tables[key]) for key in ("fitness", "search", "measure", "budget")}
        strategy = (
            self.strategy.table() if isinstance(self.strategy, OwnStrategy) else as_table(self.strategy)
        )
        return tables | {
            "game": describe_game(self.game),
            "evaluator": self.evaluator.description(),
            "strategy": strategy,
        }

    @property
    def has_own_code(self) -> bool:
        """Whether resuming needs this recipe again, or `--import`."""
        return self._tables() != self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Every setting, defaults included, with the names of your own code in its place."""
        tables = self._tables()
        for section in ("strategy", "fitness"):
            items = tables[section].items()
            tables[section] = {
                key: str(value) if isinstance(value, OwnCode) else value for key, value in items
            }
        return tables

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Recipe({', '.join(f'{key}={value!r}' for key, value in self.to_dict().items())})"


def _nested_keys(key: str) -> list[str]:
    """Where a key that was put outside its table belongs."""
    tables: dict[str, list[Any]] = {"search": [Training], "budget": [TrainingBudget], "measure": [Measure]}
    tables |= {"strategy": [*STRATEGIES.values()], "fitness": [*SCHEMES.values()]}
    if key == "hidden":
        return ["evaluator.hidden"]
    return [
        f"{name}.{key}"
        for name, kinds in tables.items()
        if any(key in kind.__dataclass_fields__ for kind in kinds)
    ]
