"""The tables on disk, and those of them that are in memory."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from morris.rules import PIECES
from morris.tablebase.index import DIRECTORY_WORDS, Shape, rows
from snowball.engine.compiled.cache import cache_root
from snowball.engine.compiled.memory import address_of
from snowball.errors import FileError
from snowball.support.files.formats import MORRIS_TABLE

FEWEST_PIECES = 3
HOW_TO_SOLVE = "run `morris solve`, which takes a minute or two on two cores and 312 MB of disk"


def tables_folder() -> Path:
    return Path(os.environ.get("MORRIS_TABLES") or cache_root() / "morris").expanduser()


def stages(pieces: int) -> Iterator[list[Shape]]:
    """The tables of the game with this many pieces a side. Each list needs only itself and those before
    it."""
    for more in range(FEWEST_PIECES, pieces + 1):
        for fewer in range(FEWEST_PIECES, more + 1):
            yield sorted({Shape(more, fewer, 0), Shape(fewer, more, 0)})
    for to_place in range(1, 2 * pieces + 1):
        for own in range(pieces - (to_place + 1) // 2 + 1):
            yield from ([Shape(own, foe, to_place)] for foe in range(pieces - to_place // 2 + 1))


def _path(folder: Path, shape: Shape) -> Path:
    return folder / "{}-{}-{}.npz".format(*shape)


class Tables:
    """Kernels find each table that is held through `address`."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or tables_folder()
        self.held: dict[Shape, np.ndarray] = {}
        self._directory = np.zeros(DIRECTORY_WORDS, np.int64)
        self._directory[0] = address_of(rows())
        self.address = address_of(self._directory)

    def hold(self, shape: Shape, entries: np.ndarray) -> None:
        self.held[shape], self._directory[shape.number] = entries, address_of(entries)

    def save(self, shape: Shape) -> None:
        MORRIS_TABLE.write_arrays(_path(self.folder, shape), shape._asdict(), {"entries": self.held[shape]})

    def read(self, shape: Shape) -> np.ndarray:
        path = _path(self.folder, shape)
        if not path.exists():
            raise FileError(f"Morris is not solved in {self.folder}: {HOW_TO_SOLVE}")
        try:
            about, arrays = MORRIS_TABLE.read_arrays(path)
            entries, named = arrays.get("entries", np.zeros(0)), tuple(map(about.get, Shape._fields))
            if (entries.dtype, entries.shape, named) != (np.int8, (shape.size,), shape):
                raise FileError(f"{path} holds another table")
        except FileError as error:
            raise FileError(f"{error}: `morris solve` makes it again") from None
        return entries

    def load(self, shapes: Iterable[Shape]) -> "Tables":
        for shape in shapes:
            if shape not in self.held:
                self.hold(shape, self.read(shape))
        return self

    def load_game(self, pieces: int) -> "Tables":
        return self.load(shape for stage in stages(pieces) for shape in stage)


def largest_solved(folder: Path) -> int:
    """The pieces a side of the largest game whose last table is made; with none, of the whole game."""
    sizes = range(PIECES, FEWEST_PIECES - 1, -1)
    return next((pieces for pieces in sizes if _path(folder, Shape(0, 0, 2 * pieces)).exists()), PIECES)
