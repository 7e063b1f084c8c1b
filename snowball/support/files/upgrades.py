"""How each older version of a format becomes the next. The steps are applied in memory, as a file opens.

A step changes a file's table and arrays in place. It must bear damage, which the reader then refuses.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Table = dict[str, Any]
Arrays = dict[str, np.ndarray]


def _tables(holder: object, *keys: str) -> list[Table]:
    """Those of the values, or of the values under `keys`, that are tables."""
    if not isinstance(holder, dict):
        return []
    return [holder[key] for key in keys or holder if isinstance(holder.get(key), dict)]


def _keep_repeated_patterns(holder: Table, arrays: Arrays | None = None) -> None:
    """An n-tuple network had a table for each term that gives a pattern."""
    for evaluator in _tables(holder, "evaluator"):
        if evaluator.get("kind") == "n-tuple" and "+" in str(evaluator.get("patterns")):
            evaluator.setdefault("repeats", True)


def _name_later_settings(recipe: Table) -> None:
    """Each with the value that does what the run did without it."""
    _keep_repeated_patterns(recipe)
    for section, key, value in (
        ("search", "nodes", 0),
        ("search", "quiet_plies", 0),
        ("search", "random_moves", 0.0),
        ("fitness", "margin", 0.0),
        ("measure", "random_moves", 0.0),
    ):
        for table in _tables(recipe, section):
            table.setdefault(key, value)
    for fitness in _tables(recipe, "fitness"):
        if fitness.get("kind") == "hall-of-fame":
            fitness.setdefault("peers", 0)


def _origin_to_identity(table: Table, arrays: Arrays) -> None:
    for origin in _tables(table, "origin"):
        _name_later_settings(origin)
        seed, inputs = origin.pop("seed", None), origin.pop("inputs", {})
        table["identity"] = {"seed": seed, "recipe": table.pop("origin"), "inputs": inputs}


def _checkpoint_1(table: Table, arrays: Arrays) -> None:
    """It has the strategy's arrays and the hall of fame side by side, and no parents or identity."""
    table["identity"] = None
    best = arrays.get("best", np.zeros(0))
    hall = arrays.pop("hall", np.zeros((0, best.size), np.float32))
    strategy = {f"strategy/{name}": arrays.pop(name) for name in list(arrays)}
    count = np.shape(strategy.get("strategy/weights", 0))[:1]
    parents = {"strategy/rows": np.full(count, -1), "strategy/lineage": np.full((*count, 2), -1)}
    arrays |= strategy | parents | {"best": best, "fitness/past": hall}


def _checkpoint_2(table: Table, arrays: Arrays) -> None:
    """A strategy with no stored state has its history under its own prefix."""
    _origin_to_identity(table, arrays)
    history = ("told", "sizes", "digests")
    if {key for key in arrays if key.startswith("strategy/")} == {f"strategy/{name}" for name in history}:
        arrays |= {f"strategy/history/{name}": arrays.pop(f"strategy/{name}") for name in history}


def _run_3(table: Table, arrays: Arrays) -> None:
    for recipe in _tables(table, "recipe"):
        _name_later_settings(recipe)


def _study_1(table: Table, arrays: Arrays) -> None:
    """It has one recipe, with no label."""
    table["recipes"] = {str(recipe.get("name")): recipe for recipe in _tables(table, "recipe")}


def _study_2(table: Table, arrays: Arrays) -> None:
    for recipe in _tables(table.get("recipes")):
        _name_later_settings(recipe)


# By a format's name and the version that the step starts from. A version with no step is a valid next one.
UPGRADES: dict[tuple[str, int], Callable[[Table, Arrays], None]] = {
    ("checkpoint", 1): _checkpoint_1,
    ("checkpoint", 2): _checkpoint_2,
    ("player", 3): _keep_repeated_patterns,
    ("population", 3): _keep_repeated_patterns,
    ("record", 1): _origin_to_identity,
    ("run", 3): _run_3,
    ("study", 1): _study_1,
    ("study", 2): _study_2,
}
