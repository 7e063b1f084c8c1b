"""Where each file of a run lies, and where a new run may go."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from snowball.errors import FileError
from snowball.support.files.atomic import LOCK, PARTIAL
from snowball.support.files.text import cannot

DEFAULT_PARENT = Path("generations")
MAIN = "main"  # the population whose best is the run's player
# In `inputs/`.
YARDSTICK, BOOKS = "yardstick.npz", {"search": "training-book.npz", "measure": "yardstick-book.npz"}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.about = path / "run.json"
        self.record = path / "record.jsonl"
        self.log = path / "log.csv"
        self.checkpoint = path / "checkpoint.npz"
        self.earlier_checkpoint = path / "checkpoint-before.npz"
        self.curve = path / "learning_curve.png"
        self.bests = path / "best"
        self.populations = path / "populations"
        self.lock = path / LOCK
        # Copies of the saved players that the run needs, so that it resumes without the originals.
        self.inputs = path / "inputs"

    def best(self, generation: int) -> Path:
        return self.bests / f"{generation:06d}.npz"

    def population(self, generation: int, name: str = MAIN) -> Path:
        return self.populations / ("" if name == MAIN else name) / f"{generation:06d}.npz"


def named_yardsticks(recipe: Mapping[str, Any]) -> dict[str, str]:
    """The file in `inputs/` of each that a stored recipe names, and the name with any limits."""
    against = recipe["measure"]["against"]
    first, *others = [against] if isinstance(against, str) else against
    return {YARDSTICK: first} | {f"yardstick-{number}.npz": spec for number, spec in enumerate(others, 2)}


def named_opponents(recipe: Mapping[str, Any]) -> dict[str, str]:
    tables = (each.get("fitness", {}) for each in (recipe, *recipe.get("populations", {}).values()))
    specs = (spec for table in tables for spec in table.get("opponents", ()))
    return {f"opponent-{number}.npz": spec for number, spec in enumerate(specs, 1)}


def named_books(recipe: Mapping[str, Any]) -> dict[str, tuple[str, int | None]]:
    """Each with the plies at which its games are cut."""
    tables = {file: recipe[section] for section, file in BOOKS.items()}
    return {file: (each["book"], each.get("book_plies")) for file, each in tables.items() if each.get("book")}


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
