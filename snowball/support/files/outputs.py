"""Whether a command may write where it was asked to."""

import os
import sys
from collections.abc import Iterable

from snowball.errors import WriteError
from snowball.support.files.atomic import is_stream

PathLike = str | os.PathLike[str]


def _identity(path: PathLike) -> object:
    """The same under every name and link that a file has, even before it exists."""
    if not os.path.exists(path):
        return os.path.normcase(os.path.realpath(path))
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _imported_files() -> list[str]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return [file for file in files if isinstance(file, str)]


def _objection(path: str, used: set[object]) -> str | None:
    if os.path.isdir(path):
        return "it is a folder"
    # A terminal or a pipe holds nothing that could be lost.
    if _identity(path) in used and (os.path.isfile(path) or not os.path.exists(path)):
        return "this command also uses that file"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return "it is read-only"
    if is_stream(path):
        return None
    folder = os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path) or "."
    if not os.path.isdir(folder):
        return f"there is no folder {folder!r}"
    return None if os.access(folder, os.W_OK) else "its folder is read-only"


def check_writable(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a file that cannot be written or that the command also uses.

    All the code that has been imported counts as an input, so import the user's first.
    """
    used = set(map(_identity, [*inputs, *_imported_files()]))
    for path in (os.fspath(output) for output in outputs if output):
        if reason := _objection(path, used):
            raise WriteError(f"cannot write {path!r}: {reason}")
        if not is_stream(path):
            used.add(_identity(path))
