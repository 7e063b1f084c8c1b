"""What a plot needs to know of a run, and which of its generations to show."""

import os
from collections.abc import Iterable

import numpy as np

from snowball.errors import FileError, SettingError, whole_number
from snowball.players.runs.folder import Folder
from snowball.players.runs.reader import Run, load_run
from snowball.support.files.formats import PathLike
from snowball.support.files.text import user_path
from snowball.support.limits import MAX_GENERATIONS

Runs = PathLike | Iterable[PathLike]
Points = int | Iterable[int]


def name_of(run: Run) -> str:
    return os.path.basename(os.path.abspath(run.path))


def _runs_in(given: PathLike) -> list[Run]:
    try:
        return [load_run(given)]
    except FileError:
        path = user_path(given)
        about = Folder(path).about
        inside = sorted(file.parent for below in ("*", "*/*") for file in path.glob(f"{below}/{about.name}"))
        if os.path.exists(about) or not inside:
            raise
        return list(map(load_run, inside))


def listed(runs: Runs) -> list[Run]:
    """Runs, or folders of them such as a study's. A run that is named twice counts once."""
    several = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    found = {run.path.resolve(): run for given in several for run in _runs_in(given)}
    if not found:
        raise SettingError("give at least one run")
    return list(found.values())


def yardstick(run: Run) -> tuple[str, int]:
    """Whom the run was measured against, and at what depth."""
    measure = run.recipe.get("measure")
    if not isinstance(measure, dict) or "against" not in measure or type(measure.get("depth")) is not int:
        raise FileError(f"{run.path} is damaged: its recipe names no yardstick")
    return str(measure["against"]), measure["depth"]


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
