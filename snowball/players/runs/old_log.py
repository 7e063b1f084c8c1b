"""The rows of a run of format 1, which has only `log.csv`, as a spreadsheet may have left it."""

import csv
import io
import re
import warnings
from pathlib import Path

from snowball.errors import FileError, brief
from snowball.players.runs.log import COLUMNS, COUNTS, Row
from snowball.support.files.text import read_text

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


def _row(names: list[str], cells: list[str], separator: str) -> Row:
    if len(cells) <= max(map(names.index, COLUMNS)) or any(cells[len(names) :]):
        raise ValueError(f"it has {len(cells)} cells, and the header has {len(names)}")
    texts = {name: cells[names.index(name)] for name in COLUMNS}
    return {name: _figure(name, text, separator) for name, text in texts.items() if text or name in COUNTS}


def read_old_log(path: Path) -> dict[int, Row]:
    """By generation. A row that cannot be read is left out, with a warning."""
    text = read_text(path, _MAX_BYTES)
    separator = max(",;\t", key="".join(re.findall(r"(?im)^.*fitness_mean.*$", text)[:1]).count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = filter(any, ([cell.strip() for cell in line] for line in reader))
    # Sorting may have moved the header, or a title may stand above it.
    try:
        table = [(reader.line_num, cells) for cells in lines]
    except csv.Error as error:
        raise FileError(f"{path} is damaged at line {reader.line_num}: {error}") from None
    header = next((cells for _, cells in table if set(COLUMNS) <= set(map(str.lower, cells))), None)
    if header is None:
        raise FileError(
            f"{path} is damaged: " + ("no line names all its columns" if table else "it is empty")
        )
    names, rows, faults = [name.lower() for name in header], {}, []
    for number, cells in table:
        try:
            if cells is not header and any(cells[1:]):
                row = _row(names, cells, separator)
                rows[int(row["generation"])] = row
        except ValueError as error:
            faults.append(f"line {number}: {error}")
    if faults:
        warnings.warn(f"{path}, {faults[0]}; {len(faults)} such left out", stacklevel=1)
    return rows
