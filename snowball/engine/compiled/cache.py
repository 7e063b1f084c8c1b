"""Where compiled kernels are kept on disk.

Numba checks only a function's own file, so its cache goes stale when a callee elsewhere changes.
Each kernel's folder is therefore named by a digest of its module and of all that the module imports
from its own package or from Snowball.
"""

import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numba
import platformdirs
from numba.core.registry import cpu_target

_IMPORT = re.compile(r"^(?:from +([\w.]+) +import +(\([^)]*\)|.*)|import +([\w.]+))", re.MULTILINE)


def cache_root() -> Path:
    """The user's cache folder for Snowball; `SNOWBALL_CACHE` moves it."""
    return Path(os.environ.get("SNOWBALL_CACHE") or platformdirs.user_cache_dir("snowball"))


def _source_file(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and file.endswith(".py") else None


def _imported_names(module: str, source: str) -> Iterator[str]:
    for origin, names, plain in _IMPORT.findall(source):
        if origin.startswith("."):
            stem = origin.lstrip(".")
            package = (sys.modules[module].__package__ or "").rsplit(".", len(origin) - len(stem) - 1)[0]
            origin = f"{package}.{stem}".strip(".")
        yield origin or plain
        yield from (f"{origin}.{name}" for name in re.findall(r"\w+", names))


@functools.cache
def _source(module: str) -> str | None:
    file = _source_file(module)
    try:
        return file.read_text(encoding="utf-8", errors="replace") if file else None
    except OSError:
        return None


@functools.cache
def source_digest(module: str) -> str:
    """A digest of a module's source and of the sources that it depends on."""
    packages = {module.partition(".")[0], "snowball"}
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and name.partition(".")[0] in packages and (source := _source(name)):
            sources[name] = source
            waiting.extend(_imported_names(name, source))
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


@functools.cache
def _target_digest() -> str:
    """Machines that share a home folder get a folder for each kind of CPU: in a shared one, Numba can give
    two of them the same file name when they compile at once."""
    target = cpu_target.target_context.codegen().magic_tuple()
    return hashlib.sha256(repr((target, numba.__version__)).encode()).hexdigest()[:8]


def kernel_folder(digest: str) -> Path | None:
    """The folder for kernels with this digest, or None where it cannot be written."""
    folder = cache_root() / "kernels" / _target_digest() / digest
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    return None
