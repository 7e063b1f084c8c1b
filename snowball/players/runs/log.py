"""A run's figures as columns, and as the text of `log.csv`. An empty cell was not measured."""

import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from snowball.players.runs.display import log_html
from snowball.support import tabular

COUNTS = ("generation", "games", "moves")
COLUMNS = (
    *COUNTS,
    *("fitness_mean", "fitness_std", "fitness_min", "fitness_max", "step_size", "diversity"),
    *("score", "score_low", "score_high", "score_games", "seconds", "kernel_seconds"),
)
# One generation's figures, by name.
Row = dict[str, Any]


def columns_of(rows: Iterable[Row]) -> list[str]:
    """The usual columns, and then each other figure in the order of its first use."""
    named = dict.fromkeys(COLUMNS)
    for row in rows:
        named |= {name: None for name in row if name not in named and isinstance(row[name], numbers.Real)}
    return list(named)


def _figure(row: Row, name: str) -> float:
    return row[name] if isinstance(row.get(name), int | float) else math.nan


class Log(dict[str, np.ndarray]):
    """An array for each column. It is a dict, so `pandas.DataFrame` takes it as it is."""

    def _repr_html_(self) -> str:
        return log_html(self)


def as_log(rows: Sequence[Row]) -> Log:
    log = Log({name: np.array([_figure(row, name) for row in rows], float) for name in columns_of(rows)})
    log.update({name: np.nan_to_num(log[name]).astype(np.int64) for name in COUNTS})
    return log


def csv_header(columns: Sequence[str]) -> str:
    return tabular.as_csv({name: [] for name in columns})


def csv_line(row: Row, columns: Sequence[str] = COLUMNS) -> str:
    def cell(figure: float) -> str:
        if math.isnan(figure):
            return ""
        return f"{figure:.6g}" if figure % 1 else f"{figure:.18g}"

    return ",".join(cell(_figure(row, name)) for name in columns) + "\n"
