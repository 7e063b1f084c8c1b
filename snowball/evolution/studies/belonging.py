"""Whether each run in a study's folder is the one that the plan puts there. This needs no user's code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from snowball.errors import FileError
from snowball.evolution.merging import merged
from snowball.evolution.strategies.choice import STRATEGIES
from snowball.evolution.studies.plan import PLAN_FILE, Plan, Variant
from snowball.players.runs.folder import Folder
from snowball.players.runs.origin import deciding_settings, flattened, mismatch
from snowball.players.runs.run import load_run


def _unloaded(settings: Mapping[str, Any], kinds: tuple[str, ...] = ("strategy", "strategy.kind")) -> Any:
    """With a user's strategy by its bare name, which `merged` does not look up."""
    bare = dict(settings)
    for key in bare.keys() & kinds:
        if isinstance(value := bare[key], str):
            bare[key] = value.rpartition(":")[2]
        elif isinstance(value, Mapping):
            bare[key] = _unloaded(value, ("kind",))
    return bare


def _is_code(key: str, value: object) -> bool:
    if key == "strategy.kind":
        return str(value) not in STRATEGIES
    return key.startswith(("strategy.", "fitness.function")) and ":" in str(value)


def _stated(plan: Plan, variant: Variant) -> dict[str, Any]:
    """A varied kind states none of its defaults, and varied code says what it is only once it is loaded."""
    base = merged({}, _unloaded(plan.recipes[variant.base]))
    usual, varied = flattened(base), merged(base, _unloaded(variant.settings))
    return {
        key: value
        for key, value in flattened(deciding_settings(varied)).items()
        if value is not None and (value == usual.get(key) or not _is_code(key, value))
    }


def check_runs(plan: Plan, study: Path) -> None:
    for variant in plan.variants:
        for seed in plan.seeds:
            if (folder := Folder(variant.folder(study, seed))).about.exists():
                stated = _stated(plan, variant) | {"seed": seed}
                made = flattened(deciding_settings(load_run(folder.path).recipe))
                made = {key: value for key, value in made.items() if key in stated}
                if difference := mismatch(PLAN_FILE, stated, "the run", made):
                    raise FileError(f"{folder.path} is not the run of {variant.label}: {difference}")
