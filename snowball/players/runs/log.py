"""`log.csv`: a row for each generation. An empty cell is a figure that was not measured."""

import contextlib
import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from snowball.errors import FileError, brief
from snowball.players.runs.display import log_html
from snowball.support.files.text import read_text

COUNTS = ("generation", "games", "moves")
COLUMNS = (
    *COUNTS,
    *("fitness_mean", "fitness_std", "fitness_min", "fitness_max", "step_size", "diversity"),
    *("score", "score_low", "score_high", "score_games", "seconds", "kernel_seconds"),
)
HEADER = ",".join(COLUMNS) + "\n"
_MAX_BYTES = 300_000_000
_COUNT = re.compile(r"([0-9]{1,18})(?:[.,]00?)?")


class Log(dict[str, np.ndarray]):
    """An array for each column. It is a dict, so `pandas.DataFrame` takes it as it is."""

    def _repr_html_(self) -> str:
        return log_html(self)


def format_row(row: Mapping[str, float]) -> str:
    cells = (row.get(name, math.nan) for name in COLUMNS)
    return ",".join("" if math.isnan(cell) else f"{cell:.{6 if cell % 1 else 18}g}" for cell in cells) + "\n"


def _is_as_written(path: Path) -> bool:
    """Whether a run may be appending to this file, which it is not to one that a spreadsheet saved."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(len(HEADER)) == HEADER.encode()
    return True


def _cell(name: str, text: str, separator: str) -> str:
    """A figure as a run writes it."""
    if name in COUNTS:
        if found := _COUNT.fullmatch(text):
            return found[1]
        raise ValueError(f"{name} is {brief(text)}, not a whole number")
    # Where commas do not separate the cells, they may be decimal points.
    figure = text if separator == "," else text.replace(",", ".")
    try:
        float(figure or "nan")
    except ValueError:
        raise ValueError(f"{name} is {brief(text)}, not a number") from None
    return figure


def _rows(path: Path) -> Iterator[list[str]]:
    """The header and each whole row, with `COLUMNS` first and then any that a user added."""
    text = read_text(path, _MAX_BYTES) if path.exists() else HEADER
    if _is_as_written(path):
        text = text[: text.rfind("\n") + 1]
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = filter(any, ([cell.strip() for cell in row] for row in reader))
    try:
        if not (header := next(rows, [])):
            raise FileError(f"{path} is damaged: it is empty")
        names = [name.lower() for name in header]
        if missing := [name for name in COLUMNS if name not in names]:
            raise ValueError(f"the header has no column {missing[0]}")
        ours = [names.index(name) for name in COLUMNS]
        added = [index for index, name in enumerate(names) if name and index not in ours]
        yield [*COLUMNS, *(header[index] for index in added)]
        for row in rows:
            if len(row) <= max(ours) or any(row[len(names) :]):
                raise ValueError(f"it has {len(row)} cells, and the header has {len(names)}")
            figures = [_cell(names[index], row[index], separator) for index in ours]
            yield figures + [row[index] for index in added if index < len(row)]
    except (ValueError, csv.Error) as error:
        raise FileError(f"{path} is damaged at line {reader.line_num}: {error}") from None


def whole_lines(path: Path) -> list[str]:
    """In the form that `format_row` continues, and without a last line that is still being written."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n").writerows(_rows(path))
    return lines


def read_log(path: Path) -> Log:
    rows = itertools.islice(_rows(path), 1, None)
    table = np.fromiter((float(cell or "nan") for row in rows for cell in row[: len(COLUMNS)]), np.float64)
    log = dict(zip(COLUMNS, table.reshape(-1, len(COLUMNS)).T, strict=True))
    return Log(log | {name: log[name].astype(np.int64) for name in COUNTS})
