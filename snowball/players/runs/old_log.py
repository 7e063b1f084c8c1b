"""The rows of a run of format 1, which has only `log.csv`, as a spreadsheet may have left it."""

import csv
import io
import re
import warnings
from pathlib import Path

from snowball.errors import FileError, brief
from snowball.players.runs.log import COLUMNS, COUNTS, Row
from snowball.support.files.text import as_typed, read_text

_MAX_BYTES = 300_000_000
_WHOLE_COLUMNS = (*COUNTS, "score_games")
_WHOLE = re.compile(r"([0-9]{1,18}|[0-9]{1,3}(?:[,.'\s][0-9]{3}){1,5})(?:[.,]00?)?")
_IN_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")


def _figure(name: str, text: str, separator: str) -> float:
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


def _row(names: list[str], cells: list[str], separator: str) -> tuple[Row, list[str]]:
    """The figures, and what is wrong with each that is left out. A row must have its counts."""
    if len(cells) <= max(map(names.index, COLUMNS)) or any(cells[len(names) :]):
        raise ValueError(f"it has {len(cells)} cells, and the header has {len(names)}")
    row, faults = {}, []
    for name in COLUMNS:
        try:
            if (text := cells[names.index(name)]) or name in COUNTS:
                row[name] = _figure(name, text, separator)
        except ValueError as error:
            if name in _WHOLE_COLUMNS:
                raise
            faults.append(str(error))
    return row, faults


def _unnamed(cells: list[str]) -> list[str]:
    names = set(map(str.lower, cells))
    return [name for name in COLUMNS if name not in names]


def read_old_log(path: Path) -> dict[int, Row]:
    """By generation. A row or figure that cannot be read is left out, with a warning."""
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
                row, unread = _row(names, cells, separator)
                faults += [f"line {number}: {fault}" for fault in unread]
                rows[int(row["generation"])] = row
        except ValueError as error:
            faults.append(f"line {number}: {error}")
    if faults:
        warnings.warn(f"{path}, {faults[0]}; {len(faults)} such left out", stacklevel=1)
    return rows
