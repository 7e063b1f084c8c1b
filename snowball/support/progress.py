"""Progress on standard error: a bar on a terminal or in a notebook, an occasional line in a log file."""

import sys
from typing import Self

from tqdm import tqdm

from snowball.errors import SettingError

_COUNTS = "{unit} {n_fmt}/{total_fmt}{postfix}, {remaining} left"
_BAR = {
    "bar_format": "{bar} " + _COUNTS,
    "dynamic_ncols": True,
    "smoothing": 0.02,
    "mininterval": 0.2,
    "delay": 0.3,
}
_LOG = {"bar_format": _COUNTS, "smoothing": 0, "miniters": 0, "mininterval": 10, "delay": 10}


def check_flag(progress: object) -> None:
    if callable(progress):
        raise SettingError("progress is True or False, and not a function")


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class _Lines(tqdm):
    """A log file cannot take back what was written, so each report is a whole line."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            print(self.format_meter(**self.format_dict | {"ncols": None}), file=sys.stderr, flush=True)


class Progress:
    def __init__(self, total: int, unit: str, done: int = 0, shown: bool = True) -> None:
        check_flag(shown)
        meter, style = (tqdm, _BAR) if sys.stderr.isatty() or in_notebook() else (_Lines, _LOG)
        self._bar = meter(total=total, initial=done, unit=unit, leave=False, disable=not shown, **style)

    def show(self, done: int, note: str = "") -> None:
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._bar.close()
