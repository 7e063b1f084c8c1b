"""What decides a run's figures. Its record and checkpoints hold this; resumes and studies compare it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from snowball.errors import FileError, brief
from snowball.support.importing import TAKES_CODE

AUTO = "auto"  # stands for a setting that is chosen as a run begins
# The other settings change only how long a run is, and what it notes on the way.
_DECIDING = ("game", "evaluator", "strategy", "fitness", "search", "measure")
_DECIDING_IF_GIVEN = ("islands", "populations")
_SIZES_OF_MATCHES = ("every", "games", "final_games")


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def flattened(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """With `table.key` for a key in a table, and `populations.name.table.key` in another population's."""
    flat: dict[str, Any] = {}
    for key, value in recipe.items():
        if not isinstance(value, dict):
            flat[key] = value
            continue
        if key == "populations":
            value = flattened({name: flattened(_table(each)) or each for name, each in value.items()})
        flat |= {f"{key}.{name}": each for name, each in value.items()}
    return flat


def _without_module(key: str, value: object) -> object:
    """A user's code stays the same when it moves from a notebook to a file, or to another variable."""
    if isinstance(value, str) and TAKES_CODE.fullmatch(key):
        return value.partition(" = ")[2] or value.rpartition(":")[2]
    return value


@dataclass(frozen=True)
class Identity:
    seed: int | None
    # The tables that decide the run's figures.
    recipe: dict[str, Any]
    # A digest of each file in `inputs/`, or None where they are not known.
    inputs: dict[str, str] | None = None
    # A digest of each part that is the user's code, by its setting. None too where they are not known.
    code: dict[str, str] | None = None

    @classmethod
    def of(
        cls,
        recipe: Mapping[str, Any],
        inputs: dict[str, str] | None = None,
        code: dict[str, str] | None = None,
    ) -> Self:
        """From a recipe as a run stores it."""
        deciding = {key: recipe.get(key) for key in _DECIDING}
        deciding |= {key: recipe[key] for key in _DECIDING_IF_GIVEN if key in recipe}
        measure = _table(recipe.get("measure"))
        deciding["measure"] = {key: measure[key] for key in measure if key not in _SIZES_OF_MATCHES}
        return cls(recipe.get("seed"), deciding, inputs, code)

    @classmethod
    def read(cls, path: Path, table: object) -> Self:
        try:
            return msgspec.convert(table, cls)
        except msgspec.ValidationError:
            raise FileError(f"{path} is damaged: it does not say what made the run") from None

    def with_setting(self, section: str, key: str, value: object) -> Self:
        return replace(self, recipe=self.recipe | {section: _table(self.recipe.get(section)) | {key: value}})

    def laid_over(self, recipe: Mapping[str, Any]) -> dict[str, Any]:
        """The recipe, with the settings that really made the run."""
        measure = _table(recipe.get("measure"))
        sizes = {key: measure[key] for key in measure if key in _SIZES_OF_MATCHES}
        true_measure = _table(self.recipe.get("measure")) | sizes
        return {**recipe, **self.recipe, "seed": self.seed, "measure": true_measure}

    def difference(self, other: "Identity", source: str, made: str = "the run") -> str | None:
        """The first way in which this, which `source` gives, is not what `made` was made with."""
        ours, theirs = (flattened({"seed": each.seed, **each.recipe}) for each in (self, other))
        # An evaluator says `repeats` only where that changes its size, which the checkpoint then shows.
        free = {"evaluator.repeats", *(key for key in ours if ours[key] == AUTO)}
        for section in ("evaluator", "strategy"):
            if f"{section}.kind" in free:
                free |= {key for key in theirs.keys() - ours.keys() if key.startswith(f"{section}.")}
        for key in (each for each in ours | theirs if each not in free):
            if _without_module(key, ours.get(key)) != _without_module(key, theirs.get(key)):
                said, true = ("nothing" if t.get(key) is None else brief(t[key]) for t in (ours, theirs))
                return f"{source} gives {said} for {key}, but {made} was made with {true}"
        for name in _differing(self.inputs, other.inputs):
            return f"inputs/{name} is not the file that {made} was made with"
        for setting in _differing(self.code, other.code):
            return (
                f"your code for {setting}, a helper or value that it uses, or Python itself has changed "
                f"since {made} was made: undo that, or give --accept-changes (in Python, accept_changes=True)"
            )
        return None


def _differing(ours: dict[str, str] | None, theirs: dict[str, str] | None) -> list[str]:
    if ours is None or theirs is None:
        return []
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
