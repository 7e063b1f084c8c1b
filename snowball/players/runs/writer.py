"""Writing a run folder so that a kill at any moment leaves one that resumes.

`run.json` comes last when a run is made, and makes the folder a run. Whatever was written after the
checkpoint is written again, the same, on resuming.
"""

import contextlib
import datetime
import importlib.metadata
import itertools
import os
import platform
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from snowball.errors import FileError
from snowball.players.player import Player
from snowball.players.runs import log
from snowball.players.runs.folder import DEFAULT_PARENT, Folder
from snowball.players.runs.population import Population
from snowball.support.files.atomic import PARTIAL, make_folder, write_text
from snowball.support.files.formats import CHECKPOINT, RUN, read_archive
from snowball.support.files.text import cannot
from snowball.version import __version__

Checkpoint = tuple[int, dict[str, np.ndarray]]


def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "deap")}
    return {"snowball": __version__, "python": platform.python_version(), **libraries}


def fresh_folder(name: str) -> Path:
    """Make a folder under `generations/` that no other run has."""
    stem = re.sub(r"[^\w.-]+", "-", name)[:60].strip(".-") or "run"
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


def _checkpoint_or_fault(path: Path, logged: int) -> Checkpoint | str:
    try:
        about, state = read_archive(path)
    except FileError as error:
        return str(error)
    # Not a fault to fall back from: a newer format's work would be thrown away.
    generation = CHECKPOINT.check(path, about).get("generation")
    if type(generation) is not int or generation < 0:
        return f"{path} is damaged: it names no generation"
    if generation > logged:
        return f"{path} is ahead of log.csv, which lacks rows for generations that were run"
    return generation, state


class RunWriter:
    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)

    def refuse_if_used(self) -> None:
        """Allow only an empty folder, or what a run that was killed before it began left behind."""
        path = self.folder.path
        if os.path.exists(self.folder.about):
            raise FileError(f"{path} already holds a run: choose another folder, or resume it with --resume")
        if os.path.exists(path):
            if not path.is_dir():
                raise FileError(f"{path} is a file: a run needs a new or empty folder")
            ours = {self.folder.lock.name, self.folder.inputs.name, self.folder.about.name + PARTIAL}
            present = set(os.listdir(path))
            if present and not (present <= ours and self.folder.lock.name in present):
                raise FileError(f"{path} is not empty: a run needs a new or empty folder")

    def begin(
        self, recipe: Mapping[str, Any], inputs: Mapping[str, Player | Population], origin: Any
    ) -> None:
        self.refuse_if_used()
        for name, saved in inputs.items():
            saved.save(_in_its_folder(self.folder.inputs / name))
        began = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        about = {"seed": recipe["seed"], "recipe": recipe, "started_from": origin}
        RUN.write_json(self.folder.about, about | {"versions": versions(), "began": began})

    def set_generations(self, generations: int) -> None:
        about = RUN.read_json(self.folder.about)
        about["recipe"]["generations"] = generations
        RUN.write_json(self.folder.about, about)

    def read_checkpoint(self) -> Checkpoint | None:
        """The generation and state to go on from, or None if the run has not begun."""
        latest, earlier = self.folder.checkpoint, self.folder.earlier_checkpoint
        logged = log.read_log(self.folder.log)["generation"].tolist()
        if logged != list(range(1, len(logged) + 1)):
            raise FileError(f"{self.folder.log} is damaged: it lacks rows for generations that were run")
        faults = []
        for path in filter(Path.exists, (latest, earlier)):
            found = _checkpoint_or_fault(path, len(logged))
            if isinstance(found, str):
                faults.append(found)
                continue
            if faults:
                print(
                    f"{faults[0]}; going on from the one before, at generation {found[0]}.", file=sys.stderr
                )
            if path == earlier:
                earlier.replace(latest)
            return found
        if faults or logged:
            reason = faults[0] if faults else f"{self.folder.path} has no checkpoint"
            raise FileError(f"{reason}: start a new run from its best player with --from")
        return None

    def rewind(self, generation: int) -> None:
        """Drop what was written after this generation."""
        write_text(self.folder.log, "".join(log.whole_lines(self.folder.log)[: 1 + generation]))
        for directory in (self.folder.best(0).parent, self.folder.population(0).parent):
            for file in sorted(directory.glob("[0-9]*.npz*"), reverse=True):
                if file.name[:6].isdecimal() and int(file.name[:6]) > generation:
                    file.unlink()

    def write_best(self, generation: int, player: Player, origin: Mapping[str, Any]) -> None:
        player.save(_in_its_folder(self.folder.best(generation)), {**origin, "generation": generation})

    def write_population(self, population: Population) -> None:
        population.save(_in_its_folder(self.folder.population(population.generation)))

    def write_row(self, row: Mapping[str, float]) -> None:
        try:
            with self.folder.log.open("ab") as file:
                file.write(log.format_row(row).encode())
        except OSError as error:
            raise cannot("write", self.folder.log, error) from None

    def amend_last_row(self, figures: Mapping[str, float]) -> None:
        last = {name: column[-1] for name, column in log.read_log(self.folder.log).items()}
        lines = [*log.whole_lines(self.folder.log)[:-1], log.format_row({**last, **figures})]
        write_text(self.folder.log, "".join(lines))

    def write_checkpoint(self, generation: int, state: Mapping[str, np.ndarray]) -> None:
        folder = self.folder
        CHECKPOINT.write_arrays(
            folder.checkpoint, {"generation": generation}, state, folder.earlier_checkpoint
        )
