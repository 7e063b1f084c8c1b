"""Laying changes over a recipe's tables."""

from collections.abc import Mapping
from typing import Any

from snowball.evolution.strategies.choice import strategy_table
from snowball.support.limits import MAX_GENERATIONS


def changes_to_length(generations: object, games: object, cpu_seconds: object) -> dict[str, Any]:
    given = {"generations": generations, "budget.games": games, "budget.cpu_seconds": cpu_seconds}
    return {key: value for key, value in given.items() if value is not None}


def _as_table(section: str, value: object) -> Any:
    """A section may be given by its kind alone, and a fitness by its function."""
    if section == "strategy":
        return strategy_table(value)
    if section == "fitness" and (callable(value) or (isinstance(value, str) and ":" in value)):
        return {"function": value}
    return {"kind": value} if section in ("evaluator", "fitness") and isinstance(value, str) else value


_PAIRED = ("mirrored", "whitened")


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


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key, unless the change names another kind."""
    nested, result = _nested(changes), dict(base)
    for key, new in nested.items():
        old = base.get(key)
        if (
            isinstance(old, Mapping)
            and isinstance(new, Mapping)
            and _kind(nested, key) in (None, _kind(base, key))
        ):
            new = {**old, **new}
        result[key] = new
    # Only mirrored individuals come in pairs, so another strategy goes back to its own usual fitness.
    inherits_pairs = _kind(base, "fitness") == "pairs" and _kind(nested, "fitness") is None
    old, new = _kind(base, "strategy"), _kind(result, "strategy")
    if inherits_pairs and old != new and not (old in _PAIRED and new in _PAIRED):
        result["fitness"] = {"function": base["fitness"].get("function"), **(nested.get("fitness") or {})}
    # A budget takes the place of the number of generations, unless both are given.
    budget = nested.get("budget")
    if isinstance(budget, Mapping) and any(budget.values()) and "generations" not in nested:
        result["generations"] = MAX_GENERATIONS
    return result
