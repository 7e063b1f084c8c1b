"""A board's picture as plain data, which notebooks show as SVG and plots colour in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import product
from typing import Self

from snowball.errors import SettingError, brief

WOOD, SQUARE, INK = "#f0e4cc", "#8fa583", "#3b342b"
# For each shade of piece: its body, and what is drawn on it.
_SHADES = {"dark": ("#2b2b30", "#c9c9d1"), "light": ("#fffdf7", "#6b6252")}
_CROWN = "m-10 7 -2 -13 7 5 5 -9 5 9 7 -5 -2 13z"
_UNIT, _MARGIN, _CAPTION = 44, 6, 26


@dataclass(frozen=True)
class Diagram:
    """What a game's `Board.diagram` returns.

    `places` gives each place's name and its (column, row), counted from 0 at the top left. Places are
    squares, or points if `lines` joins pairs of them. `pieces` says which hold a `dark` or a `light`
    piece, and those in `crowned` are kings. The pieces in `winning` are marked, as those that won the game.
    `guide` is the game's subclass of `Guide`, if it has one.
    """

    places: Mapping[str, tuple[int, int]]
    pieces: Mapping[str, str] = field(default_factory=dict)
    crowned: Sequence[str] = ()
    lines: Sequence[tuple[str, str]] = ()
    caption: str = ""
    winning: Sequence[str] = field(default=(), kw_only=True)
    guide: type | None = field(default=None, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.places or min(min(place) for place in self.places.values()) < 0:
            raise SettingError("a diagram needs places, with columns and rows counted from 0")
        for name in (
            *self.pieces,
            *self.crowned,
            *self.winning,
            *(end for line in self.lines for end in line),
        ):
            if name not in self.places:
                raise SettingError(f"the diagram has no place called {brief(name)}")
        for shade in self.pieces.values():
            if shade not in _SHADES:
                raise SettingError(f"a diagram's piece is 'dark' or 'light', not {brief(shade)}")

    @property
    def size(self) -> tuple[int, int]:
        """How many columns and rows."""
        columns, rows = zip(*self.places.values(), strict=True)
        return max(columns) + 1, max(rows) + 1

    def with_winning_lines(self, length: int) -> Self:
        """A copy whose `winning` pieces are those in a row, column or diagonal of `length` of one shade."""
        shades = {self.places[name]: shade for name, shade in self.pieces.items()}
        lines = (
            [(column + across * step, row + down * step) for step in range(length)]
            for (column, row), (across, down) in product(shades, [(1, 0), (0, 1), (1, 1), (1, -1)])
        )
        won = {spot for line in lines if len(set(map(shades.get, line))) == 1 for spot in line}
        return replace(self, winning=[name for name, spot in self.places.items() if spot in won])

    def svg(self) -> str:
        width, height = (_UNIT * count + 2 * _MARGIN for count in self.size)
        whole = height + _CAPTION * bool(self.caption)
        parts = [f'<rect width="{width}" height="{whole}" rx="6" fill="{WOOD}"/>']
        parts += self._points() if self.lines else self._squares()
        parts += [self._piece(name) for name in self.pieces]
        if self.caption:
            parts.append(_text(width / 2, height + 13, self.caption, 12, INK))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{whole}" role="img" '
            f'viewBox="0 0 {width} {whole}" font-family="sans-serif" text-anchor="middle">'
            f"{''.join(parts)}</svg>"
        )

    def _repr_svg_(self) -> str:
        return self.svg()

    def _centre(self, name: str) -> tuple[float, float]:
        column, row = self.places[name]
        return _MARGIN + _UNIT * (column + 0.5), _MARGIN + _UNIT * (row + 0.5)

    def _squares(self) -> list[str]:
        columns, rows = self.size
        # Where every square is a place, only a border tells them apart.
        border = f' stroke="{WOOD}"' * (len(self.places) == columns * rows)
        parts = []
        for name in self.places:
            left, top = (middle - _UNIT / 2 for middle in self._centre(name))
            parts.append(
                f'<rect x="{left:g}" y="{top:g}" width="{_UNIT}" height="{_UNIT}" fill="{SQUARE}"{border}/>'
            )
            parts.append(_text(left + 6, top + 8, name, 8, "#1f2b19"))
        frame = f'x="{_MARGIN}" y="{_MARGIN}" width="{_UNIT * columns}" height="{_UNIT * rows}"'
        return [*parts, f'<rect {frame} fill="none" stroke="{INK}"/>']

    def _points(self) -> list[str]:
        path = "".join(
            "M{:g} {:g}L{:g} {:g}".format(*self._centre(a), *self._centre(b)) for a, b in self.lines
        )
        parts = [f'<path d="{path}" stroke="{INK}" stroke-width="2"/>']
        for name in self.places:
            if name not in self.pieces:
                x, y = self._centre(name)
                parts += [
                    f'<circle cx="{x:g}" cy="{y:g}" r="11" fill="{WOOD}"/>',
                    _text(x, y + 4, name, 11, INK),
                ]
        return parts

    def _piece(self, name: str) -> str:
        (x, y), shade = self._centre(name), self.pieces[name]
        body, mark = _SHADES[shade]
        at = f'cx="{x:g}" cy="{y:g}"'
        if name in self.crowned:
            kind, face = "king", f'<path d="M{x:g} {y:g}{_CROWN}" fill="#e0a820" stroke="#6b4e05"/>'
        elif self.lines:
            kind, face = "piece", _text(x, y + 4, name, 11, mark)
        else:
            kind, face = "piece", f'<circle {at} r="10" fill="none" stroke="{mark}" opacity=".45"/>'
        if name in self.winning:
            face += f'<circle {at} r="18" fill="none" stroke="#c62f1f" stroke-width="3"/>'
        return (
            f"<g><title>{shade} {kind} on {escape(name)}</title>"
            f'<circle {at} r="15" fill="{body}" stroke="#17171a" stroke-width="1.2"/>{face}</g>'
        )


def _text(x: float, y: float, text: str, size: int, colour: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size}" fill="{colour}">{escape(text)}</text>'
