"""A run's log: its figures as columns, and `log.csv`, which is for people. An empty cell was not measured."""

import contextlib
import csv
import io
import math
import numbers
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from snowball.errors import FileError, brief
from snowball.players.runs.display import log_html
from snowball.support import tabular
from snowball.support.files.atomic import write_text
from snowball.support.files.outputs import keep_edited
from snowball.support.files.text import as_typed, read_text

COUNTS = ("generation", "games", "moves")
COLUMNS = (
    *COUNTS,
    *("fitness_mean", "fitness_std", "fitness_min", "fitness_max", "step_size", "diversity"),
    *("score", "score_low", "score_high", "score_games", "seconds", "kernel_seconds"),
)
# One generation's figures, by name.
Row = dict[str, Any]

_MAX_BYTES = 300_000_000
_WHOLE_COLUMNS = (*COUNTS, "score_games")
_WHOLE = re.compile(r"([0-9]{1,18}|[0-9]{1,3}(?:[,.'\s][0-9]{3}){1,5})(?:[.,]00?)?")
_IN_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")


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


def _line(row: Row, columns: Sequence[str]) -> str:
    def cell(figure: float) -> str:
        if math.isnan(figure):
            return ""
        return f"{figure:.6g}" if figure % 1 else f"{figure:.18g}"

    return ",".join(cell(_figure(row, name)) for name in columns) + "\n"


def _text(rows: list[Row]) -> str:
    columns = columns_of(rows)
    return tabular.as_csv({name: [] for name in columns}) + "".join(_line(row, columns) for row in rows)


class CsvView:
    """Keeps `log.csv` up to date. Nothing that is done to the file stops a run.

    `rows` are those that it should hold now, if nobody has edited it.
    """

    def __init__(self, path: Path, rows: list[Row]) -> None:
        self._path, self._written, self._columns = path, list(rows), columns_of(rows)
        self._as_left: tuple[int, int] | None = None

    def _stamp(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns

    def _keep_any_edits(self, written: str) -> None:
        data = self._path.read_bytes() if self._path.is_file() else b""
        # A kill may have cut the file short.
        if not written.encode().startswith(data):
            keep_edited(self._path, data)

    def rewrite(self, rows: list[Row]) -> None:
        self._as_left = None
        # A spreadsheet may have locked the file. The next row tries again.
        with contextlib.suppress(OSError, FileError):
            text = _text(rows)
            self._keep_any_edits(text if rows == self._written else _text(self._written))
            write_text(self._path, text)
            self._written, self._columns, self._as_left = list(rows), columns_of(rows), self._stamp()

    def extend(self, rows: list[Row]) -> None:
        """The last of `rows` is new."""
        with contextlib.suppress(OSError):
            if self._stamp() == self._as_left and set(columns_of(rows[-1:])) <= set(self._columns):
                self._written.append(rows[-1])
                with self._path.open("ab") as file:
                    file.write(_line(rows[-1], self._columns).encode())
                self._as_left = self._stamp()
                return
        self.rewrite(rows)


def _read_cell(name: str, text: str, separator: str) -> float:
    if name in _WHOLE_COLUMNS:
        if found := _WHOLE.fullmatch(text):
            return int(re.sub(r"[^0-9]", "", found[1]))
        raise ValueError(f"{name} is {brief(text)}, not a whole number")
    number = text.removesuffix("%").strip()
    # Where commas do not separate the cells, they are decimal points.
    is_grouped = separator == "," and _IN_THOUSANDS.fullmatch(number)
    try:
        return float(number.replace(",", "" if is_grouped else ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ValueError(f"{name} is {brief(text)}, not a number") from None


def _read_row(names: list[str], cells: list[str], separator: str) -> tuple[Row, list[str]]:
    """The figures, and what is wrong with each that is left out. A row must have its counts."""
    if len(cells) <= max(map(names.index, COLUMNS)) or any(cells[len(names) :]):
        raise ValueError(f"it has {len(cells)} cells, and the header has {len(names)}")
    row, faults = {}, []
    for name in COLUMNS:
        try:
            if (text := cells[names.index(name)]) or name in COUNTS:
                row[name] = _read_cell(name, text, separator)
        except ValueError as error:
            if name in _WHOLE_COLUMNS:
                raise
            faults.append(str(error))
    return row, faults


def _unnamed(cells: list[str]) -> list[str]:
    names = set(map(str.lower, cells))
    return [name for name in COLUMNS if name not in names]


def read_csv(path: Path) -> dict[int, Row]:
    """The rows by generation, as a spreadsheet may have left them. What cannot be read is left out, with a
    warning."""
    text = read_text(path, _MAX_BYTES)
    separator = max(",;\t", key="".join(re.findall(r"(?im)^.*fitness_mean.*$", text)[:1]).count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = filter(any, ([as_typed(cell).strip() for cell in line] for line in reader))
    # Sorting may have moved the header, or a title may stand above it.
    try:
        table = [(reader.line_num, cells) for cells in lines]
    except csv.Error as error:
        raise FileError(f"{path} is damaged at line {reader.line_num}: {error}") from None
    if not table:
        raise FileError(f"{path} is damaged: it is empty")
    header = min((cells for _, cells in table), key=lambda cells: len(_unnamed(cells)))
    if unnamed := _unnamed(header):
        raise FileError(f"{path} is damaged: no line names all its columns; {unnamed[0]} is missing")
    names, rows, faults = [name.lower() for name in header], {}, []
    for number, cells in table:
        try:
            if cells is not header and any(cells[1:]):
                row, unread = _read_row(names, cells, separator)
                faults += [f"line {number}: {fault}" for fault in unread]
                rows[int(row["generation"])] = row
        except ValueError as error:
            faults.append(f"line {number}: {error}")
    if faults:
        warnings.warn(f"{path}, {faults[0]}; {len(faults)} such left out", stacklevel=1)
    return rows
