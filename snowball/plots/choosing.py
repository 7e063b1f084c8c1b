"""What a plot needs to know of a run, and which of its generations to show."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, runtime_checkable

from snowball.errors import FileError, SettingError
from snowball.players.runs.choosing import Points as Points
from snowball.players.runs.choosing import chosen_generations as chosen_generations
from snowball.players.runs.choosing import yardstick as yardstick
from snowball.players.runs.folder import Folder
from snowball.players.runs.origin import describe_terms
from snowball.players.runs.reader import Run, load_run
from snowball.support.files.formats import PathLike
from snowball.support.files.text import user_path


@runtime_checkable
class HasRuns(Protocol):
    """A `Study`."""

    @property
    def runs(self) -> Mapping[str, Sequence[Run]]: ...


Runs = PathLike | Iterable[PathLike] | HasRuns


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
    """Runs, a study, or folders of runs. A run that is named twice counts once."""
    if isinstance(runs, HasRuns):
        runs = [run for group in runs.runs.values() for run in group]
    several = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    found = {run.path.resolve(): run for given in several for run in _runs_in(given)}
    if not found:
        raise SettingError("give at least one run")
    return list(found.values())


def score_label(run: Run) -> str:
    return f"score against {yardstick(run)[0]}, {terms_of(run)}"


def terms_of(run: Run) -> str:
    return describe_terms(run.recipe.get("measure", {}))
