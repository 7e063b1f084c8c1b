"""One game as it is written, and the transcript that the rules make of it, with every fault put in words."""

from snowball.engine.game.interface import Board
from snowball.engine.game.reading.dialect import Dialect, Replay
from snowball.engine.game.transcript import MARKS, RESULTS, Problem, Transcript, result_of, unescaped
from snowball.errors import PositionError, brief

_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}


class WrittenGame:
    """The words of the main line, and all other text as comments, by the number of words before them."""

    def __init__(self, number: int, dialect: Dialect) -> None:
        self.number, self.dialect = number, dialect
        self.tags: dict[str, str] = {}
        self.tag_lines: dict[str, int] = {}
        self.has_header = False  # a bare position is no header
        self.words: list[str] = []
        self.word_lines: list[int] = []
        self.is_numbered = False
        self.comments: dict[int, list[str]] = {}
        self.prose: dict[int, list[str]] = {}  # by line
        self.result: str | None = None
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self.open_variations: list[int] = []  # their lines
        self.variations: list[int] = []  # their lines
        self.setup_at: int | None = None
        self.size = self.last_line = 0
        self._quoted: list[str] = []  # the pieces of a variation, or of prose, that is being read
        self._has_marks = False

    @property
    def begun(self) -> bool:
        return bool(self.tags or self.words or self.result or self.errors)

    def add_error(self, line: int, reason: str, move: str = "") -> None:
        self.errors.append(Problem(self.number, line, move, reason))

    def add_warning(self, line: int, reason: str, move: str = "") -> None:
        self.warnings.append(Problem(self.number, line, move, reason))

    def add_tag(self, name: str, value: str, line: int) -> None:
        self.last_line = line
        self.tag_lines.setdefault(name, line)
        if self.tags.setdefault(name, value) != value:
            self.add_warning(line, f"the tag {brief(name)} is repeated; the first is kept")
            self.add_comment(f"{name}: {value}")

    def add_comment(self, text: str) -> None:
        self._end_quote()
        if words := " ".join(text.split()):
            self.comments.setdefault(len(self.words), []).append(unescaped(words))

    def _quote(self, raw: str, line: int) -> None:
        self._quoted.append(raw if line == self.last_line else f" {raw}")

    def _end_quote(self) -> None:
        if self._quoted:
            text, self._quoted = "".join(self._quoted), []
            self.add_comment(text.lstrip(", \t"))

    def add(self, kind: str, text: str, line: int, raw: str) -> None:
        if kind == "unclosed":
            self.add_error(line, "a comment's { is never closed")
            self.add_comment(text)
        elif kind == "open" or self.open_variations:
            self._add_to_variation(kind, line, raw)
        elif kind in ("comment", "remark"):
            self.add_comment(text)
        elif kind in ("one", "number", "skip", "glyph"):
            self._add_sign(kind, text, line, raw)
        elif kind == "setup":
            self._quote(raw, line)
            if self.setup_at is None:
                self.setup_at = len(self.words)
                self.add_error(line, f"the setup command {brief(text)} is not read; start a new game there")
        elif kind in ("prose", "close") or self._is_in_prose(kind, text, line):
            self.prose.setdefault(line, []).append(text.strip())
            self._quote(raw, line)
        elif kind == "result":
            self.result = result_of(text)
        else:
            self._end_quote()
            words = self.dialect.words(text) if kind == "moves" else [text.rstrip(",;")]
            self.words += words
            self.word_lines += [line] * len(words)
            self._has_marks |= "?" in text or "!" in text
        self.last_line = line

    def _add_to_variation(self, kind: str, line: int, raw: str) -> None:
        self._quote(raw, line)
        if kind == "open":
            if not self.open_variations and line not in self.variations[-1:]:
                self.variations.append(line)
            self.open_variations.append(line)
        elif kind == "close":
            self.open_variations.pop()

    def _add_sign(self, kind: str, text: str, line: int, raw: str) -> None:
        """A move's number, a glyph or punctuation."""
        self.is_numbered |= kind in ("one", "number")
        mark = _GLYPHS.get(text, text.strip("()"))
        if self._quoted and line in self.prose and kind != "one":
            self._quote(raw, line)
        elif mark in MARKS and self.words and not self.words[-1].endswith(("!", "?")):
            self.words[-1] += mark
            self._has_marks = True
        elif kind == "glyph":
            self.add_comment(text)

    def _is_in_prose(self, kind: str, text: str, line: int) -> bool:
        """A score or a range of pages in a title is not the game's first move, nor is a lone number."""
        if line not in self.prose:
            return False
        if self.words or self.tags:
            return text.rstrip(", ").isdigit()
        return kind != "moves" or self.dialect.count_moves(text) == 1

    def take_notes(self, other: "WrittenGame") -> None:
        """Take the text that follows the last game."""
        self._end_quote()
        other._end_quote()
        for comments in other.comments.values():
            self.comments.setdefault(len(self.words), []).extend(comments)
        self.prose.update(other.prose)
        self.variations += other.variations

    def _start(self) -> Board | None:
        """Where the game starts; or None, with an error noted."""
        try:
            for name, value in self.tags.items():
                if warning := self.dialect.check_tag(name, value):
                    self.add_warning(self.tag_lines[name], warning)
            if not self.tags.get(name := "FEN", "").strip():
                return self.dialect.usual_start
            board, warnings = self.dialect.start(self.tags[name])
        except PositionError as error:
            self.add_error(self.tag_lines[name], str(error))
            return None
        for warning in warnings:
            self.add_warning(self.tag_lines[name], warning)
        return board

    def _result(self, played: Replay) -> str:
        tag = self.tags.get("Result", "*")
        tagged, last = result_of(tag), result_of(played.score) if played.score else self.result
        end = played.end if last is None and played.moves and not self.has_header else None
        if end and end.outcome:
            return RESULTS[(*end.game.sides, None).index(end.outcome.winner)]
        if last is None or last == "*":
            if tagged == "*" and tag.strip("*?- "):
                self.add_warning(self.tag_lines["Result"], f"the Result tag {brief(tag)} is read as *")
                self.add_comment(tag)
            return tagged
        if tagged not in ("*", last):
            reason = f"the Result tag is {tagged}, but the moves end in {last}, which is kept"
            self.add_warning(self.tag_lines["Result"], reason)
        if played.score:
            self.tags["Result"] = played.score
        return last

    def _report(self, played: Replay) -> None:
        for index, reason in played.doubts:
            self.add_warning(self.word_lines[index], reason, self.words[index].rstrip("!?"))
        if played.fault:
            index = len(played.plies) - 1
            self.add_error(self.word_lines[index], played.fault, self.words[index].rstrip("!?"))
        if self.open_variations:
            self.add_error(self.open_variations[0], "a variation's ( is never closed")
        elif lines := self.variations:
            more = f", as are more down to line {lines[-1]}" if len(lines) > 1 else ""
            self.add_warning(lines[0], f"a variation or other text in ( ) is read as a comment{more}")
        for line, words in self.prose.items():
            self.add_warning(line, f"{brief(' '.join(words))} is no move, and is read as a comment")

    def _comments_by_ply(self, played: Replay) -> dict[int, str]:
        """The words that could not be played end the last comment, so that nothing is lost."""
        self._end_quote()
        said: dict[int, list[str]] = {}
        for count, comments in self.comments.items():
            if count < len(played.plies):
                said.setdefault(played.plies[count], []).extend(comments)
        for count, word in enumerate(self.words[len(played.plies) - 1 :], len(played.plies)):
            said.setdefault(len(played.moves), []).extend([word, *self.comments.get(count, ())])
        return {ply: " ".join(parts) for ply, parts in said.items()}

    def _marks_by_ply(self, played: Replay) -> dict[int, str]:
        marks = {}
        for word, ply in zip(self.words, played.plies[1:], strict=False):
            mark = word.removeprefix(word.rstrip("!?"))
            if mark in MARKS and ply and played.moves[ply - 1] != word:
                marks[ply] = mark
        return marks

    def transcript(self) -> Transcript:
        start, played = self._start(), Replay([], [0])
        if start and (words := self.words[: self.setup_at]):
            played = self.dialect.replay(start, words)
        game = Transcript(start or self.dialect.usual_start, [*played.moves], self.tags, self._result(played))
        self._report(played)
        game.comments = self._comments_by_ply(played)
        game.marks = self._marks_by_ply(played) if self._has_marks else {}
        game.errors = sorted(self.errors, key=lambda problem: problem.line)
        game.warnings = sorted(self.warnings, key=lambda problem: problem.line)
        return game
