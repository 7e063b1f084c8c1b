"""What a study runs, as `study.json` holds it: recipes by label, the values to try, and the seeds."""

import itertools
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from deap.base import Toolbox

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.interface import Game
from snowball.errors import FileError, SettingError, brief, whole_number
from snowball.evolution.own_code import OwnCode
from snowball.evolution.strategies.own import OwnStrategy
from snowball.evolution.studies.length import Length
from snowball.support.files.formats import STUDY
from snowball.support.limits import MAX_SEED

PLAN_FILE = "study.json"
MAX_RUNS = 1_000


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
        if table["version"] == 1 and isinstance(recipe := table.get("recipe"), dict):
            recipes = {str(recipe.get("name")): recipe}
        if not (recipes and isinstance(recipes, dict)) or not all(
            isinstance(recipe, dict) for recipe in recipes.values()
        ):
            raise FileError(f"{file} is damaged: it has no recipe")
        for (label, recipe), key in itertools.product(recipes.items(), ("name", "generations")):
            if key not in recipe:
                which = "its recipe" if len(recipes) == 1 else f"its recipe {brief(label)}"
                raise FileError(f"{file} is damaged: {which} has no {key}")
        try:
            plan = cls(recipes, checked_vary(table.get("vary")), checked_seeds(table.get("seeds")))
            for variant in plan.variants:
                plan.length(variant)
        except SettingError as error:
            raise FileError(f"{file} is damaged: {error}") from None
        return plan

    def write(self, study: Path) -> None:
        STUDY.write_json(study / PLAN_FILE, asdict(self))

    def length(self, variant: Variant) -> Length:
        return Length.of(self.recipes[variant.base], variant.settings)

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
