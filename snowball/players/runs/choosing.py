"""What to measure in a run: which generations, against whom, and which settings."""

from collections.abc import Iterable

import numpy as np

from snowball.engine.search.budget import Budget
from snowball.errors import FileError, SettingError, whole_number
from snowball.players.runs.reader import Run
from snowball.support.files.formats import SEARCH_GENOME
from snowball.support.limits import MAX_GENERATIONS

Points = int | Iterable[int]


def yardstick(run: Run) -> tuple[str, Budget]:
    """Whom the run was measured against, and the limit of that match."""
    measure = run.recipe.get("measure")
    if not isinstance(measure, dict) or "against" not in measure or type(measure.get("depth")) is not int:
        raise FileError(f"{run.path} is damaged: its recipe names no yardstick")
    nodes = measure.get("nodes")
    return str(measure["against"]), Budget(nodes=nodes) if nodes else Budget(measure["depth"])


def chosen_generations(run: Run, points: Points) -> list[int]:
    """The generations given, or that many saved ones, evenly spread from the first to the last."""
    saved = run.saved_generations
    if not saved:
        raise FileError(f"{run.path} has no player yet")
    if isinstance(points, Iterable) and not isinstance(points, str):
        given = sorted({whole_number("a generation", point, 0, MAX_GENERATIONS) for point in points})
        if not given:
            raise SettingError("points must name at least one generation")
        return given
    count = min(whole_number("points", points, 2, MAX_GENERATIONS), len(saved))
    return [saved[index] for index in np.linspace(0, len(saved) - 1, count).round().astype(int)]


def search_changes(run: Run) -> dict[str, list[float]]:
    """Each search setting at the start and now, if those are what the run evolves."""
    evaluator = run.recipe.get("evaluator")
    if not isinstance(evaluator, dict) or evaluator.get("kind") != SEARCH_GENOME:
        return {}
    if 0 not in run.saved_generations:
        return {}  # a later player would pass for the start
    first, last = run.best(0).search, run.best().search
    return {name: [first[name], last[name]] for name in last}
