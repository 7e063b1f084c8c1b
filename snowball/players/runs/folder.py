"""Where each file of a run lies."""

from dataclasses import dataclass
from pathlib import Path

from snowball.support.files.atomic import LOCK

DEFAULT_PARENT = Path("generations")


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def about(self) -> Path:
        return self.path / "run.json"

    @property
    def log(self) -> Path:
        return self.path / "log.csv"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.npz"

    @property
    def earlier_checkpoint(self) -> Path:
        return self.path / "checkpoint-before.npz"

    @property
    def curve(self) -> Path:
        return self.path / "learning_curve.png"

    @property
    def lock(self) -> Path:
        return self.path / LOCK

    @property
    def inputs(self) -> Path:
        """Copies of the saved players that the run needs, so that it resumes without the originals."""
        return self.path / "inputs"

    def best(self, generation: int) -> Path:
        return self.path / "best" / f"{generation:06d}.npz"

    def population(self, generation: int) -> Path:
        return self.path / "populations" / f"{generation:06d}.npz"
