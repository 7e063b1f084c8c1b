"""What made a run: the settings and saved players that decide its figures.

Its record and each checkpoint hold this, so that an edited recipe or another run's file is noticed.
"""

from collections.abc import Mapping
from typing import Any

from snowball.errors import brief

# The other settings change only how long a run is, and what it notes on the way.
_DECIDING = ("game", "seed", "evaluator", "strategy", "fitness", "search")
_YARDSTICK = ("against", "depth")
_USUAL_TERMS = {"opening_plies": None, "random_moves": 0, "nodes": None}
# Each setting that older runs do not name, with the value that does what they did.
_IMPLIED = {"search.nodes": 0, "fitness.margin": 0, "search.random_moves": 0}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def special_terms(measure: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in which the match against the yardstick is not the usual one."""
    return {key: measure[key] for key, usual in _USUAL_TERMS.items() if measure.get(key, usual) != usual}


def describe_limit(depth: object, nodes: int | None = None) -> str:
    return f"{nodes:,} nodes" if isinstance(nodes, int) else f"depth {depth}"


def describe_terms(measure: Mapping[str, Any]) -> str:
    """The limit of the match against the yardstick, and whatever else is unusual in it."""
    terms = ", ".join(f"{key} {value}" for key, value in special_terms(measure).items() if key != "nodes")
    return describe_limit(measure.get("depth"), measure.get("nodes")) + (f" ({terms})" if terms else "")


def deciding_settings(recipe: Mapping[str, Any]) -> dict[str, Any]:
    measure = _table(recipe.get("measure"))
    return {key: recipe.get(key) for key in _DECIDING} | {
        "measure": {key: measure.get(key) for key in _YARDSTICK} | special_terms(measure)
    }


def restored(recipe: Mapping[str, Any], origin: Mapping[str, Any]) -> dict[str, Any]:
    """The recipe with the settings that really made the run."""
    true = deciding_settings(origin)
    measure = _table(recipe.get("measure"))
    edited = special_terms(measure)
    rest = {key: value for key, value in measure.items() if key not in edited}
    return {**recipe, **true, "measure": rest | true["measure"]}


def flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    """With `table.key` for a nested key."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            {f"{key}.{name}": each for name, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
    return flat


def _in_full(origin: Mapping[str, Any]) -> dict[str, Any]:
    flat = flattened(origin)
    return flat | {key: value for key, value in _IMPLIED.items() if key not in flat}


def _without_module(key: str, value: object) -> object:
    """A user's code stays the same when it moves from a notebook to a file, or to another variable."""
    if isinstance(value, str) and key.startswith(("strategy.", "fitness.function")):
        return value.partition(" = ")[2] or value.rpartition(":")[2]
    return value


def mismatch(here: str, ours: Mapping[str, Any], there: str, theirs: Mapping[str, Any]) -> str | None:
    """The first difference between two origins, in words."""
    ours, theirs = _in_full(ours), _in_full(theirs)
    for key in {**ours, **theirs}:
        if _without_module(key, ours.get(key)) != _without_module(key, theirs.get(key)):
            if key.startswith("inputs."):
                return f"inputs/{key.removeprefix('inputs.')} is not the file that {there} was made with"
            said, true = (
                "nothing" if table.get(key) is None else brief(table[key]) for table in (ours, theirs)
            )
            return f"{here} gives {said} for {key}, but {there} was made with {true}"
    return None
