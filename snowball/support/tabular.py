"""Tables as aligned text, HTML and CSV. A user's text stays text in each."""

import csv
import html
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Rows = Sequence[Sequence[str]]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(rows: Rows, names: int = 1) -> str:
    """The first row is the heading. The first `names` columns are aligned left, and figures right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if column < names else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def as_html(title: str, rows: Rows, notes: Sequence[str] = (), names: int = 1) -> str:
    def line(row: Sequence[str], tag: str) -> str:
        cells = (
            f'<{tag} style="text-align:{"left" if column < names else "right"}">{html.escape(cell)}</{tag}>'
            for column, cell in enumerate(row)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    table = f"<table><thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
    below = "".join(f"<p><small>{html.escape(note)}</small></p>" for note in notes)
    # The classes keep Jupyter from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(title)}</p>{table}{below}</div>'


def records(columns: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def as_csv(columns: Mapping[str, Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(cell: object) -> object:
        if isinstance(cell, list | dict):
            return json.dumps(cell)
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    text = io.StringIO()
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows([map(inert, row) for row in rows])
    return text.getvalue()
