"""Lines of PDN as tokens, with the spellings that files, books and web pages really use."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from snowball.errors import FileError

MAX_COMMENT = 100_000

# The kind (a group of `_TOKEN`, `comment`, `unclosed` or `aside`), the text, and its line.
Token = tuple[str, str, int]

_DASH = r"[-\u00ad\u2010-\u2015\u2212]"
# A colon is a capture too, but not as it stands in "Game 1: 11-15".
_JOIN = rf"(?:\s?(?:{_DASH}{{1,2}}|[xX×])\s?|:|\s:\s)"
_SQUARE = r"(?:[1-9][0-9]?|0[1-9])(?![0-9])"
_SCORE = rf"(?:1/2|1\u20442|½|0\.5|[012])\s?{_DASH}\s?(?:1/2|1\u20442|½|0\.5|[012])(?![0-9/])"
_MOVE = rf"(?!1\s?{_DASH}\s?1(?![0-9])){_SQUARE}(?:{_JOIN}{_SQUARE})++(?!/2|[xX×:][0-9]|{_DASH}[0-9])"
_GAP = r"[\s,|`\u200b\ufeff\x1a]"  # joined files have byte order marks inside, and DOS ends a file with \x1a
_DOTS = r"[.…]"
_PIECE = rf"K?\s?[0-9]+(?:\s?{_DASH}\s?K?[0-9]+)?"
_FIELD = rf"\s?:\s?[BWHF](?:\s?{_PIECE}(?:\s?,\s*+{_PIECE})*+,?)?"
_QUOTE = r"[\"“”„]"

_TOKEN = re.compile(
    rf"""{_GAP}*+(?:
      (?P<one>1\.(?!\s*+{_DOTS}))
    # One token for a run of moves is most of the reader's speed. A glued star marks an only move.
    | (?P<moves>(?:(?:(?!1\.)[0-9]{{1,4}}(?:\.++\s*+|\)?[\s|]++))?{_MOVE}[!?*.]*+{_GAP}*+)++)
    | (?P<tag>\[\s*+[A-Za-z][A-Za-z0-9_]*+\s*+(?:
          "(?:[^"\\]|\\.)*+"\s*+\] | {_QUOTE}.*?(?:{_QUOTE}\s*+\]|$) | '[^'\[]*+'\s*+\])
        | \[\s*+(?i:FEN|GameType|Result)\s[^\[\]]*+\])
    | (?P<result>\*(?!\*)|{_SCORE})
    | (?P<setup>/\s*+(?i:FEN)\b[^/]*+/?)
    | (?P<brace>\{{) | (?P<open>\() | (?P<close>\))
    | (?P<skip>[0-9]{{1,4}}{_DOTS}++ | [.…!?*]++ | \$[0-9]++ | ;(?=\s*+[0-9]) | $)
    | (?:;|//|[%\#](?!\S))(?P<remark>.*)
    | (?P<fen>(?i:["“']?[A-Z](?=\s?:\s?[BW]\s?(?:K?\s?[0-9]|:))(?:{_FIELD})++)[^\s;\#{{]*+)
    | (?P<garbled>(?:[0-9]{{1,2}}(?:[xX×]|{_DASH})(?![A-Za-z]{{3}})|[a-h][1-8][-x:][a-h][1-8])[^\s{{()]*+)
    | (?P<prose>[^\s{{()][^\s{{()\[]*+)
    )""",
    re.VERBOSE,
)
_TAG_LINE = re.compile(r'\s*+\[[A-Za-z]\w*+ ".*"\]')
_TAG_PARTS = re.compile(r"\[\s*(\w+)\s*(.*)")
_ESCAPE = re.compile(r'\\(["\\])')
_DRAW = re.compile(r"1/2|1\u20442|½|0\.5")

_WRITTEN_MOVE = rf"(?<![0-9])[0-9]{{1,2}}(?:{_JOIN}[0-9]{{1,2}})++"
find_moves = re.compile(_WRITTEN_MOVE).findall
find_marks = re.compile(rf"{_WRITTEN_MOVE}\**+([!?]*+)").findall  # one for each move, and most are empty


def tag_parts(text: str) -> tuple[str, str]:
    """The name and value in a `tag` token."""
    found = _TAG_PARTS.match(text)
    assert found
    value = found[2].removesuffix("]").rstrip()
    if value.startswith(tuple("\"'“”„")):
        value = value[1:-1] if value.endswith(tuple("\"'“”")) else value[1:]
    return found[1], _ESCAPE.sub(r"\1", value) if "\\" in value else value


def result_of(text: str) -> str:
    """The standard form of a result. Some programs count two points for a win."""
    points = re.sub(rf"\s|{_DASH}", "", text)
    if points == "11" or _DRAW.match(points):
        return "1/2-1/2"
    return {"10": "1-0", "20": "1-0", "01": "0-1", "02": "0-1", "00": "0-0"}.get(points, "*")


class Tokens:
    """The tokens of some lines. `name` goes in messages."""

    def __init__(self, lines: Iterable[str], name: str) -> None:
        self._lines, self._name = enumerate(lines, 1), name
        self._put_back: deque[tuple[int, str]] = deque()

    def _next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def __iter__(self) -> Iterator[Token]:
        while numbered := self._next_line():
            number, line = numbered
            if line.lstrip().startswith("```"):
                continue
            if line.lstrip().startswith(("%", "#", ";")):
                yield "aside", line.strip(), number
                continue
            at = 0
            while at < len(line):
                found = _TOKEN.match(line, at)
                assert found and found.lastgroup
                kind, at = found.lastgroup, found.end()
                if kind == "brace" and (end := line.find("}", at, at + MAX_COMMENT + 1)) >= 0:
                    yield "comment", line[at:end], number
                    at = end + 1
                elif kind == "brace":
                    token, number, line = self._long_comment(line[at:], number)
                    yield token
                    at = 0
                elif kind != "skip":
                    yield kind, found[kind], number

    def _long_comment(self, start: str, first: int) -> tuple[Token, int, str]:
        """A comment over several lines, then its last line's number and what is left of that line.

        A lost `}` must not swallow the games that follow. So if tags come, and then no `}` before the next
        `{`, the comment is unclosed and reading goes on from those tags.
        """
        parts, size = [start], len(start)
        from_tags: list[tuple[int, str]] = []
        while size <= MAX_COMMENT and (numbered := self._next_line()):
            number, line = numbered
            inside, closed, rest = line.partition("}")
            size += len(inside) + 1
            if from_tags or _TAG_LINE.match(inside):
                from_tags.append(numbered)
                if "{" in inside:
                    break
            parts.append(inside)
            if closed and size <= MAX_COMMENT:
                return ("comment", " ".join(parts), first), number, rest
        if size > MAX_COMMENT and not from_tags:
            limit = f"the limit of {MAX_COMMENT:,} characters"
            raise FileError(f"{self._name}, line {first}: a comment is longer than {limit}; is a }} missing?")
        self._put_back.extendleft(reversed(from_tags))
        return ("unclosed", "", first), first, ""
