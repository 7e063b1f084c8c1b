"""Numba's pages about a function that does not compile, as one line that points into the user's code."""

import linecache
import os
import re

import numba

_PLACE = re.compile(r'File "([^"]+)", line (\d+)')
_NOISE = ("During:", "Pass ")
_HINTS = {
    "<class 'function'>": "decorate a function from another module with snowball.kit.inline",
    "reflected list": "use a tuple or a NumPy array",
    "yield in a closure": "write the generator as a loop",
    "OptionalType": "some path returns nothing",
    "for linear algebra": "write the product as a loop, which is faster too",
    "re-entrant": "write the recursion as a loop",
}


def with_hint(cause: str) -> str:
    return "; ".join([cause, *(hint for sign, hint in _HINTS.items() if sign in cause)])


def _cause(report: str) -> str:
    lines = [line.strip() for line in report.splitlines() if line.strip()]
    telling = [line.removeprefix(">>> ") for line in lines[:2] if not line.startswith(_NOISE)]
    text = re.sub(r"Function\(<[\w -]*?(\w+)(?: at \w+)?>\)", r"\1", " ".join(telling).split("File ")[0])
    return with_hint(text.strip().rstrip(".")[:300])


def diagnose(error: Exception, otherwise: str) -> str:
    """The cause, and its file, line and text; or `otherwise`, where Numba names no place."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    # A helper's report is nested in its caller's, so the last one in the user's code is the nearest.
    reports = [report for report in re.split(r"Failed in nopython.*", text) if report.strip()]
    for report in reversed(reports):
        for name, line in _PLACE.findall(report):
            file = name if name.startswith("<") else os.path.abspath(name)
            if not file.startswith(os.path.dirname(numba.__file__)):
                code = linecache.getline(file, int(line)).strip()[:100]
                return f"{_cause(report)} ({file}, line {line}{f': {code}' * bool(code)})"
            if len(reports) > 1:
                break
    return _cause(reports[0] if reports else type(error).__name__) + otherwise
