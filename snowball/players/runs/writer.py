"""Writing a run folder so that a kill at any moment leaves one that resumes.

`run.json` comes last when a run is made, and makes the folder a run. Whatever was written after the
checkpoint is written again, the same, on resuming.
"""

import contextlib
import datetime
import hashlib
import importlib.metadata
import itertools
import os
import platform
import re
import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from snowball.errors import FileError
from snowball.players.player import Player
from snowball.players.runs import record
from snowball.players.runs.checkpoints import Checkpoint, read_checkpoint, write_checkpoint
from snowball.players.runs.csv_view import CsvView
from snowball.players.runs.folder import DEFAULT_PARENT, Folder
from snowball.players.runs.log import Row
from snowball.players.runs.origin import deciding_settings, mismatch
from snowball.players.runs.population import Population
from snowball.players.runs.run import stored_rows
from snowball.support.files.atomic import PARTIAL, clear_partials, make_folder
from snowball.support.files.formats import RUN, read_archive
from snowball.support.files.text import cannot
from snowball.version import __version__


def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "deap")}
    return {"snowball": __version__, "python": platform.python_version(), **libraries}


def fresh_folder(name: str) -> Path:
    """Make a folder under `generations/` that no other run has."""
    storable = name.encode(sys.getfilesystemencoding(), "replace").decode(sys.getfilesystemencoding())
    stem = re.sub(r"[^\w.-]+", "-", storable)[:60].strip(".-") or "run"
    for number in itertools.count(1):
        path = DEFAULT_PARENT / f"{stem}-{number}"
        try:
            DEFAULT_PARENT.mkdir(exist_ok=True)
            with contextlib.suppress(FileExistsError):
                path.mkdir()
                break
        except OSError as error:
            raise cannot("make", path, error) from None
    return path


def _in_its_folder(path: Path) -> Path:
    make_folder(path.parent)
    return path


def _digest(path: Path) -> str:
    about, arrays = read_archive(path)
    described = "".join(repr(about[key]) for key in ("evaluator", "search") if key in about)
    contents = described.encode() + b"".join(array.tobytes() for array in arrays.values())
    return hashlib.sha256(contents).hexdigest()[:16]


def refuse_if_used(folder: Folder) -> None:
    """Allow only an empty folder, or what a run that was killed before it began left behind."""
    path = folder.path
    if os.path.exists(folder.about):
        raise FileError(f"{path} already holds a run: choose another folder, or resume it with --resume")
    if os.path.exists(path):
        if not path.is_dir():
            raise FileError(f"{path} is a file: a run needs a new or empty folder")
        present = {name for name in os.listdir(path) if not (name.endswith(PARTIAL) and folder.lock.exists())}
        if present and not {folder.lock.name} <= present <= {folder.lock.name, folder.inputs.name}:
            raise FileError(f"{path} is not empty: a run needs a new or empty folder")


def begin_run(
    folder: Folder,
    recipe: Mapping[str, Any],
    inputs: Mapping[str, Player | Population],
    started_from: str | None,
) -> None:
    refuse_if_used(folder)
    for name, saved in inputs.items():
        saved.save(_in_its_folder(folder.inputs / name))
    began = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    about = {"seed": recipe["seed"], "recipe": recipe, "started_from": started_from}
    RUN.for_game(recipe["game"], 2).write_json(folder.about, about | {"versions": versions(), "began": began})


class RunWriter:
    """Opening it changes nothing, and refuses a run whose files do not belong together.

    `inputs` names the files in `inputs/` that the run uses.
    """

    def __init__(self, folder: Folder, recipe: Mapping[str, Any], inputs: Iterable[str]) -> None:
        self.folder, self._recipe = folder, recipe
        digests = {name: _digest(folder.inputs / name) for name in inputs}
        self._origin = deciding_settings(recipe) | {"inputs": digests}
        if folder.record.exists():
            recorded = record.read_origin(folder.record)
            if difference := mismatch(folder.about.name, self._origin, "the run", recorded):
                raise FileError(f"{folder.path}: {difference}")
        try:
            found = stored_rows(folder)
        except FileError as error:
            if folder.record.exists():
                raise
            warnings.warn(f"{error}; the log goes on without its rows", stacklevel=1)
            found = {}
        self.start_row, self.rows = found.pop(0, None), list(found.values())
        self.logged = max(found, default=0)
        self.checkpoint = read_checkpoint(folder, self._origin, self.logged)
        self._view = CsvView(folder.log, self.rows)

    def rewind(self, generation: int) -> None:
        """Drop what the run wrote after this generation, and bring its files to today's formats."""
        for place in (self.folder.path, self.folder.bests, self.folder.populations):
            clear_partials(place)
        # A generation's files come before its row.
        for later in range(self.logged + 1, generation, -1):
            for path in (self.folder.best(later), self.folder.population(later)):
                path.unlink(missing_ok=True)
        self.rows = [row for row in self.rows if row["generation"] <= generation]
        self._view.rewrite(self.rows)
        record.write_record(self.folder.record, self._origin, filter(None, [self.start_row, *self.rows]))
        about = {key: value for key, value in RUN.read_json(self.folder.about).items() if key != "version"}
        RUN.for_game(self._recipe["game"], 2).write_json(self.folder.about, about | {"recipe": self._recipe})

    def write_best(self, generation: int, player: Player) -> None:
        origin = {"recipe": self._recipe["name"], "seed": self._recipe["seed"], "generation": generation}
        player.save(_in_its_folder(self.folder.best(generation)), origin)

    def write_population(self, population: Population) -> None:
        population.save(_in_its_folder(self.folder.population(population.generation)))

    def write_row(self, row: Row) -> None:
        """Generation 0's, the next generation's, or the last one's again."""
        row = record.as_stored(row)
        record.add_row(self.folder.record, row)
        if row["generation"] == 0:
            self.start_row = row
        elif self.rows and self.rows[-1]["generation"] == row["generation"]:
            self.rows[-1] = row
            self._view.rewrite(self.rows)
        else:
            self.rows.append(row)
            self._view.extend(self.rows)

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        record.make_durable(self.folder.record)
        write_checkpoint(self.folder, checkpoint, self._origin)
