"""Bringing an exception out of compiled code.

A C function cannot raise. Numba passes the exception to `sys.unraisablehook` on the same thread, and the
function returns zero. Listening there costs the kernels nothing.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from snowball.errors import KernelError


class _Thread(threading.local):
    # The first exception of the kernel that is running; None outside a kernel.
    raised: list[str] | None = None
    # The flag that ends this thread's work, and that of the threads which share it.
    stop: np.ndarray | None = None


this_thread = _Thread()


class _Hook:
    def __init__(self) -> None:
        self._usual = sys.unraisablehook

    def __call__(self, report: Any) -> None:
        is_from_numba = isinstance(report.object, str) and "numba" in report.object
        if this_thread.raised is None or not is_from_numba:
            self._usual(report)
        elif not this_thread.raised:
            this_thread.raised.append(" ".join(f"{report.exc_type.__name__}: {report.exc_value}".split()))
            if this_thread.stop is not None:
                this_thread.stop[0] = 1


def call_kernel(function: Callable[..., Any], *arguments: Any) -> Any:
    """Its result, or `KernelError` if it or any kernel that it called raised an exception."""
    if not isinstance(sys.unraisablehook, _Hook):
        sys.unraisablehook = _Hook()
    raised: list[str] = []
    this_thread.raised = raised
    try:
        result = function(*arguments)
    finally:
        this_thread.raised = None
    if raised:
        raise KernelError(f"the game's compiled rules raised {raised[0][:300]}")
    return result
