"""`record.jsonl`, a run's own account: a line that says what made the run, then a line for each generation.

Lines are only added, and a later one for a generation replaces an earlier. So a kill can cut only the last.
"""

import contextlib
import itertools
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from snowball.errors import FileError
from snowball.players.runs.folder import YARDSTICK, Folder
from snowball.players.runs.identity import Identity, flattened
from snowball.players.runs.log import Row, read_csv
from snowball.support.files.atomic import replacing
from snowball.support.files.formats import CHECKPOINT, PLAYER, RECORD
from snowball.support.files.text import cannot

_WEIGHTLESS = {"material", "random"}


def _line(table: dict[str, Any]) -> bytes:
    return msgspec.json.encode(table, enc_hook=lambda numpy_value: numpy_value.tolist()) + b"\n"


def as_stored(row: Row) -> Row:
    """In plain Python's types, with None for a figure that is not finite."""
    return msgspec.json.decode(_line(row))


@contextlib.contextmanager
def _opened(path: Path, mode: Any) -> Iterator[BinaryIO]:
    try:
        with path.open(mode) as file:
            yield file
    except OSError as error:
        raise cannot("read" if mode == "rb" else "write", path, error) from None


def _table(line: bytes) -> dict[str, Any]:
    """Empty for a damaged line."""
    try:
        return msgspec.json.decode(line, type=dict)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return {}


def _read_header(path: Path, file: BinaryIO) -> Identity:
    header = _table(file.readline())
    if not RECORD.describes(header):
        raise FileError(f"{path} is damaged: remove it, and the run's figures are taken from log.csv")
    return Identity.read(path, RECORD.upgraded(path, header).get("identity"))


def read_identity(folder: Folder, recipe: Mapping[str, Any]) -> Identity:
    """What made the run. `recipe` is what its `run.json` says, which anyone may have edited."""
    if not folder.record.exists():
        return _recovered(folder, Identity.of(recipe))
    with _opened(folder.record, "rb") as file:
        return _read_header(folder.record, file)


def _recovered(folder: Folder, claimed: Identity) -> Identity:
    """With no record, the checkpoint may still say. Failing that, other files show the seed, the yardstick
    and perhaps the sigma."""
    with contextlib.suppress(FileError):
        about, _ = CHECKPOINT.read_arrays(folder.checkpoint)
        made_by = Identity.read(folder.checkpoint, about.get("identity"))
        warnings.warn(
            f"{folder.record} is lost, so the usual figures come from log.csv, and no others", stacklevel=1
        )
        return made_by
    found, settings = claimed, flattened(claimed.recipe)
    with contextlib.suppress(FileError, KeyError, TypeError):
        found = replace(found, seed=PLAYER.read_arrays(folder.best(0))[0]["origin"]["seed"])
    with contextlib.suppress(FileError, KeyError, TypeError):
        played = PLAYER.read_arrays(folder.inputs / YARDSTICK)[0]["evaluator"]["kind"]
        name = str(settings["measure.against"]).partition(":")[0]
        # Only these names say which evaluator they mean.
        if name in (*_WEIGHTLESS, "champion") and name != played and {name, played} & _WEIGHTLESS:
            found = found.with_setting("measure", "against", played)
    with contextlib.suppress(FileError, KeyError, TypeError), warnings.catch_warnings(action="ignore"):
        # Only these two log their sigma itself, and a spreadsheet may have rounded it.
        if settings["strategy.kind"] in ("mirrored", "genetic"):
            logged = read_csv(folder.log)[1]["step_size"]
            if not math.isclose(logged, settings["strategy.sigma"], rel_tol=0.01):
                found = found.with_setting("strategy", "sigma", logged)
    return found


def read_rows(folder: Folder) -> dict[int, Row]:
    """By generation, in order, from the record or else from `log.csv`. Generation 0 has only its score."""
    path = folder.record if folder.record.exists() else folder.log
    if path == folder.record:
        with _opened(path, "rb") as file:
            _read_header(path, file)
            rows = {row["generation"]: row for row in map(_table, file) if type(row.get("generation")) is int}
    else:
        rows = read_csv(path) if path.exists() else {}
    if lost := max(rows, default=0) - len(rows.keys() - {0}):
        first = next(number for number in itertools.count(1) if number not in rows)
        message = f"{path} lacks {lost} of its generations, from {first} on: its totals are too low"
        warnings.warn(message, stacklevel=1)
    return dict(sorted(rows.items()))


def write_record(path: Path, identity: Identity, rows: Iterable[Row]) -> None:
    with replacing(path, durable=True) as file:
        file.writelines(map(_line, [RECORD.stamped({"identity": identity}), *rows]))


def add_row(path: Path, row: Row) -> None:
    with _opened(path, "ab") as file:
        file.write(_line(row))


def make_durable(path: Path) -> None:
    with _opened(path, "ab") as file:
        os.fsync(file.fileno())
