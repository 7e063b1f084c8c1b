"""Writing a run folder so that a kill at any moment leaves one that resumes.

`run.json` comes last when a run is made, and makes the folder a run. Whatever was written after the
checkpoint is written again, the same, on resuming.
"""

import datetime
import hashlib
import importlib.metadata
import platform
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from snowball.errors import FileError
from snowball.players.player import Player, read_player
from snowball.players.runs import record
from snowball.players.runs.folder import Folder, refuse_if_used
from snowball.players.runs.identity import Identity
from snowball.players.runs.log import CsvView, Row
from snowball.players.runs.population import Population
from snowball.support.files.atomic import clear_partials, make_folder
from snowball.support.files.formats import CHECKPOINT, RUN, read_archive
from snowball.version import __version__


def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "deap")}
    return {"snowball": __version__, "python": platform.python_version(), **libraries}


def _in_its_folder(path: Path) -> Path:
    make_folder(path.parent)
    return path


def _digest(path: Path) -> str:
    about, arrays = read_archive(path)
    described = "".join(repr(about[key]) for key in ("evaluator", "search", "algorithm") if key in about)
    contents = described.encode() + b"".join(array.tobytes() for array in arrays.values())
    return hashlib.sha256(contents).hexdigest()[:16]


def begin_run(
    folder: Folder, recipe: Mapping[str, Any], inputs: Mapping[str, Any], notes: Mapping[str, Any]
) -> None:
    """Each of `inputs` can `save` itself."""
    refuse_if_used(folder)
    for name, saved in inputs.items():
        saved.save(_in_its_folder(folder.inputs / name))
    began = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    about = {"seed": recipe["seed"], "recipe": recipe, **notes}
    RUN.write_json(folder.about, about | {"versions": versions(), "began": began})


class Checkpoint(NamedTuple):
    """All that a run needs to go on from a generation."""

    generation: int
    state: Mapping[str, Any]


def _read_checkpoint(path: Path, identity: Identity) -> Checkpoint | str:
    """The checkpoint, or how it is damaged."""
    try:
        about, state = read_archive(path)
    except FileError as error:
        return str(error)
    # A newer format is no damage to fall back from: its work would be thrown away.
    about = CHECKPOINT.upgraded(path, about, state)
    if type(generation := about.get("generation")) is not int or generation < 0:
        return f"{path} is damaged: it names no generation"
    made_by = identity if about.get("identity", {}) is None else Identity.read(path, about.get("identity"))
    if difference := identity.difference(made_by, "this run", path.name):
        raise FileError(f"{path} is another run's: {difference}")
    return Checkpoint(generation, state)


class RunWriter:
    """Opening it changes nothing, and refuses a run whose files do not belong together.

    `inputs` names the files in `inputs/` that the run uses. `code` has the digests of the user's code, which
    take the place of those that are stored.
    """

    def __init__(
        self, folder: Folder, recipe: Mapping[str, Any], inputs: Iterable[str], code: dict[str, str]
    ) -> None:
        self.folder, self._recipe = folder, recipe
        self._identity = Identity.of(recipe, {name: _digest(folder.inputs / name) for name in inputs})
        made_by = record.read_identity(folder, recipe)
        if difference := self._identity.difference(made_by, "the recipe"):
            raise FileError(f"{folder.path}: {difference}")
        self._has_changed = made_by.code not in (None, code)
        try:
            found = record.read_rows(folder)
        except FileError as error:
            if folder.record.exists():
                raise
            warnings.warn(f"{error}; the log goes on without its rows", stacklevel=1)
            found = {}
        self.start_row, self.rows = found.pop(0, None), list(found.values())
        self.logged = max(found, default=0)
        self._damage: list[str] = []
        self.checkpoint = self._latest_checkpoint()
        self._identity = replace(self._identity, code=code)
        self._view = CsvView(folder.log, self.rows)

    def _latest_checkpoint(self) -> Checkpoint | None:
        """The latest that is sound, or None if the run has not begun."""
        folder = self.folder
        for path in filter(Path.exists, (folder.checkpoint, folder.earlier_checkpoint)):
            found = _read_checkpoint(path, self._identity)
            if isinstance(found, Checkpoint):
                return found
            self._damage.append(found)
        if self._damage or self.logged:
            reason = self._damage[0] if self._damage else f"{folder.path} has no checkpoint"
            raise FileError(f"{reason}: start a new run from its best player with --from")
        return None

    def check_best(self, generation: int, best: Player) -> None:
        """The checkpoint's best is also a player file, unless the run was thinned."""
        path = self.folder.best(generation)
        try:
            stored = read_player(path, best.name)
            fits = np.array_equal(stored.weights, best.weights) and stored.search == best.search
        except FileError:
            fits = generation <= self.logged
        if not fits:
            raise FileError(f"{self.folder.checkpoint} does not fit {path}: one of them is another run's")

    def rewind(self, generation: int, start_row: Row) -> None:
        """Drop what the run wrote after this generation, and write its account of itself afresh."""
        folder = self.folder
        if self._damage:
            going_on = f"going on from the one before, at generation {generation}"
            print(f"{self._damage[0]}; {going_on}.", file=sys.stderr)
            # Or the next checkpoint would put the damaged one in the sound one's place.
            folder.checkpoint.unlink()
        others = list(folder.populations.glob("*/"))
        for place in (folder.path, folder.bests, folder.populations, *others):
            clear_partials(place)
        # A generation's files come before its row.
        for later in range(self.logged + 1, generation, -1):
            for place in (folder.bests, folder.populations, *others):
                (place / folder.best(later).name).unlink(missing_ok=True)
        self.rows = [row for row in self.rows if row["generation"] <= generation]
        self._view.rewrite(self.rows)
        record.write_record(folder.record, self._identity, [start_row, *self.rows])
        about = {key: value for key, value in RUN.read_json(folder.about).items() if key != "version"}
        if self._has_changed:
            about["code_changed_after"] = [*about.get("code_changed_after", []), generation]
        RUN.write_json(folder.about, about | {"recipe": self._recipe})

    def write_best(self, generation: int, player: Player) -> None:
        origin = {"recipe": self._recipe["name"], "seed": self._recipe["seed"], "generation": generation}
        player.save(_in_its_folder(self.folder.best(generation)), origin)

    def write_population(self, name: str, population: Population) -> None:
        population.save(_in_its_folder(self.folder.population(population.generation, name)))

    def write_row(self, row: Row) -> None:
        """The next generation's, or the last one's again."""
        row = record.as_stored(row)
        record.add_row(self.folder.record, row)
        if self.rows and self.rows[-1]["generation"] == row["generation"]:
            self.rows[-1] = row
            self._view.rewrite(self.rows)
        else:
            self.rows.append(row)
            self._view.extend(self.rows)

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        record.make_durable(self.folder.record)
        about = {"identity": asdict(self._identity), "generation": checkpoint.generation}
        folder = self.folder
        CHECKPOINT.write_arrays(folder.checkpoint, about, checkpoint.state, folder.earlier_checkpoint)
