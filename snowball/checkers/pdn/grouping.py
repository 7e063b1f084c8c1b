"""Tokens grouped game by game. Nothing here knows the rules."""

from collections.abc import Iterable, Iterator

from snowball.checkers.pdn.tokens import Token, find_marks, find_moves, result_of, tag_parts
from snowball.engine.game.transcript import MARKS, Problem, unescaped
from snowball.errors import FileError, brief

MAX_NESTING = 100
MAX_GAME_SIZE = 1_000_000

_SPELLINGS = {name.lower(): name for name in ("FEN", "GameType", "Result", "SetUp")}


class WrittenGame:
    """One game as it is written: its main line, without variations."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.tags: dict[str, str] = {}
        self.tag_lines: dict[str, int] = {}
        self.moves: list[str] = []
        self.move_lines: list[int] = []
        self.marks: dict[int, str] = {}
        self.comments: dict[int, list[str]] = {}
        self.prose: dict[int, list[str]] = {}  # by line
        self.result: str | None = None
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self.open_variations: list[int] = []  # their lines
        self.skipped_variations: list[int] = []  # their lines
        self.setup_ply: int | None = None
        self.size = self.last_line = 0
        self._double_spaced = False

    @property
    def begun(self) -> bool:
        return bool(self.tags or self.moves or self.result or self.errors)

    def add_error(self, line: int, reason: str, move: str = "") -> None:
        self.errors.append(Problem(self.number, line, move, reason))

    def add_warning(self, line: int, reason: str, move: str = "") -> None:
        self.warnings.append(Problem(self.number, line, move, reason))

    def ends_before(self, kind: str, name: str, line: int) -> bool:
        """Whether this token starts another game. Many games have no result to end them."""
        if kind == "one":
            return len(self.moves) > (self.setup_ply or 0) + 1 and not self.open_variations
        if kind != "tag":
            return False
        if self.moves or self.errors or self.open_variations:
            return True
        if name not in self.tags:
            return False
        # A tag may be repeated within a game, so a game with no moves needs another sign of its end.
        after_position = "FEN" in self.tags and name in ("FEN", next(iter(self.tags)))
        return after_position or (line > self.last_line + 1 and not self._double_spaced)

    def add_tag(self, name: str, value: str, line: int) -> None:
        self._double_spaced |= len(self.tags) == 1 and line > self.last_line + 1
        self.last_line = line
        self.tag_lines.setdefault(name, line)
        if self.tags.setdefault(name, value) != value:
            self.add_warning(line, f"the tag {brief(name)} is repeated; the first is kept")

    def add(self, kind: str, text: str, line: int) -> None:
        if kind == "unclosed":
            self.add_error(line, "a comment's { is never closed")
        elif kind == "open":
            self.open_variations.append(line)
        elif self.open_variations:
            if kind == "close":
                self.open_variations.pop()
            elif self.open_variations[0] not in self.skipped_variations[-1:]:
                self.skipped_variations.append(self.open_variations[0])
        elif kind == "setup":
            if self.setup_ply is None:
                self.setup_ply = len(self.moves)
                self.add_error(line, f"the setup command {brief(text)} is not read; start a new game there")
        elif kind in ("comment", "remark"):
            if words := " ".join(text.split()):
                self.comments.setdefault(len(self.moves), []).append(unescaped(words))
        elif kind in ("prose", "close") or self._in_heading(kind, text, line):
            self.prose.setdefault(line, []).append(text.strip())
        elif kind == "result":
            self.result = result_of(text)
        elif kind != "one":
            moves = find_moves(text) if kind == "moves" else [text]
            if kind == "moves" and ("?" in text or "!" in text):
                marks = enumerate(find_marks(text), len(self.moves) + 1)
                self.marks.update((ply, mark) for ply, mark in marks if mark in MARKS)
            self.moves += moves
            self.move_lines += [line] * len(moves)
        self.last_line = line

    def _in_heading(self, kind: str, text: str, line: int) -> bool:
        """A score or a range of pages in a title is not the game's first move."""
        if self.moves or self.tags or line not in self.prose or kind == "one":
            return False
        return kind != "moves" or len(find_moves(text)) == 1

    def take_notes(self, other: "WrittenGame") -> None:
        """Take the text that follows the last game."""
        for comments in other.comments.values():
            self.comments.setdefault(len(self.moves), []).extend(comments)
        self.prose.update(other.prose)
        self.skipped_variations += other.skipped_variations


def _tag(kind: str, text: str) -> tuple[str, str]:
    if kind == "fen":
        return "FEN", text.rstrip(",|`")
    name, value = tag_parts(text)
    return _SPELLINGS.get(name.lower(), name), unescaped(value)


def written_games(tokens: Iterable[Token], source: str) -> Iterator[WrittenGame]:
    # A game that has ended is held until the next begins, as notes may still follow it.
    written, ended = WrittenGame(1), None
    for kind, text, line in tokens:
        if kind == "aside":
            if not written.moves:
                continue
            kind = "prose"  # among the moves, such a line may hold some
        name = value = ""
        if kind == "tag" or (kind == "fen" and not written.open_variations):
            kind, (name, value) = "tag", _tag(kind, text)
        if written.ends_before(kind, name, line):
            yield written
            written = WrittenGame(written.number + 1)

        if kind == "tag":
            written.add_tag(name, value, line)
        elif ended and ended.last_line == line and kind in ("comment", "remark", "prose"):
            ended.add(kind, text, line)
        else:
            written.add(kind, text, line)
        if ended and written.begun:
            yield ended
            ended = None

        written.size += len(text) + 1
        if written.size > MAX_GAME_SIZE:
            limit = f"the limit of {MAX_GAME_SIZE:,} characters"
            raise FileError(f"{source}, line {line}: game {written.number} is longer than {limit}")
        if len(written.open_variations) > MAX_NESTING:
            raise FileError(f"{source}, line {line}: variations are nested more than {MAX_NESTING} deep")
        if written.result:
            written, ended = WrittenGame(written.number + 1), written

    if ended:
        ended.take_notes(written)
        yield ended
    if written.begun or written.open_variations:
        yield written
    elif written.prose and not ended:
        line, words = next(iter(written.prose.items()))
        raise FileError(f"{source} has no games or FENs; line {line} is {brief(' '.join(words))}")
