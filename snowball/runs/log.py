"""`log.csv`: a row for each generation. An empty cell is a figure that was not measured."""

import csv
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from snowball.errors import FileError
from snowball.files.text import read_text
from snowball.runs.display import log_html

COUNTS = ("generation", "games", "moves")
COLUMNS = (
    *COUNTS,
    *("fitness_mean", "fitness_std", "fitness_min", "fitness_max", "step_size", "diversity"),
    *("score", "score_low", "score_high", "score_games", "seconds", "kernel_seconds"),
)
HEADER = ",".join(COLUMNS) + "\n"
_MAX_BYTES = 300_000_000


class Log(dict[str, np.ndarray]):
    """An array for each column. It is a dict, so `pandas.DataFrame` takes it as it is."""

    def _repr_html_(self) -> str:
        return log_html(self)


def format_row(row: Mapping[str, float]) -> str:
    cells = (row.get(name, math.nan) for name in COLUMNS)
    return ",".join("" if math.isnan(cell) else f"{cell:.{6 if cell % 1 else 18}g}" for cell in cells) + "\n"


def whole_lines(path: Path) -> list[str]:
    """Without a last line that is still being written."""
    lines = read_text(path, _MAX_BYTES).splitlines(keepends=True) if path.exists() else [HEADER]
    return [line for line in lines if line.endswith("\n") and line.strip()]


def read_log(path: Path) -> Log:
    try:
        names, *rows = csv.reader(whole_lines(path))
        table = np.array([[float(cell or "nan") for cell in row] for row in rows]).reshape(
            len(rows), len(names)
        )
        log = dict(zip(names, table.T, strict=True))
        if missing := [name for name in COLUMNS if name not in log]:
            raise ValueError(f"it has no column {missing[0]}")
        if not all(np.isfinite(log[name]).all() for name in COUNTS):
            raise ValueError("a count is missing")
    except (ValueError, csv.Error) as error:
        raise FileError(f"{path} is damaged: {error}") from None
    return Log(log | {name: log[name].astype(np.int64) for name in COUNTS})
