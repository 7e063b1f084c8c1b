"""`log.csv`, which is for people. The run reads no figure there, and nothing done to it stops a run."""

import contextlib
from pathlib import Path

from snowball.errors import FileError
from snowball.players.runs.log import Row, columns_of, csv_header, csv_line
from snowball.support.files.atomic import write_text
from snowball.support.files.outputs import keep_edited


def _text(rows: list[Row]) -> str:
    columns = columns_of(rows)
    return csv_header(columns) + "".join(csv_line(row, columns) for row in rows)


class CsvView:
    """`rows` are those that the file should hold now, if nobody has edited it."""

    def __init__(self, path: Path, rows: list[Row]) -> None:
        self._path, self._written, self._columns = path, list(rows), columns_of(rows)
        self._as_left: tuple[int, int] | None = None

    def _stamp(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns

    def _keep_any_edits(self) -> None:
        data = self._path.read_bytes() if self._path.is_file() else b""
        # A kill may have cut the file short.
        if not _text(self._written).encode().startswith(data):
            keep_edited(self._path, data)

    def rewrite(self, rows: list[Row]) -> None:
        self._as_left = None
        # A spreadsheet may have locked the file. The next row tries again.
        with contextlib.suppress(OSError, FileError):
            self._keep_any_edits()
            write_text(self._path, _text(rows))
            self._written, self._columns, self._as_left = list(rows), columns_of(rows), self._stamp()

    def extend(self, rows: list[Row]) -> None:
        """The last of `rows` is new."""
        with contextlib.suppress(OSError):
            if self._stamp() == self._as_left and set(columns_of(rows[-1:])) <= set(self._columns):
                self._written.append(rows[-1])
                with self._path.open("ab") as file:
                    file.write(csv_line(rows[-1], self._columns).encode())
                self._as_left = self._stamp()
                return
        self.rewrite(rows)
