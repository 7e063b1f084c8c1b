"""Compiling kernels in a second process, as Numba compiles only one at a time in each."""

import contextlib
import pkgutil
import subprocess
import sys
from collections.abc import Iterator

from snowball.engine.compiled.kernel import Kernel, announce_compiling


@contextlib.contextmanager
def compiling_ahead(*kernels: Kernel) -> Iterator[None]:
    """Have another core put these module-level kernels in the cache. The first use of one waits for that.

    If the process fails, or there is no cache to write, they are compiled here as usual.
    """
    missing = [each for each in kernels if each.awaits_caching()]
    if not missing:
        yield
        return
    names = [f"{each.function.__module__}:{each.function.__name__}" for each in missing]
    # Its own path is this one's, so that it compiles the same Snowball.
    path = list(map(str, sys.path))
    program = f"import sys; sys.path[:] = {path!r}; from {__name__} import _compile; _compile({names!r})"
    command = [sys.executable, "-c", program]
    announce_compiling()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        for each in missing:
            each.wait = process.wait
        try:
            yield
        finally:
            process.kill()


def _compile(names: list[str]) -> None:
    for name in names:
        _ = pkgutil.resolve_name(name).address
