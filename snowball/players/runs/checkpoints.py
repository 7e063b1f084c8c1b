"""All that a run needs to go on from a generation, and the checks that it is this run's."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from snowball.engine.search.settings import DEFAULTS
from snowball.errors import FileError
from snowball.players.genomes import SearchGenome, settings_of
from snowball.players.runs.folder import Folder
from snowball.players.runs.origin import mismatch
from snowball.support.files.formats import CHECKPOINT, PLAYER, read_archive


class Checkpoint(NamedTuple):
    generation: int
    state: dict[str, np.ndarray]


def write_checkpoint(folder: Folder, checkpoint: Checkpoint, origin: dict[str, Any]) -> None:
    about = {"origin": origin, "generation": checkpoint.generation}
    CHECKPOINT.write_arrays(folder.checkpoint, about, checkpoint.state, folder.earlier_checkpoint)


def _is_foreign(folder: Folder, checkpoint: Checkpoint, origin: dict[str, Any], logged: int) -> bool:
    """Format 1 names no origin, but any checkpoint's best is also a player file."""
    try:
        about, arrays = PLAYER.read_arrays(folder.best(checkpoint.generation))
    except FileError:
        return checkpoint.generation > logged
    best = checkpoint.state.get("best", np.zeros(0))
    if origin["evaluator"]["kind"] == SearchGenome.kind and best.shape == (SearchGenome.size,):
        return settings_of(best) != about.get("search", DEFAULTS)
    return not np.array_equal(arrays.get("weights", ()), best)


def _checkpoint_or_damage(path: Path, origin: dict[str, Any]) -> Checkpoint | str:
    try:
        about, state = read_archive(path)
    except FileError as error:
        return str(error)
    # A newer format is no damage to fall back from: its work would be thrown away.
    generation, made_by = CHECKPOINT.check(path, about).get("generation"), about.get("origin", origin)
    if type(generation) is not int or generation < 0 or not isinstance(made_by, dict):
        return f"{path} is damaged: it names no generation"
    if difference := mismatch("this run", origin, path.name, made_by):
        raise FileError(f"{path} is another run's: {difference}")
    return Checkpoint(generation, state)


def read_checkpoint(folder: Folder, origin: dict[str, Any], logged: int) -> Checkpoint | None:
    """The latest that is sound, or None if the run has not begun. It has `logged` generations."""
    damage = []
    for path in filter(Path.exists, (folder.checkpoint, folder.earlier_checkpoint)):
        found = _checkpoint_or_damage(path, origin)
        if isinstance(found, str):
            damage.append(found)
            continue
        if _is_foreign(folder, found, origin, logged):
            best = folder.best(found.generation)
            raise FileError(f"{path} does not fit {best}: one of them is another run's")
        if damage:
            print(
                f"{damage[0]}; going on from the one before, at generation {found.generation}.",
                file=sys.stderr,
            )
            # Or the next checkpoint would put the damaged one in the sound one's place.
            folder.checkpoint.unlink()
        return found
    if damage or logged:
        reason = damage[0] if damage else f"{folder.path} has no checkpoint"
        raise FileError(f"{reason}: start a new run from its best player with --from")
    return None
