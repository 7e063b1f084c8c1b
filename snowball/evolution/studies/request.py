"""From the arguments of `study` to its plan, and to the recipes, which may hold code that a plan cannot."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from snowball.errors import SettingError, brief, unknown
from snowball.evolution.recipe import Recipe, RecipeSpec
from snowball.evolution.studies.length import Length, is_length
from snowball.evolution.studies.plan import Plan, Variant, as_stored, as_text, checked_seeds, checked_vary
from snowball.players.runs.origin import deciding_settings, mismatch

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
    has_settings = {str(key).partition(".")[0] for key in given} & {"base", *Recipe().to_dict()}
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


def check_same(recipe: Recipe, stored: Mapping[str, Any], where: str) -> None:
    """The seed aside, as a study has its own."""
    ours, theirs = (deciding_settings({**each, "seed": 0}) for each in (recipe.to_dict(), stored))
    if difference := mismatch("the recipe", ours, where, theirs):
        raise SettingError(difference)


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

    @classmethod
    def new(cls, given: object, vary: object, seeds: object, changes: Mapping[str, Any]) -> Self:
        labelled = _labelled("quick" if given is None else given)
        recipes = {label: recipe.replace(changes) for label, recipe in labelled.items()}
        values = checked_vary({} if vary is None else vary)
        _check_length_is_free(values, changes)
        tables = {label: recipe.to_dict() for label, recipe in recipes.items()}
        plan = Plan(tables, _stored_vary(values), checked_seeds(_SEEDS if seeds is None else seeds))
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
        tables, first = dict(old.recipes), Length.of(next(iter(old.recipes.values())))
        for label, recipe in recipes.items():
            if label in tables:
                check_same(recipe, tables[label], f"the study's {label}")
            else:
                # A newcomer gets the same budget as the others.
                tables[label] = recipe.replace(first.table() if first.budget.bar else {}).to_dict()
        if changes:
            tables = {label: table | Length.of(table, changes).table() for label, table in tables.items()}
        for label, recipe in recipes.items():
            kept = {key: value for key, value in tables[label].items() if key in _KEPT}
            recipes[label] = recipe.replace(kept | Length.of(tables[label]).table())
        added = [seed for seed in ([] if seeds is None else checked_seeds(seeds)) if seed not in old.seeds]
        return cls(Plan(tables, old.vary, old.seeds + added), recipes, values)

    def recipe(self, variant: Variant) -> Recipe:
        given = {
            key: values[self.plan.vary[key].index(variant.settings[key])] for key, values in self.vary.items()
        }
        try:
            base = self.recipes.get(variant.base) or Recipe(**self.plan.recipes[variant.base])
            return base.replace(variant.settings | given)
        except SettingError as error:
            raise SettingError(f"with {variant.label}: {error}") from None
