"""Where each file of a run lies."""

from pathlib import Path

from snowball.support.files.atomic import LOCK

DEFAULT_PARENT = Path("generations")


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
