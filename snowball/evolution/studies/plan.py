"""What a study runs, as `study.json` holds it: a recipe, the values to try, and the seeds."""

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

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.game.interface import Game
from snowball.errors import FileError, SettingError, brief, whole_number
from snowball.support.files.formats import STUDY
from snowball.support.limits import MAX_GENERATIONS, MAX_SEED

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
    raise SettingError(f"a recipe cannot hold {brief(value)}")


def _listed(name: str, values: object) -> list[Any]:
    """The values as the file will hold them, so that a resumed study sees the same."""
    # A set has no lasting order, and the order names the folders.
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise SettingError(f"{name} must be a list, not {brief(values)}")
    items = json.loads(json.dumps(list(itertools.islice(values, MAX_RUNS + 1)), default=_stand_in))
    if not items:
        raise SettingError(f"{name} is empty")
    for index, item in enumerate(items):
        if item in items[:index]:
            raise SettingError(f"{name} has {brief(item)} twice")
    return items


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


@dataclass(frozen=True)
class Variant:
    """One combination of the varied settings."""

    number: int
    label: str
    settings: dict[str, Any]

    def folder(self, study: Path, seed: int) -> Path:
        slug = re.sub(r"[^A-Za-z0-9_.]+", "-", self.label)[:60].strip(".-")
        return study / f"{self.number:02d}-{slug}" / f"seed-{seed}"


@dataclass(frozen=True)
class Plan:
    recipe: dict[str, Any]
    vary: dict[str, list[Any]]
    seeds: list[int]

    @classmethod
    def checked(cls, recipe: dict[str, Any], vary: object, seeds: object) -> Self:
        if not isinstance(vary, Mapping) or not all(isinstance(key, str) for key in vary):
            raise SettingError(f"vary maps each setting's name to its values, and cannot be {brief(vary)}")
        if "seed" in vary:
            raise SettingError("the seed is not a setting to vary: give seeds")
        values = {key: _listed(f"vary[{key!r}]", items) for key, items in vary.items()}
        numbers = [whole_number("a seed", seed, 0, MAX_SEED) for seed in _listed("seeds", seeds)]
        if len(numbers) * math.prod(map(len, values.values())) > MAX_RUNS:
            raise SettingError(f"these values and seeds make more runs than the limit of {MAX_RUNS:,}")
        return cls(recipe, values, numbers)

    @classmethod
    def read(cls, study: Path) -> Self:
        file = study / PLAN_FILE
        if not os.path.isfile(file):
            reason = f"it has no {PLAN_FILE}" if os.path.isdir(study) else "there is no such folder"
            raise FileError(f"{study} is not a study: {reason}")
        table = STUDY.read_json(file)
        if not isinstance(table.get("recipe"), dict) or not {"name", "generations"} <= table["recipe"].keys():
            raise FileError(f"{file} is damaged: it has no recipe")
        try:
            whole_number("generations", table["recipe"]["generations"], 1, MAX_GENERATIONS)
            return cls.checked(table["recipe"], table.get("vary"), table.get("seeds"))
        except SettingError as error:
            raise FileError(f"{file} is damaged: {error}") from None

    def write(self, study: Path) -> None:
        STUDY.write_json(study / PLAN_FILE, asdict(self))

    @property
    def variants(self) -> list[Variant]:
        variants = []
        for number, values in enumerate(itertools.product(*self.vary.values()), 1):
            settings = dict(zip(self.vary, values, strict=True))
            label = ", ".join(f"{key}={as_text(value)}" for key, value in settings.items())
            variants.append(Variant(number, label or str(self.recipe["name"]), settings))
        return variants
