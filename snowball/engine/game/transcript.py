"""The record of one game, of any kind, and its text in the style of PDN."""

from __future__ import annotations

import functools
import html
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from snowball.engine.game.interface import Board, Move
from snowball.errors import SettingError, brief, unknown
from snowball.support.files.atomic import replacing
from snowball.support.files.text import as_typed

RESULTS = ("1-0", "0-1", "1/2-1/2", "0-0", "*")
MARKS = ("!!", "!", "!?", "?!", "?", "??")
_WIDTH = 79
_TAG_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# These tags are written from `start` and `result`, so that the text cannot contradict itself.
_DERIVED = {"fen", "setup", "result"}

# PDN has no escape for a brace or a line end. `&#125;` is plain text to other programs, and we read it back.
_UNSAFE = r"&(?=#[0-9])|[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff]"
_UNSAFE_IN_TAG = re.compile(_UNSAFE)
_UNSAFE_IN_COMMENT = re.compile(rf"{_UNSAFE}|[{{}}]|[^\S ]|\A | \Z|(?<= ) ")
_REFERENCE = re.compile(r"&#([0-9]{1,5});")
_POINTS = r"([0-9]{1,4}(?:\.5)?)"
_SCORE = re.compile(rf"{_POINTS}[-:]{_POINTS}")


def _points(text: str) -> tuple[float, float] | None:
    score = _SCORE.fullmatch(
        re.sub("1[/\u2044]2", "0.5", "".join(as_typed(text.replace("\u00ad", "-")).split()))
    )
    return (float(score[1]), float(score[2])) if score else None


@functools.lru_cache(maxsize=256)
def result_of(text: str) -> str:
    """The standard form of a result, which may be each side's points, such as 2-0 or 33-31."""
    if not (points := _points(text)):
        return "1/2-1/2" if text.strip() in ("1/2", "½", "0.5") else "*"
    first, second = points
    return "1-0" if first > second else "0-1" if first < second else "1/2-1/2" if first else "0-0"


def _reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def unescaped(text: str) -> str:
    """Undo the character references in a tag or comment that was written here."""
    return _REFERENCE.sub(lambda found: chr(int(found[1])), text) if "&#" in text else text


def _tag(name: str, value: str) -> str:
    if not (isinstance(name, str) and _TAG_NAME.fullmatch(name)):
        raise SettingError(f"a tag's name is one word of letters and digits, not {brief(name)}")
    value = _UNSAFE_IN_TAG.sub(_reference, value).replace("\\", "\\\\").replace('"', '\\"')
    return f'[{name} "{value}"]'


def _comment(text: str) -> list[str]:
    """In pieces that may be wrapped. None starts like a tag or a `%` line, to spare simple readers."""
    return re.split(r" (?![\[%])", "{" + _UNSAFE_IN_COMMENT.sub(_reference, text) + "}")


def _wrapped(words: Iterable[str]) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + len(word) >= _WIDTH:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    yield line


@dataclass(frozen=True)
class Problem:
    """An error or warning about a game that was read. `move` is the move as it was written, or empty."""

    game: int
    line: int
    move: str
    reason: str

    def __str__(self) -> str:
        return f"game {self.game}, line {self.line}: {self.reason}"


@dataclass(eq=False, repr=False)
class Transcript:
    """A game: where it starts, its moves, and what is said about it. Its `str` is its PDN.

    `result` is `1-0` if the side that starts the game won, or `0-1`, `1/2-1/2`, `0-0` (both forfeit) or `*`.
    `comments[n]` follows n moves, and `marks[n]`, such as `?!`, is on the nth. If a game read from a file has
    `errors`, `moves` holds the moves before the first one. Two transcripts are equal if they would be written
    alike, in any order of tags.
    """

    start: Board
    moves: list[Move]
    tags: dict[str, str] = field(default_factory=dict)
    result: str = "*"
    comments: dict[int, str] = field(default_factory=dict)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    marks: dict[int, str] = field(default_factory=dict)

    def boards(self) -> list[Board]:
        """The start, then the board after each move."""
        boards = [self.start]
        for move in self.moves:
            boards.append(boards[-1].play(move))
        return boards

    @property
    def end(self) -> Board:
        """The board after the last move."""
        return self.boards()[-1]

    def _header(self) -> dict[str, str]:
        derived = _DERIVED.union(map(str.lower, self.start.game.tags))
        tags = {name: str(value) for name, value in self.tags.items() if str(name).lower() not in derived}
        # A score such as 33-31 says more than the result, and stays while they agree.
        score = str(self.tags.get("Result", ""))
        is_score = result_of(score) == self.result and sum(_points(score) or ()) > 2
        tags["Result"] = score if is_score else self.result
        tags.update(self.start.game.tags)
        if self.start != type(self.start)():
            tags.update(SetUp="1", FEN=self.start.fen())
        return tags

    def _words(self) -> Iterator[str]:
        if self.comments.get(0):
            yield from _comment(self.comments[0])
        for index in range(len(self.moves)):
            move = f"{self.moves[index]}{self.marks.get(index + 1, '')}"
            # Either side's first move is `1.`, as in the published collections; some readers trip on `1...`.
            yield move if index % 2 else f"{index // 2 + 1}. {move}"
            if self.comments.get(index + 1):
                yield from _comment(self.comments[index + 1])
        yield self.result

    def __str__(self) -> str:
        if self.result not in RESULTS:
            raise unknown("result", self.result, RESULTS)
        if stray := [place for place in self.comments if place not in range(len(self.moves) + 1)]:
            raise SettingError(f"a comment follows 0 to {len(self.moves)} moves here, not {brief(stray[0])}")
        if odd := [mark for mark in self.marks.values() if mark not in MARKS]:
            raise unknown("mark", odd[0], MARKS)
        tags = (_tag(name, value) for name, value in self._header().items())
        return "\n".join([*tags, "", *_wrapped(self._words())])

    def _content(self) -> tuple[object, ...]:
        comments = {place: text for place, text in self.comments.items() if text}
        marks = [self.marks.get(ply) for ply in range(1, len(self.moves) + 1)]
        return self.start, list(self.moves), self._header(), comments, marks

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transcript) and self._content() == other._content()

    def __repr__(self) -> str:
        first, second = (self.tags.get(side) for side in self.start.game.sides)
        parts = [f"{brief(first, 30)} against {brief(second, 30)}"] if first and second else []
        parts += [f"{len(self.moves)} move{'s' * (len(self.moves) != 1)}", self.result]
        parts += [f"{len(self.errors)} error{'s' * (len(self.errors) != 1)}"] if self.errors else []
        return f"<Transcript {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        text = html.escape("\n".join([str(self), *map(str, self.errors), *map(str, self.warnings)]))
        return (
            '<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">'
            f'{self.end._repr_svg_() or ""}<pre style="white-space:pre-wrap">{text}</pre></div>'
        )


def write_transcripts(path: str | os.PathLike[str], games: Iterable[Transcript]) -> None:
    """Write games as UTF-8, one at a time. The file appears whole or not at all."""
    with replacing(path) as file:
        for game in [games] if isinstance(games, Transcript) else games:
            if not isinstance(game, Transcript):
                raise SettingError(f"a game to write is a Transcript, not {brief(game)}")
            file.write(f"{game}\n\n".encode())
