"""Lines of a record as tokens, with the spellings that files, books and web pages really use."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from snowball.errors import FileError

MAX_COMMENT = 100_000

# The kind (a group of `token_pattern`, `comment`, `unclosed` or `aside`), the text, its line, and the text
# with the punctuation and space that led up to it.
Token = tuple[str, str, int, str]

NOTHING = "(?!)"
DASH = r"[-\u00ad\u2010-\u2015\u2212]"
HALF = r"(?:1/2|1\u20442|½|0\.5)"
# Joined files have byte order marks inside, and DOS ends a file with \x1a.
GAP = r"[\s,|`\"“”\u200b\u200e\u200f\ufeff\x1a]"
DOTS = r"[.…]"
_QUOTE = r"[\"“”„]"
_TAG = rf"""\[\s*+[A-Za-z][A-Za-z0-9_]*+\s*+(?:
      "(?:[^"\\]|\\.)*+"\s*+\] | {_QUOTE}.*?(?:{_QUOTE}\s*+\]|$) | '[^'\[]*+'\s*+\])
    | \[\s*+(?i:FEN|GameType|Result)\s[^\[\]]*+\]"""

starts_with_tag = re.compile(rf"{GAP}*+(?:{_TAG})", re.VERBOSE).match
_TAG_LINE = re.compile(r'\s*+\[[A-Za-z]\w*+ ".*"\]')
_TAG_PARTS = re.compile(r"\[\s*(\w+)\s*(.*)")
_ESCAPE = re.compile(r'\\(["\\])')


def token_pattern(moves: str, word: str, number: str, result: str, fen: str = NOTHING) -> re.Pattern[str]:
    """From a game's patterns: for a run of `moves`, and for any other `word` that must be one.

    One token for a run is most of the reader's speed. A `;` starts a remark, unless only moves follow it.
    """
    moves, word, number, result, fen = (f"(?-x:{each})" for each in (moves, word, number, result, fen))
    return re.compile(
        rf"""{GAP}*+(?:
          (?P<moves>{moves})
        | (?P<one>1\.(?!\s*+{DOTS}))
        | (?P<tag>{_TAG})
        | (?P<result>\*(?!\*)|{result})
        | (?P<setup>/\s*+(?i:FEN)\b[^/]*+/?)
        | (?P<glyph>\$[0-9]++ | \([!?]{{1,2}}\) | [!?]++)
        | (?P<brace>\{{) | (?P<open>\() | (?P<close>\))
        | (?P<number>{number})
        | (?P<skip>[.…*]++ | $ | ;(?=(?:{GAP}|{moves}|{number}|{result}|[.*])*+(?:[;{{()]|$)))
        | (?:;|//|%|\#(?![0-9]++:?\s++[0-9]))(?P<remark>.*)
        | (?P<fen>{fen})
        | (?P<word>{word})
        | (?P<prose>[^\s{{()](?:[^\s{{()\[,;|]|[,;](?!\S))*+)
        )""",
        re.VERBOSE,
    )


def tag_parts(text: str) -> tuple[str, str]:
    """The name and value in a `tag` token."""
    found = _TAG_PARTS.match(text)
    assert found
    value = found[2].removesuffix("]").rstrip()
    if value.startswith(tuple("\"'“”„")):
        value = value[1:-1] if value.endswith(tuple("\"'“”")) else value[1:]
    return found[1], _ESCAPE.sub(r"\1", value) if "\\" in value else value


class Tokenizer:
    """Gives lines with their numbers, and the tokens of each. `source` goes in messages."""

    def __init__(self, lines: Iterable[str], source: str, pattern: re.Pattern[str]) -> None:
        self._lines, self._source, self._pattern = enumerate(lines, 1), source, pattern
        self._put_back: deque[tuple[int, str]] = deque()

    def next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def tokens(self, line: str, number: int, at: int = 0) -> Iterator[Token]:
        """A comment may run over several lines, which then count as one."""
        while at < len(line):
            found = self._pattern.match(line, at)
            assert found and found.lastgroup
            kind, at = found.lastgroup, found.end()
            if kind != "brace":
                yield kind, found[kind], number, found[0]
            elif (end := line.find("}", at, at + MAX_COMMENT + 1)) >= 0:
                yield "comment", line[at:end], number, f" {line[at:end]}"
                at = end + 1
            else:
                token, number, line = self._long_comment(line[at:], number)
                yield token
                at = 0

    def _long_comment(self, start: str, first: int) -> tuple[Token, int, str]:
        """A comment over several lines, then its last line's number and what is left of that line.

        A lost `}` must not swallow the games that follow. So if tags come, and then no `}` before the next
        `{`, the comment is unclosed and reading goes on from those tags.
        """
        parts, size = [start], len(start)
        from_tags: list[tuple[int, str]] = []
        while size <= MAX_COMMENT and (numbered := self.next_line()):
            number, line = numbered
            inside, closed, rest = line.partition("}")
            size += len(inside) + 1
            parts.append(inside)
            if from_tags or _TAG_LINE.match(inside):
                from_tags.append(numbered)
                if "{" in inside:
                    break
            if closed and size <= MAX_COMMENT:
                text = " ".join(parts)
                return ("comment", text, first, f" {text}"), number, rest
        if size > MAX_COMMENT and not from_tags:
            limit = f"the limit of {MAX_COMMENT:,} characters; is a }} missing?"
            raise FileError(f"{self._source}, line {first}: a comment is longer than {limit}")
        self._put_back.extendleft(reversed(from_tags))
        text = " ".join(parts[: len(parts) - len(from_tags)])
        return ("unclosed", text, first, f" {text}"), first, ""
