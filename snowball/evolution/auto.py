"""Which of a recipe's settings are open: left out or `auto`, and so chosen as its run begins."""

import itertools
from collections.abc import Mapping
from typing import Any

from snowball.evolution.length import is_auto
from snowball.players.runs.identity import flattened


def _keys(section: str, names: str) -> set[str]:
    return {f"{section}.{name}" for name in names.split()}


_IN_ANY_RECIPE = (
    {"evaluator"}
    | _keys("search", "depth nodes opening_plies quiet_plies")
    | _keys("measure", "depth every games final_games")
)
_FOR_PAIRS = _keys("strategy", "kind pairs sigma rate anneal") | {"fitness.margin"}
_BY_STRATEGY = {
    "mirrored": _FOR_PAIRS,
    "whitened": _FOR_PAIRS,
    "snes": _keys("strategy", "sigma anneal"),
    "self-adaptive": {"strategy.sigma"},
    "genetic": {"strategy.sigma"},
    "cma": {"strategy.sigma"},
    "lifetime": _keys("strategy", "population survivors rate rate_mutation anneal trace passes batch")
    | _keys("fitness", "rounds both_colours")
    | {"search.random_moves"},
}
_MAY_BE_AUTO = {"evaluator.kind", *_IN_ANY_RECIPE, *itertools.chain(*_BY_STRATEGY.values())}
# Each of these groups is one decision, so giving any of it leaves the rest at their plain defaults.
_TOGETHER = (
    _keys("search", "depth nodes"),
    _keys("measure", "depth nodes"),
    _keys("strategy", "population survivors rate_mutation"),
    _keys("fitness", "margin function"),
)


def without_auto(tables: Mapping[str, Any]) -> dict[str, Any]:
    """`auto` means the same as leaving a setting out."""

    def stated(section: str, table: Mapping[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in table.items() if not (is_auto(v) and f"{section}.{k}" in _MAY_BE_AUTO)}

    return {key: stated(key, value) if isinstance(value, Mapping) else value for key, value in tables.items()}


def left_open(given: Mapping[str, Any], strategy: str) -> set[str]:
    stated = {key for key, value in flattened(given).items() if value is not None}
    stated |= {"evaluator"} if given.get("evaluator") else set()
    stated = stated.union(*(group for group in _TOGETHER if stated & group))
    # A recipe with no length has 100 generations, unless it asks for `auto`.
    length = {"generations"} if is_auto(given.get("generations")) else set()
    return (_IN_ANY_RECIPE | _BY_STRATEGY.get(strategy, set())) - stated | length
