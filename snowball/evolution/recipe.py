"""A recipe: everything that decides a run's result."""

from __future__ import annotations

import copy
import dataclasses
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta

from snowball.contests.yardstick import BookPlies, Measure, Plies
from snowball.engine.arena.batches import DEFAULT_MAX_PLIES
from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.catalogue import DEFAULT_GAME, describe_game, find_game, own_kinds
from snowball.engine.evaluators.custom import users_code
from snowball.engine.search.budget import Budget
from snowball.errors import FileError, SettingError, brief, unknown, whole_number
from snowball.evolution.auto import left_open, without_auto
from snowball.evolution.fitness import Fitness, read_fitness
from snowball.evolution.length import AUTO, Length, TrainingBudget, is_auto, is_length
from snowball.evolution.own_code import OwnCode
from snowball.evolution.populations import Design, Islands, check_populations, read_populations
from snowball.evolution.strategies.choice import STRATEGIES, read_strategy, strategy_table
from snowball.players.genomes import SearchSettings, Weights, make_genome
from snowball.players.runs.identity import flattened
from snowball.support import limits
from snowball.support.files.text import user_path
from snowball.support.settings import (
    Chance,
    Depth,
    Generations,
    Text,
    as_table,
    between,
    checked,
    read_table,
    read_toml,
)

RecipeSpec: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Recipe"
_BUILT_IN = Path(__file__).parent / "recipes"
_DEFAULTS: dict[str, Any] = {
    "name": "run",
    "game": DEFAULT_GAME,
    "generations": 100,
    "seed": 1,
    "population_every": 100,
    **{section: {} for section in ("evaluator", "strategy", "fitness", "search", "measure", "budget")},
    "islands": {},
    "populations": {},
}
_PAIRED = ("mirrored", "whitened")
_YARDSTICKS = ("material", "mcts:1000n")  # the defaults
# A fitness that has none of these plays other games, or scores them in another way.
_MORE_THAN_DEFAULTS = ("fitness.function", "fitness.pairings")
_REFUSING_THE_STAND_IN = ("cma", "whitened")  # which is a dense network
# The bounds are checked apart: msgspec 0.23 crashes on a union of a bounded number and a tuple.
_Lengths = Annotated[
    int | tuple[int, int],
    Meta(description=f"a whole number from 0 to {limits.MAX_OPENING_PLIES}, or a list of two"),
]
_RandomPlies = Annotated[
    Plies | Literal["all"] | None,
    Meta(description=f"a whole number from 0 to {limits.MAX_OPENING_PLIES}, or all"),
]


def checked_lengths(name: str, given: object) -> int | tuple[int, int]:
    """Of openings: one, or the fewest plies and the most."""
    plies = checked(name, given, _Lengths)
    ends = plies if isinstance(plies, tuple) else (plies, plies)
    fewest, most = (whole_number(name, end, 0, limits.MAX_OPENING_PLIES) for end in ends)
    if fewest > most:
        raise SettingError(f"{name} goes from the fewest to the most, not {list(plies)}")
    return plies


@dataclass(frozen=True)
class Training:
    """How training games are played. They start after `opening_plies` random moves, or any number from its
    first to its last. Each later move is random with the chance `random_moves`.

    `nodes`, unless it is 0, takes the place of `depth`.
    """

    depth: Depth = limits.TRAINING_DEPTH
    nodes: Annotated[int, between(0, limits.MAX_MOVE_NODES)] = 0
    opening_plies: _Lengths = limits.TRAINING_OPENING_PLIES
    max_plies: Annotated[int, between(1, limits.MAX_GAME_PLIES)] = DEFAULT_MAX_PLIES
    # Unless it is 0, this many plies without progress draw a game.
    quiet_plies: Annotated[int, between(0, limits.MAX_GAME_PLIES)] = 0
    random_moves: Chance = 0.0
    # If given, only this many of an opening's plies are random, and the best player so far makes the rest.
    random_plies: _RandomPlies = None
    # If given, the openings' plies are played from its positions.
    book: Text | None = None
    book_plies: BookPlies | None = None

    def __post_init__(self) -> None:
        if self.book_plies is not None and not self.book:
            raise SettingError("search.book_plies says where a book's games are cut, so it needs a book")
        if self.random_plies == "all":
            object.__setattr__(self, "random_plies", None)
        checked_lengths("search.opening_plies", self.opening_plies)

    @property
    def budget(self) -> Budget:
        return Budget(nodes=self.nodes) if self.nodes else Budget(self.depth)


def _as_table(section: str, value: object) -> Any:
    """A section may be given by its kind alone, and a fitness by its function."""
    if section == "strategy":
        return strategy_table(value)
    if section == "fitness" and (callable(value) or (isinstance(value, str) and ":" in value)):
        return {"function": value}
    return {"kind": value} if section in ("evaluator", "fitness") and isinstance(value, str) else value


def _nested(changes: Mapping[str, Any]) -> dict[str, Any]:
    """`table.key` stands for a key in that table."""
    nested = {key: _as_table(key, value) for key, value in changes.items() if "." not in key}
    for path, value in changes.items():
        section, dot, key = path.partition(".")
        if dot:
            earlier = nested.get(section, {})
            table = earlier if isinstance(earlier, Mapping) else {"kind": earlier}
            nested[section] = _as_table(section, {**table, key: value})
    return nested


def _kind(tables: Mapping[str, Any], section: str) -> object:
    table = tables.get(section)
    return table.get("kind") if isinstance(table, Mapping) else table


def _merged_populations(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Each is a small recipe of its own."""
    result = dict(base)
    for path, change in changes.items():
        name, dot, key = str(path).partition(".")
        change = {key: change} if dot else change
        result[name] = merged(result.get(name, {}), change) if isinstance(change, Mapping) else change
    return result


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key, unless the change names another kind."""
    nested, result = _nested(changes), dict(base)
    for key, new in nested.items():
        old = base.get(key)
        if key == "populations" and isinstance(new, Mapping):
            new = _merged_populations(old or {}, new)
        # A strategy that is still to be chosen is either of the paired ones.
        kinds = (None, _kind(base, key), *_PAIRED * (key == "strategy" and _kind(base, key) == AUTO))
        if isinstance(old, Mapping) and isinstance(new, Mapping) and _kind(nested, key) in kinds:
            new = {**old, **new}
        result[key] = new
    # Only mirrored individuals come in pairs, so another strategy goes back to its own usual fitness.
    inherits_pairs = _kind(base, "fitness") == "pairs" and _kind(nested, "fitness") is None
    old, new = _kind(base, "strategy"), _kind(result, "strategy")
    if inherits_pairs and old != new and not (old in (*_PAIRED, AUTO) and new in (*_PAIRED, AUTO)):
        result["fitness"] = {"function": base["fitness"].get("function"), **(nested.get("fitness") or {})}
    # A budget takes the place of the number of generations, unless both are given.
    budget = nested.get("budget")
    if isinstance(budget, Mapping) and any(budget.values()) and "generations" not in nested:
        result["generations"] = limits.MAX_GENERATIONS
    return result


def length_of(recipe: Mapping[str, Any], changes: Mapping[str, Any] | None = None) -> Length:
    """Of a stored recipe, which needs none of the user's code."""
    old, new = ({k: v for k, v in each.items() if is_length(k)} for each in (recipe, changes or {}))
    table = merged(old, new)
    if not is_auto(generations := table.get("generations")):
        generations = whole_number("generations", generations, 1, limits.MAX_GENERATIONS)
    return Length(generations, read_table(TrainingBudget, "budget", table.get("budget", {})))


def built_in_recipes() -> list[str]:
    return sorted(file.stem for file in _BUILT_IN.glob("*.toml"))


class Recipe:
    """Takes a recipe file's keys as arguments, with a dict for each table, and checks them all at once.

    `base` names a built-in recipe that supplies whatever is left out. `strategy` may also be a DEAP toolbox
    or your own ask/tell class or object, and `fitness` a function of the games.

    `open` names the settings that are chosen as a run begins. Until then their attributes hold stand-ins.
    """

    def __init__(self, /, **settings: Any) -> None:
        base = settings.pop("base", None)
        if base is not None and base not in built_in_recipes():
            raise unknown("base recipe", base, built_in_recipes())
        given = merged(read_toml(_BUILT_IN / f"{base}.toml") if base else {}, settings)
        chooses_kind, given = _kind(given, "evaluator") == AUTO, without_auto(given)
        if "strategy.damping" in flattened(given):
            given["strategy"] = {"kind": "whitened", **given["strategy"]}
        table = _DEFAULTS | given
        for key in table:
            if key not in _DEFAULTS:
                raise _misplaced(key)

        # As `table.key`: the settings that the user gave outright, and those with the base's.
        self.stated, self._not_defaults = set(flattened(_nested(settings))), set(flattened(given))
        self.name = checked("name", table["name"], Text)
        self.game = find_game(table["game"])
        self.generations = table["generations"]
        if not is_auto(self.generations):
            self.generations = checked("generations", self.generations, Generations)
        self.seed = checked("seed", table["seed"], Annotated[int, between(0, limits.MAX_SEED)])
        every = Annotated[int, between(0, limits.MAX_GENERATIONS)]
        self.population_every = checked("population_every", table["population_every"], every)
        self.strategy = read_strategy(table["strategy"])
        self.open = left_open(given, self.strategy.kind)
        if chooses_kind and table["evaluator"]:
            network = "nnue" if self.strategy.learns else "dense"
            kind = "n-tuple" if "patterns" in table["evaluator"] else network
            table["evaluator"] = {"kind": kind, **table["evaluator"]}
        self.genome = make_genome(self.game, table["evaluator"])
        # A stored recipe keeps a former name of the user's game or evaluator, so that its run resumes.
        self._former_names = {"game": table["game"]} if table["game"] == self.game.formerly else {}
        evaluator, kind = table["evaluator"], self.genome.description()["kind"]
        if isinstance(evaluator, Mapping) and evaluator.get("kind", kind) != kind:
            self._former_names["evaluator"] = evaluator
        self.fitness = read_fitness(table["fitness"], self.strategy.usual_fitness)
        self.islands = read_table(Islands, "islands", table["islands"])
        main = Design(self.strategy, self.fitness)
        self.populations, self._other_tables = read_populations(main, self.islands, table["populations"])
        self._has_islands = bool(table["islands"]) or any(t["island"] for t in self._other_tables.values())
        self.search = read_table(Training, "search", table["search"])
        self.measure = read_table(Measure, "measure", table["measure"])
        if not self.gives("measure.against") and not self.game.material.any():
            self.measure = dataclasses.replace(self.measure, against=_YARDSTICKS[1])
        self.budget = read_table(TrainingBudget, "budget", table["budget"])
        self._check_parts_fit()

    def _check_parts_fit(self) -> None:
        if not self.genome.size:
            raise SettingError(f"the {self.genome} evaluator has no weights to evolve")
        check_populations(self.populations, self.islands, self.genome)
        for strategy, _, _ in self.populations.values():
            if "evaluator" not in self.open or strategy.kind not in _REFUSING_THE_STAND_IN:
                strategy.check(self.genome)
        if isinstance(self.genome, SearchSettings):
            for name, table in (("search", self.search), ("measure", self.measure)):
                if not table.nodes:
                    raise SettingError(f"search settings do nothing at a fixed depth: give {name}.nodes")

    @property
    def evaluator(self) -> Evaluator:
        return self.genome.evaluator

    @property
    def length(self) -> Length:
        return Length(self.generations, self.budget)

    @classmethod
    def load(cls, recipe: RecipeSpec) -> Recipe:
        """From a built-in name, a TOML file or a dict."""
        if isinstance(recipe, Recipe):
            return recipe
        if isinstance(recipe, Mapping):
            return cls(**{str(key): value for key, value in recipe.items()})
        if not isinstance(recipe, str | os.PathLike):
            raise SettingError(f"a recipe is a name, a path, a dict or a Recipe, not {brief(recipe)}")
        if recipe in built_in_recipes():
            if os.path.isfile(recipe):
                raise SettingError(
                    f"{recipe} is a built-in recipe and a file here: for the file, give ./{recipe}"
                )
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
        tables: dict[str, Any] = self._tables() | {"game": self.game} | self._former_names
        changes = {**(changes or {}), **more}
        if not self.gives("measure.against"):  # it follows the game
            del tables["measure"]["against"]
        new = merged(tables, changes)
        is_same = all(new[key] is tables[key] for key in ("game", "evaluator"))
        is_as_named = "evaluator" not in self.open and "evaluator" not in self._former_names
        if is_same and is_as_named and isinstance(self.genome, Weights):
            new["evaluator"] = self.evaluator  # which may have been slow to make
        changed = Recipe(**new)
        keys = flattened(_nested(changes)).keys()
        changed.stated, changed._not_defaults = self.stated | keys, self._not_defaults | keys
        return changed

    def gives(self, setting: str) -> bool:
        """Whether it or its base says anything of this `table.key`."""
        return setting in self._not_defaults

    def filled(self, settings: Mapping[str, Any]) -> Recipe:
        """With those of these settings that it leaves open."""
        changes = {key: value for key, value in settings.items() if key in self.open}
        return self.replace(changes) if changes else self

    def closed(self) -> Recipe:
        """With its stand-ins for whatever is still open."""
        closed = copy.copy(self)
        closed.open = set()
        return closed

    def as_resuming(self, stored: Mapping[str, Any], but: Iterable[str] = ()) -> Recipe:
        """With a stored recipe's values where this one has only defaults, which may since have changed, or
        leaves them open; and with its names if the user has since renamed the game or the evaluator.

        The settings in `but` stay as they are.
        """
        if not self.gives("game") and stored.get("game", DEFAULT_GAME) != DEFAULT_GAME:
            return self.replace(game=stored["game"]).as_resuming(stored, but)
        ours, theirs = flattened(self.to_dict()), flattened(stored)
        kept = {
            key: value
            for key, value in theirs.items()
            for section in ("evaluator", "fitness")
            if key.startswith(f"{section}.") and ours[f"{section}.kind"] == theirs.get(f"{section}.kind")
            if key not in self._not_defaults | {f"{section}.kind", *_MORE_THAN_DEFAULTS}
        }
        found = {**stored, **theirs}
        kept |= {key: found[key] for key in self.open - {"generations", "strategy.kind"} if key in found}
        if "strategy.kind" in self.open.difference(but) and theirs.get("strategy.kind") in _PAIRED:
            unsaid = theirs.keys() - self._not_defaults
            kept |= {key: theirs[key] for key in unsaid if key.startswith("strategy.")}
        if not self.gives("measure.against") and theirs.get("measure.against") in _YARDSTICKS:
            kept["measure.against"] = theirs["measure.against"]
        kept = {key: value for key, value in kept.items() if key not in but}
        maker = own_kinds(self.game).get(self.evaluator.kind)
        former = {"game": self.game.formerly, "evaluator": {"kind": getattr(maker, "formerly", "")}}
        return self.replace(kept | {key: name for key, name in former.items() if stored.get(key) == name})

    def _tables(self) -> dict[str, Any]:
        tables = {key: getattr(self, key) for key in _DEFAULTS}
        for section in ("fitness", "search", "measure", "budget", "islands"):
            tables[section] = as_table(tables[section])
        tables["populations"] = self._other_tables
        # A run with one population says nothing of others.
        for key, is_used in (("islands", self._has_islands), ("populations", self._other_tables)):
            if not is_used:
                del tables[key]
        tables |= {
            "game": describe_game(self.game),
            "evaluator": {"kind": AUTO} if "evaluator" in self.open else self.genome.description(),
            "strategy": self.strategy.table(),
            **self._former_names,
        }
        for section, _, key in sorted(each.partition(".") for each in self.open if "." in each):
            tables[section][key] = AUTO
        return tables

    @property
    def own_code(self) -> dict[str, object]:
        """Each part that is the user's code, by its setting."""
        settings = flattened(self._tables())
        parts = {key: code.thing for key, code in settings.items() if isinstance(code, OwnCode)}
        return users_code(self.evaluator) | parts

    @property
    def has_own_code(self) -> bool:
        """Whether resuming needs this recipe again, or `--import`."""
        return self._tables() != self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Every setting, defaults included, with the names of your own code, and `auto` for what is open."""
        return _with_names_of_code(self._tables())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Recipe({', '.join(f'{key}={value!r}' for key, value in self.to_dict().items())})"


def _with_names_of_code(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_names_of_code(each) for key, each in value.items()}
    return str(value) if isinstance(value, OwnCode) else value


def _misplaced(key: str) -> SettingError:
    """For a key that no recipe has. It may have been put outside its table."""
    tables: dict[str, list[Any]] = {"search": [Training], "budget": [TrainingBudget], "measure": [Measure]}
    tables |= {"strategy": [*STRATEGIES.values()], "fitness": [Fitness], "islands": [Islands]}
    homes = (name for name, kinds in tables.items() for kind in kinds if key in kind.__dataclass_fields__)
    if home := "evaluator" if key == "hidden" else next(homes, None):
        return SettingError(f"{key} belongs in a table: did you mean '{home}.{key}'?")
    return unknown("recipe key", key, [*_DEFAULTS, "base"])
