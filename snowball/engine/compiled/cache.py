"""Where compiled kernels are kept on disk, and for how long.

Numba checks only a function's own file, so its cache goes stale when a callee elsewhere changes.
Each kernel therefore has a folder of its own, named by its `fingerprint`.
"""

import contextlib
import functools
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import llvmlite
import numba
import numpy
import platformdirs
from numba.core.registry import cpu_target

from snowball.support.digests import digest_of

_KEPT_SECONDS = 30 * 24 * 3600
_OUR_FOLDER = re.compile(r"[0-9a-f]{8}/[0-9a-f]{16}(-[0-9a-f]{16})?")
_NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


def cache_root() -> Path:
    """The user's cache folder for Snowball; `SNOWBALL_CACHE` moves it."""
    return Path(os.environ.get("SNOWBALL_CACHE") or platformdirs.user_cache_dir("snowball"))


@functools.cache
def _target_digest() -> str:
    """Machines that share a home folder get a folder for each kind of CPU: in a shared one, Numba can give
    two of them the same file name when they compile at once."""
    target = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.version_info[:2], numba.__version__, llvmlite.__version__, numpy.__version__
    settings = [getattr(numba.config, name) for name in _NUMBA_SETTINGS]
    return digest_of(repr((target, versions, settings)))[:8]


@functools.cache
def _prune(kernels: Path) -> None:
    """Remove the kernels that no process has used for a month. Losing one costs only its compilation."""
    for folder in list(kernels.glob("*/*")):
        with contextlib.suppress(OSError):
            is_old = time.time() - folder.stat().st_mtime > _KEPT_SECONDS
            if is_old and _OUR_FOLDER.fullmatch(folder.relative_to(kernels).as_posix()):
                shutil.rmtree(folder)


def kernel_folder(digest: str) -> Path | None:
    """The folder for the kernel with this digest, or None where it cannot be written."""
    kernels = cache_root() / "kernels"
    folder = kernels / _target_digest() / digest
    with contextlib.suppress(OSError):
        if not folder.is_dir():
            _prune(kernels)
            folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
        return folder
    return None
