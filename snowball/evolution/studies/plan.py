"""What a study runs: recipes by label, values to try and seeds, as given and as `study.json` holds them."""

import itertools
import json
import math
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from deap.base import Toolbox

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.interface import Game
from snowball.errors import FileError, SettingError, brief, unknown, whole_number
from snowball.evolution.length import Length, is_length, whole_length
from snowball.evolution.own_code import OwnCode
from snowball.evolution.recipe import Recipe, RecipeSpec, length_of, merged
from snowball.evolution.strategies.own import OwnStrategy
from snowball.players.runs.identity import Identity, flattened
from snowball.support.files.formats import STUDY
from snowball.support.importing import TAKES_CODE
from snowball.support.limits import MAX_SEED
from snowball.support.settings import checked

PLAN_FILE = "study.json"
MAX_RUNS = 1_000
_CODE = "some code"


def _stand_in(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Evaluator):
        description = value.description()
        return description if len(description) > 1 else value.kind
    if isinstance(value, Game):
        return value.name
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "ask") and not isinstance(value, type):
        table = OwnStrategy(OwnCode.of("strategy", value), {}).table()
        return table if len(table) > 1 else table["kind"]
    if callable(value) or isinstance(value, Toolbox | OwnCode):
        return OwnCode.of("vary", value).reference
    raise SettingError(f"a recipe cannot hold {brief(value)}")


def as_stored(values: list[Any]) -> list[Any]:
    """As the file will hold them, so that a resumed study sees the same. Code becomes its name."""
    return json.loads(json.dumps(values, default=_stand_in))


def listed(name: str, values: object) -> list[Any]:
    # A set has no lasting order, and the order names the folders.
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise SettingError(f"{name} must be a list, not {brief(values)}")
    items = list(itertools.islice(values, MAX_RUNS + 1))
    if not items:
        raise SettingError(f"{name} is empty")
    stored = as_stored(items)
    for index, item in enumerate(stored):
        if item in stored[:index]:
            is_code = isinstance(item, str) and not isinstance(items[index], str) and ":" in item
            hint = ": give each its own name at the top of a module, or label whole recipes" * is_code
            raise SettingError(f"{name} has {brief(item)} twice{hint}")
    return items


def checked_vary(vary: object) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping) or not all(isinstance(key, str) for key in vary):
        raise SettingError(f"vary maps each setting's name to its values, and cannot be {brief(vary)}")
    if "seed" in vary:
        raise SettingError("the seed is not a setting to vary: give seeds")
    return {key: listed(f"vary[{key!r}]", items) for key, items in vary.items()}


def checked_seeds(seeds: object) -> list[int]:
    return [whole_number("a seed", seed, 0, MAX_SEED) for seed in as_stored(listed("seeds", seeds))]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _masked(setting: str, value: object) -> Any:
    """With a mark in place of each name of code, which `merged` would look up."""
    if isinstance(value, dict):
        return {key: _masked(f"{setting}.{key}", each) for key, each in value.items()}
    if not (isinstance(value, str) and ":" in value and TAKES_CODE.fullmatch(setting)):
        return value
    return {"function": _CODE} if setting.endswith("fitness") else _CODE


@dataclass(frozen=True)
class Variant:
    """A row of the study: the recipe with the label `base`, and one combination of the varied settings."""

    label: str
    base: str
    settings: dict[str, Any]
    folder_name: str

    def folder(self, study: Path, seed: int) -> Path:
        return study / self.folder_name / f"seed-{seed}"


@dataclass(frozen=True)
class Plan:
    recipes: dict[str, dict[str, Any]]
    vary: dict[str, list[Any]]
    seeds: list[int]
    # The length that each recipe had of its own, which the study's may have replaced.
    replaced: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.recipes) * len(self.seeds) * math.prod(map(len, self.vary.values())) > MAX_RUNS:
            raise SettingError(f"these values and seeds make more runs than the limit of {MAX_RUNS:,}")

    @classmethod
    def read(cls, study: Path) -> Self:
        file = study / PLAN_FILE
        if not os.path.isfile(file):
            reason = f"it has no {PLAN_FILE}" if os.path.isdir(study) else "there is no such folder"
            raise FileError(f"{study} is not a study: {reason}")
        table = STUDY.read_json(file)
        recipes = table.get("recipes")
        are_tables = isinstance(recipes, dict) and all(isinstance(each, dict) for each in recipes.values())
        if not (recipes and are_tables):
            raise FileError(f"{file} is damaged: it has no recipe")
        for (label, recipe), key in itertools.product(recipes.items(), ("name", "generations")):
            if key not in recipe:
                which = "its recipe" if len(recipes) == 1 else f"its recipe {brief(label)}"
                raise FileError(f"{file} is damaged: {which} has no {key}")
        try:
            replaced = checked("replaced", table.get("replaced", {}), dict[str, Any])
            plan = cls(recipes, checked_vary(table.get("vary")), checked_seeds(table.get("seeds")), replaced)
            for variant in plan.variants:
                plan.length(variant)
        except SettingError as error:
            raise FileError(f"{file} is damaged: {error}") from None
        return plan

    def write(self, study: Path) -> None:
        STUDY.write_json(study / PLAN_FILE, asdict(self))

    def length(self, variant: Variant) -> Length:
        return length_of(self.recipes[variant.base], variant.settings)

    def identity(self, variant: Variant, seed: int, found: Identity) -> Identity:
        """The run's that belongs here. Where the plan cannot say, it is as `found`.

        A varied kind states none of its defaults, and varied code says what it is only once it is loaded.
        """
        settings = {key: _masked(key, value) for key, value in variant.settings.items()}
        stated = flattened(Identity.of(merged(self.recipes[variant.base], settings)).recipe)
        known = {key: value for key, value in stated.items() if value not in (None, _CODE)}
        return replace(found, seed=seed, recipe=flattened(found.recipe) | known)

    @property
    def variants(self) -> list[Variant]:
        variants = []
        for number, (base, *values) in enumerate(itertools.product(self.recipes, *self.vary.values()), 1):
            settings = dict(zip(self.vary, values, strict=True))
            varied = ", ".join(f"{key}={as_text(value)}" for key, value in settings.items())
            label = f"{base}, {varied}" if varied and len(self.recipes) > 1 else varied or base
            # Not from the label, which grows when a second recipe is added.
            slug = re.sub(r"[^A-Za-z0-9_.]+", "-", varied or base)[:60].strip(".-")
            variants.append(Variant(label, base, settings, f"{number:02d}-{slug}"))
        return variants


Recipes: TypeAlias = "RecipeSpec | Sequence[RecipeSpec] | Mapping[str, RecipeSpec]"
_SEEDS = (1, 2, 3)
# These decide no result, so a recipe that is given again may differ in them.
_KEPT = ("name", "measure", "population_every")


def _is_several(given: object) -> bool:
    """A dict is one recipe if it has a recipe's keys, or a value that is no recipe."""
    if not isinstance(given, Mapping):
        return isinstance(given, list | tuple)
    if any(isinstance(value, Recipe) for value in given.values()):
        return True
    recipe_keys = {"base", "islands", "populations", *Recipe().to_dict()}
    has_settings = any(str(key).partition(".")[0] in recipe_keys for key in given)
    are_recipes = all(isinstance(value, str | os.PathLike | Mapping) for value in given.values())
    return bool(given) and are_recipes and not has_settings


def _labelled(given: Any) -> dict[str, Recipe]:
    """Each recipe is named by its label, so that plots of the folder have the labels too."""
    recipes: dict[str, Recipe] = {}
    if not _is_several(given):
        given = [given]
    if isinstance(given, Mapping):
        for label, spec in given.items():
            if not isinstance(label, str):
                raise SettingError(f"a recipe's label is text, not {brief(label)}")
            try:
                recipes[label] = Recipe.load(spec).replace(name=label)
            except SettingError as error:
                raise SettingError(f"with {label}: {error}") from None
        return recipes
    if not given:
        raise SettingError("give at least one recipe")
    for place, recipe in enumerate(map(Recipe.load, given), 1):
        label = recipe.name
        while label in recipes:
            label = f"{label} {place}"
        recipes[label] = recipe.replace(name=label)
    return recipes


def _check_length_is_free(vary: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
    if changes and (varied := next(filter(is_length, vary), None)):
        raise SettingError(f"this study varies {varied}, so its length cannot be given too")


def _stored_vary(vary: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    return {key: as_stored(values) for key, values in vary.items()}


def _without_modules(vary: Mapping[str, list[Any]]) -> str:
    """Code stays the same when it moves from a notebook to a file."""
    return re.sub(r'"[^":]+:(?=\w+")', '"', as_text(vary))


@dataclass(frozen=True)
class Request:
    """`recipes` and `vary` are the parts of the plan that were given in this call, as they were given."""

    plan: Plan
    recipes: dict[str, Recipe]
    vary: dict[str, list[Any]]
    # Whether a length was given, which also extends a run that a callback stopped.
    has_length: bool = False

    @classmethod
    def new(cls, given: object, vary: object, seeds: object, changes: Mapping[str, Any]) -> Self:
        labelled = _labelled(Recipe(base="quick") if given is None else given)
        recipes = {label: recipe.replace(changes) for label, recipe in labelled.items()}
        values = checked_vary({} if vary is None else vary)
        _check_length_is_free(values, changes)
        tables = {label: recipe.to_dict() for label, recipe in recipes.items()}
        lengths = {label: asdict(recipe.length) for label, recipe in labelled.items()}
        plan = Plan(tables, _stored_vary(values), checked_seeds(_SEEDS if seeds is None else seeds), lengths)
        return cls(plan, recipes, values)

    @classmethod
    def resumed(
        cls, old: Plan, given: object, vary: object, seeds: object, changes: Mapping[str, Any]
    ) -> Self:
        """New seeds and labels are added. What the study has already only supplies the user's code."""
        _check_length_is_free(old.vary, changes)
        values = {} if vary is None else checked_vary(vary)
        if values and _without_modules(_stored_vary(values)) != _without_modules(old.vary):
            raise SettingError(f"a resumed study keeps its values: it varies {as_text(old.vary)}")
        recipes = {} if given is None else _labelled(given)
        if recipes and not _is_several(given):
            ((label, recipe),) = recipes.items()
            if len(old.recipes) == 1:
                recipes = dict.fromkeys(old.recipes, recipe)
            elif label not in old.recipes:
                raise unknown("recipe of this study", label, old.recipes)
        tables, first = dict(old.recipes), length_of(next(iter(old.recipes.values())))
        lengths = {label: asdict(recipe.length) for label, recipe in recipes.items()}
        for label, recipe in recipes.items():
            if label in tables:
                recipe = recipes[label] = recipe.as_resuming(tables[label])
                # The seed aside, as a study has its own.
                ours, theirs = (Identity.of(each | {"seed": 0}) for each in (recipe.to_dict(), tables[label]))
                if difference := ours.difference(theirs, "the recipe", f"the study's {label}"):
                    raise SettingError(difference)
                if lengths[label] != old.replaced.get(label, lengths[label]):
                    tables[label] = tables[label] | lengths[label]
            else:
                # A newcomer gets the same budget as the others.
                tables[label] = recipe.replace(asdict(first) if first.budget.bar else {}).to_dict()
        if changes:
            for label, table in tables.items():
                tables[label] = table | asdict(length_of(table, whole_length(changes)))
        for label, recipe in recipes.items():
            kept = {key: value for key, value in tables[label].items() if key in _KEPT}
            recipes[label] = recipe.replace(kept | asdict(length_of(tables[label])))
            said, used = (flattened(each.to_dict()) for each in (recipe, recipes[label]))
            unused = [key for key in said if key in recipe.stated - {"name"} and said[key] != used.get(key)]
            if changes or label in old.replaced:
                unused = [key for key in unused if not is_length(key)]
            if unused:
                print(f"The study keeps its own {' and '.join(unused)} for {label}.", file=sys.stderr)
        added = [seed for seed in ([] if seeds is None else checked_seeds(seeds)) if seed not in old.seeds]
        replaced = old.replaced | {label: lengths[label] for label in tables.keys() - old.recipes.keys()}
        return cls(Plan(tables, old.vary, old.seeds + added, replaced), recipes, values, bool(changes))

    def recipe(self, variant: Variant) -> Recipe:
        given = {
            key: values[self.plan.vary[key].index(variant.settings[key])] for key, values in self.vary.items()
        }
        try:
            base = self.recipes.get(variant.base) or Recipe(**self.plan.recipes[variant.base])
            return base.replace(variant.settings | given)
        except SettingError as error:
            raise SettingError(f"with {variant.label}: {error}") from None
