"""A run folder, read lazily. Each access sees the folder as it is then, so a live run can be watched.

Players and populations are imported where they are read, so that opening a run does not wait for Numba.
"""

from __future__ import annotations

import os
import shutil
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from snowball.engine.search.budget import Budget
from snowball.errors import FileError, SettingError, brief, unknown, whole_number
from snowball.players.runs.display import curve_svg, describe_field, facts_html, how_far, run_facts
from snowball.players.runs.folder import MAIN, Folder
from snowball.players.runs.identity import Identity, flattened
from snowball.players.runs.log import Log, Row, as_log
from snowball.players.runs.record import read_identity, read_rows
from snowball.support.files.formats import RUN, SEARCH_GENOME, PathLike
from snowball.support.files.text import cannot, user_path
from snowball.support.limits import MAX_GENERATIONS

if TYPE_CHECKING:
    from snowball.players.player import Player
    from snowball.players.runs.population import Population


class Run:
    """Get one from `load_run` or `evolve`."""

    def __init__(self, path: PathLike) -> None:
        if not isinstance(path, str | os.PathLike):
            raise SettingError(f"a run is given by its folder, not {brief(path)}")
        self.path = user_path(path)
        self._folder = Folder(self.path)
        if not os.path.isfile(self._folder.about):
            reason = "it has no run.json" if os.path.isdir(self.path) else "there is no such folder"
            raise FileError(f"{self.path} is not a run: {reason}")
        _ = self.identity  # a damaged run is refused here

    def _stored(self) -> dict[str, Any]:
        about = RUN.read_json(self._folder.about)
        if not isinstance(about.get("recipe"), dict):
            raise FileError(f"{self._folder.about} is damaged: it has no recipe")
        return about

    @property
    def identity(self) -> Identity:
        return read_identity(self._folder, self._stored()["recipe"])

    @property
    def edit(self) -> str | None:
        """How `run.json` differs from what made the run, if it does."""
        return Identity.of(self._stored()["recipe"]).difference(self.identity, str(self._folder.about))

    @property
    def about(self) -> dict[str, Any]:
        """`run.json`: the recipe with its seed, the versions, and when the run began."""
        about, identity = self._stored(), self.identity
        if edit := self.edit:
            warnings.warn(f"{edit}, which is what counts", stacklevel=1)
        return about | {"recipe": identity.laid_over(about["recipe"]), "seed": identity.seed}

    @property
    def rows(self) -> dict[int, Row]:
        """Each generation's figures as they are stored, text included."""
        return read_rows(self._folder)

    @property
    def recipe(self) -> dict[str, Any]:
        """Every setting, as `Recipe(**run.recipe)` takes them."""
        return self.about["recipe"]

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that its recipe left open, as `table.key`, with the values that were chosen."""
        about = self.about
        settings, keys = about["recipe"] | flattened(about["recipe"]), about.get("chosen")
        keys = keys if isinstance(keys, list) else []
        return {key: settings.get(key) for key in keys if isinstance(key, str)}

    @property
    def log(self) -> Log:
        """An array for each column, with a row for each generation."""
        return as_log([row for generation, row in self.rows.items() if generation])

    @property
    def scores(self) -> Log:
        """The log's `generation` and `score` columns where they were measured, with generation 0."""
        log = as_log([row for row in self.rows.values() if row.get("score") is not None])
        names = "generation", "score", "score_low", "score_high", "score_games"
        return Log({name: log[name] for name in names})

    @property
    def generations(self) -> int:
        """How many generations have finished."""
        return max(self.rows, default=0)

    def _numbered(self, directory: Path) -> list[int]:
        """A user's own files may lie there too, and be named by a date."""
        numbers = sorted(int(file.stem) for file in directory.glob("[0-9]" * 6 + ".npz"))
        if numbers and numbers[-1] >= len(numbers):
            # A generation's files come before its row, and `log.csv` alone may have lost rows.
            planned = None if self._folder.record.exists() else self.recipe.get("generations")
            last = planned if isinstance(planned, int) else self.generations + 1
            return [number for number in numbers if number <= last]
        return numbers

    @property
    def saved_generations(self) -> list[int]:
        """The generations whose best is in the folder: all of them, unless the run was thinned."""
        return self._numbered(self._folder.bests)

    @property
    def saved_populations(self) -> list[int]:
        return self._numbered(self._folder.populations)

    def best(self, generation: int | None = None, *, depth: int | None = None) -> Player:
        """A generation's best player, or the latest one's. Generation 0 is where the run started.

        It has the budget that the run was measured at, unless it is given a `depth`.
        """
        from snowball.players.player import read_player

        saved = self.saved_generations
        if not saved:
            raise FileError(f"{self.path} has no player yet")
        if generation is None:
            generation = saved[-1]
        if whole_number(f"a generation of {self.path}", generation, 0, saved[-1]) not in saved:
            nearest = min(saved, key=lambda other: abs(other - generation))
            raise SettingError(f"{self.path} does not keep generation {generation}; the nearest is {nearest}")
        player = read_player(self._folder.best(generation), f"{self.path}@{generation}", check_code=True)
        return (player if player.stored_budget else player.measured_at(yardstick(self)[1])).with_depth(depth)

    def population(self, generation: int | None = None, name: str = MAIN) -> Population:
        """One of `saved_populations`, or the latest. `name` is for a run with several populations."""
        from snowball.players.runs.population import read_population

        saved, names = self.saved_populations, [each.name for each in self._folder.populations.glob("*/")]
        if name not in (MAIN, *names):
            raise unknown(f"saved population of {self.path}", name, [MAIN, *sorted(names)])
        if not saved or generation not in (None, *saved):
            kept = f"its latest are {', '.join(map(str, saved[-10:]))}" if saved else "it has none"
            raise SettingError(f"{self.path} keeps no such population: {kept}")
        population = read_population(self._folder.population(generation or saved[-1], name))
        return replace(population, budget=yardstick(self)[1])

    def ancestry(self, generation: int | None = None) -> Log:
        """The line of first parents that leads to a generation's best, or the latest one's, oldest first.

        `individual` is each one's row in its generation, and `parent` and `other_parent` are rows of the
        generation before, or -1.
        """
        rows, line, last = self.rows, [], self.generations
        if generation is not None:
            last = whole_number("generation", generation, 1, last)
        if "lineage" not in rows.get(last, {}):
            raise SettingError(f"{self.path} keeps no parents for generation {last}")
        individual = rows[last]["lineage"]["best"]
        for number in range(last, 0, -1):
            if individual < 0 or "lineage" not in rows.get(number, {}):
                break
            parent, other = rows[number]["lineage"]["parents"][individual]
            line.append((number, individual, parent, other))
            individual = parent
        names = "generation", "individual", "parent", "other_parent"
        return Log(zip(names, np.array(line[::-1]).T, strict=True))

    def thinned_copy(self, path: PathLike, every: int, populations: bool = False) -> Run:
        """Copy the run to a new folder, with only each `every`th best and the last. It still resumes."""
        every = whole_number("every", every, 1, MAX_GENERATIONS)
        dropped = {self._folder.best(number) for number in self.saved_generations[:-1] if number % every}
        dropped |= {self._folder.lock, self._folder.earlier_checkpoint}
        dropped |= set() if populations else {self._folder.populations}
        try:
            shutil.copytree(
                self.path, path, ignore=lambda at, names: [n for n in names if Path(at, n) in dropped]
            )
        except OSError as error:
            raise cannot("copy the run to", path, error) from None
        return Run(path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Run {self.path}: {how_far(self.generations, self.recipe)} generations>"

    def _repr_html_(self) -> str:
        return facts_html(f"Run {self.path}", run_facts(self.about, self.log), curve_svg(self.scores))


def load_run(path: PathLike) -> Run:
    """Open a run folder, finished or not."""
    return Run(path)


Points = int | Iterable[int]


def yardstick(run: Run) -> tuple[str, Budget]:
    """Whom the run was measured against, and the limit of that match."""
    measure = run.recipe.get("measure")
    if not isinstance(measure, dict) or "against" not in measure or type(measure.get("depth")) is not int:
        raise FileError(f"{run.path} is damaged: its recipe names no yardstick")
    nodes = measure.get("nodes")
    return describe_field(measure["against"]), Budget(nodes=nodes) if nodes else Budget(measure["depth"])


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
