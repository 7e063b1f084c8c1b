"""The stored formats: each names itself and carries a version. None holds a pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from snowball.errors import FileError, brief
from snowball.support.files.atomic import replacing, write_text
from snowball.support.files.text import cannot, read_text
from snowball.support.files.upgrades import UPGRADES
from snowball.support.limits import MAX_ARCHIVE_BYTES

PathLike = str | os.PathLike[str]
# What zipfile and NumPy raise on damaged bytes.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, KeyError, TypeError, SyntaxError, TokenError, MemoryError, OverflowError),
)


def read_archive(path: PathLike) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """An `.npz` file's `about` table and its other arrays."""
    try:
        file = open(path, "rb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise cannot("read", path, error) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise FileError(f"{path} unpacks to more than the limit of {MAX_ARCHIVE_BYTES:,} bytes")
            # NumPy writes no others, and their libraries raise errors of their own.
            if {m.compress_type for m in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise NotImplementedError
            arrays = {}
            for name in archive.namelist():
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
                    if member.read(1):
                        raise ValueError(name)
        return dict(json.loads(arrays.pop("about").item())), arrays
    except _DAMAGE:
        raise FileError(f"{path} is damaged, or is not a Snowball file") from None


@dataclass(frozen=True)
class Format:
    name: str
    version: int

    def stamped(self, table: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": f"snowball-{self.name}", "version": self.version, **table}

    def describes(self, table: Mapping[str, Any]) -> bool:
        return table.get("format") == f"snowball-{self.name}"

    def upgraded(
        self, path: PathLike, table: object, arrays: dict[str, np.ndarray] | None = None
    ) -> dict[str, Any]:
        """A file's table in the current version. Its `arrays` are changed in place."""
        if not isinstance(table, dict) or not self.describes(table):
            raise FileError(f"{path} is not a Snowball {self.name} file")
        version = table.get("version")
        if type(version) is not int or version < 1:
            raise FileError(f"{path} is damaged: its format version is {brief(version)}")
        if version > self.version:
            raise FileError(
                f"{path} is in {self.name} format {version}, and this Snowball reads up to "
                f"{self.version}: upgrade Snowball"
            )
        for older in range(version, self.version):
            if step := UPGRADES.get((self.name, older)):
                step(table, {} if arrays is None else arrays)
        return table

    def write_arrays(
        self, path: PathLike, about: Mapping[str, Any], arrays: Mapping[str, Any], backup: Path | None = None
    ) -> None:
        """With a `backup` for the file that was there, the new one also outlasts a power cut."""
        with replacing(path, backup is not None, backup) as file:
            np.savez(file, about=json.dumps(self.stamped(about)), **arrays)

    def read_arrays(self, path: PathLike) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        about, arrays = read_archive(path)
        return self.upgraded(path, about, arrays), arrays

    def write_json(self, path: PathLike, table: Mapping[str, Any]) -> None:
        write_text(path, json.dumps(self.stamped(table), indent=2) + "\n", durable=True)

    def read_json(self, path: PathLike) -> dict[str, Any]:
        if not (text := read_text(path)).strip():
            raise FileError(f"{path} is damaged: it is empty")
        try:
            return self.upgraded(path, json.loads(text))
        except (ValueError, RecursionError) as error:
            raise FileError(f"{path} is damaged: {error}") from None


PLAYER = Format("player", 4)
POPULATION = Format("population", 4)
CHECKPOINT = Format("checkpoint", 3)
RUN = Format("run", 4)
RECORD = Format("record", 2)
STUDY = Format("study", 3)
BOOK = Format("book", 1)
HEAD_TO_HEAD = Format("head-to-head", 1)
MORRIS_TABLE = Format("morris-table", 1)
# What a recipe and a population call a genome of search settings.
SEARCH_GENOME = "search-settings"
