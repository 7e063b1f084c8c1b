"""Where each file of a run lies, and where a new run may go."""

import contextlib
import itertools
import os
import re
import sys
from pathlib import Path

from snowball.errors import FileError
from snowball.support.files.atomic import LOCK, PARTIAL
from snowball.support.files.text import cannot

DEFAULT_PARENT = Path("generations")
YARDSTICK = "yardstick.npz"  # in `inputs/`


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

    def population(self, generation: int) -> Path:
        return self.populations / f"{generation:06d}.npz"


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
