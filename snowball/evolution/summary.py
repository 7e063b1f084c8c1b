"""What a finished run has to say for itself."""

import textwrap
from typing import Any

import numpy as np

from snowball.contests.yardstick import Remeasuring
from snowball.engine.cluster.executor import Executor
from snowball.engine.evaluators.catalogue import find_game
from snowball.errors import FileError
from snowball.players.runs.display import describe_field, special_terms
from snowball.players.runs.folder import Folder, named_opponents, named_yardsticks
from snowball.players.runs.run import Run, search_changes
from snowball.players.specs import own_budget

_WHO = {
    "material": "which only counts the pieces",
    "random": "which moves at random",
    "mcts": "which tries its moves in random games",
}
_GAMES_WITH_ITS_PAST = 200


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
    changes = run.about.get("code_changed_after", [])
    return caveats + [f"its code was changed after generation {generation}." for generation in changes]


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


def _standing(score: float, low: float, high: float) -> str:
    if low <= 0.5 <= high:
        return "cannot be told from"
    lead = abs(score - 0.5)
    degree = "far " if lead >= 0.3 else "" if lead >= 0.1 else "a little "
    return f"is {degree}{'stronger' if score > 0.5 else 'weaker'} than"


def in_words(run: Run, executor: Executor) -> str:
    """How strong its player is, and whether it was still improving.

    A yardstick shows no gain once it is always beaten, so for that the player meets its earlier self.
    """
    summary = summarise(run)
    against = describe_field(summary["against"])
    who = ", ".join(filter(None, [against, _WHO.get(against.partition(":")[0])]))
    then = max((each for each in run.saved_generations if each <= 2 * run.generations / 3), default=0)
    games = min(summary["games"], _GAMES_WITH_ITS_PAST)
    score, low, high, _ = Remeasuring(executor=executor).meet(run, run, games, seed=0, generation=then)
    trend = (
        "was still improving" if low > 0.5 else "was getting worse" if high < 0.5 else "shows no clear gain"
    )
    return textwrap.fill(
        f"The player {_standing(summary['score'], *summary['interval'])} {who}. It {trend} at the end: "
        f"against its own generation {then:,}, it scores {score:.0%} ({low:.0%} to {high:.0%}).",
        100,
    )
