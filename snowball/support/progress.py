"""Progress on standard error: a bar on a terminal or in a notebook, an occasional line in a log file."""

import sys
import time
from typing import Self

from tqdm import tqdm

from snowball.errors import SettingError

_LOG_SECONDS = 10.0
_COUNTS = "{unit} {n_fmt}/{total_fmt}{postfix}, {remaining} left"


def check_flag(progress: object) -> None:
    if callable(progress):
        raise SettingError("progress is True or False, and not a function")


def in_notebook() -> bool:
    return "ipykernel" in sys.modules


class Progress:
    def __init__(self, total: int, unit: str, done: int = 0, shown: bool = True) -> None:
        check_flag(shown)
        live = sys.stderr.isatty() or in_notebook()
        self._total, self._unit, self._initial = total, unit, done
        self._lines = shown and not live
        self._began = self._last_line = time.monotonic()
        self._bar = tqdm(
            total=total,
            initial=done,
            unit=unit,
            bar_format="{bar} " + _COUNTS,
            dynamic_ncols=True,
            smoothing=0.02,
            mininterval=0.2,
            delay=0.3,
            leave=False,
            disable=not (shown and live),
        )

    def show(self, done: int, note: str = "") -> None:
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)
        now = time.monotonic()
        if self._lines and now - self._last_line >= _LOG_SECONDS:
            self._last_line = now
            line = tqdm.format_meter(
                done,
                self._total,
                now - self._began,
                unit=self._unit,
                bar_format=_COUNTS,
                postfix=note,
                initial=self._initial,
            )
            print(line, file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._bar.close()
