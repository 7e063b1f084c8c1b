"""Why a user's function does not compile, or fails when it runs, as one line.

A C function cannot raise. Numba passes the exception to `sys.unraisablehook` on the same thread, and the
function returns zero. Listening there costs the kernels nothing.
"""

import linecache
import os
import re
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from snowball.errors import KernelError

_PLACE = re.compile(r'File "([^"]+)", line (\d+)')
_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# A mistake that shows in these folders was made by their caller.
_LIBRARIES = tuple(
    folder + os.sep
    for folder in (
        os.path.dirname(numba.__file__),
        os.path.dirname(np.__file__),
        _PACKAGE,
        os.path.join(os.path.dirname(_PACKAGE), "morris"),
    )
)
_NOISE = ("During:", "Pass ")
_POSITION = (
    "a position is three integers, not letters or a list: read it with piece_at and the other measures"
)
# Patterns, sought in the cause.
_HINTS = {
    "<class 'function'>": "decorate that function with snowball.kit.inline",
    r"attribute '\w+' of type Position": _POSITION,
    r"piece_at\(.*(unicode_type|Literal\[str\])": "piece_at takes a number, not a name",
    "tuple index out of range": f"if that is the position, note that {_POSITION}",
    "<class '(dict|set)'>": "use a tuple or a NumPy array",
    "reflected list": "use a tuple or a NumPy array",
    "yield in a closure": "write the generator as a loop",
    "OptionalType|not none$": "some path returns nothing",
    "for linear algebra": "write the product as a loop, which is faster too",
    "re-entrant": "write the recursion as a loop",
}


def with_hint(cause: str) -> str:
    return "; ".join([cause, *(hint for sign, hint in _HINTS.items() if re.search(sign, cause))])


def source_of(function: Any) -> str:
    code = getattr(function, "__code__", None)
    return f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""


def _place(file: str, line: int) -> str:
    code = linecache.getline(file, line).strip()[:100]
    return f" ({file}, line {line}{f': {code}' * bool(code)})"


def _is_users(file: str) -> bool:
    return not file.startswith(_LIBRARIES)


def raised(error: Exception) -> str:
    """An exception of plain Python, with the last line of the user's that it passed through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(frame.filename)]
    cause = with_hint(" ".join(f"{type(error).__name__}: {error}".split())[:300])
    return cause + (_place(frames[-1].filename, frames[-1].lineno or 0) if frames else "")


def _cause(report: str) -> str:
    lines = [line.strip() for line in report.splitlines() if line.strip()]
    telling = [line.removeprefix(">>> ") for line in lines[:2] if not line.startswith(_NOISE)]
    text = re.sub(r"Function\(<[\w -]*?(\w+)(?: at \w+)?>\)", r"\1", " ".join(telling).split("File ")[0])
    return with_hint(text.strip().rstrip(".")[:300])


def _users_places(report: str, first_only: bool = False) -> list[str]:
    found = _PLACE.findall(report)[: 1 if first_only else None]
    places = ((name if name.startswith("<") else os.path.abspath(name), int(line)) for name, line in found)
    return [_place(file, line) for file, line in places if _is_users(file)]


def diagnose(error: Exception, otherwise: str) -> str:
    """The cause, and its file, line and text; or `otherwise`, where Numba names no place."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    # A helper's report is nested in its caller's, so the last one in the user's code is the nearest.
    reports = [report for report in re.split(r"Failed in nopython.*", text) if report.strip()]
    for report in reversed(reports):
        if places := _users_places(report, first_only=len(reports) > 1):
            return _cause(report) + places[0]
    # It failed inside a library function, so the user's call is named further down.
    return _cause(reports[0] if reports else type(error).__name__) + [*_users_places(text), otherwise][0]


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
        raise KernelError(f"compiled code raised {raised[0][:300]}")
    return result
