"""What a finished run has to say for itself."""

from typing import Any

import numpy as np

from snowball.engine.evaluators.catalogue import find_game
from snowball.errors import FileError
from snowball.players.runs.display import special_terms
from snowball.players.runs.folder import Folder, named_opponents, named_yardsticks
from snowball.players.runs.run import Run, search_changes
from snowball.players.specs import own_budget


def caveats(run: Run, measure: dict[str, Any]) -> list[str]:
    """What a reader should know of its score by this `[measure]`."""
    recipe, caveats = run.recipe | {"measure": measure}, []
    trained_against = [own_budget(spec)[0] for spec in named_opponents(recipe).values()]
    for against in (own_budget(spec)[0] for spec in named_yardsticks(recipe).values()):
        if against in trained_against:
            caveats.append(f"the run trained against {against}, so this score flatters it.")
    lengths = np.ravel(recipe["search"]["opening_plies"])
    usual = 0 if measure.get("book") else find_game(recipe["game"]).opening_plies
    measured = measure.get("opening_plies", usual)
    if recipe["search"].get("book") == measure.get("book") and lengths[0] <= measured <= lengths[-1]:
        trained = "trained" if lengths[0] == lengths[-1] else "trained in part"
        caveats.append(
            f"the run {trained} from the openings that it is measured on, so this score flatters it."
        )
    return caveats + [
        f"its code was changed after generation {n}." for n in run.about.get("code_changed_after", [])
    ]


def summarise(run: Run) -> dict[str, Any]:
    log, recipe = run.log, run.recipe
    if not len(log["score"]) or np.isnan(log["score"][-1] + log["score_games"][-1]):
        raise FileError(f"{run.path} has no final score: resume it")
    last = run.rows[run.generations]
    # Rows that come from `log.csv` have no CPU time.
    cpu_seconds = float(np.sum(log.get("cpu_seconds", np.nan)))
    return {
        "run": str(run.path),
        "seed": recipe.get("seed"),
        "generations": int(log["generation"][-1]),
        "training_games": int(log["games"].sum()),
        "seconds": round(float(np.nansum(log["seconds"])), 3),
        "cpu_seconds": None if np.isnan(cpu_seconds) else round(cpu_seconds, 3),
        "against": recipe["measure"]["against"],
        "depth": recipe["measure"]["depth"],
        **special_terms(recipe["measure"]),
        "games": int(log["score_games"][-1]),
        "score": float(log["score"][-1]),
        "interval": [float(log["score_low"][-1]), float(log["score_high"][-1])],
        "caveats": caveats(run, recipe["measure"]),
        "learning_curve": str(Folder(run.path).curve),
        **({"stopped": last["stopped"]} if "stopped" in last else {}),
        **({"formula": last["formula"]} if "formula" in last else {}),
        **({"search": changes} if (changes := search_changes(run)) else {}),
    }
