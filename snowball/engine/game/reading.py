"""Records of any game: transcripts as they are written here, and lines of a position or a game each."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from snowball.engine.game.interface import Board
from snowball.engine.game.transcript import MARKS, RESULTS, Problem, Transcript, unescaped
from snowball.errors import FileError, PositionError, brief
from snowball.support.files.text import as_typed, read_text, user_path
from snowball.support.limits import MAX_BOOK_BYTES

# A comment may run over several lines, which then count as one.
_LINE = re.compile(r"^(?:\{[^{}]*+\}|.)++", re.MULTILINE)
_TAG = r'\[\s*+(?P<name>[A-Za-z]\w*+)\s*+["“](?P<value>(?:[^"”\\]|\\.|”(?!\s*+\]))*+)["”]\s*+\]'
_TOKEN = re.compile(
    rf"{_TAG}|\{{(?P<comment>[^{{}}]*+)\}}|(?<!\S)[#%;].*|[0-9]++\.++(?![0-9])|(?P<word>\S[^\s{{]*+)"
)
_STARTS_WITH_TAG = re.compile(rf"\s*+{_TAG}")
_GOES_ON = re.compile(r"\s*+(?:\{|(?!1\.)[0-9]++\.)")  # with a comment, or the number of a later move
_SCORE = re.compile(r"([0-9]{1,4})-([0-9]{1,4})")


def _result_of(text: str) -> str | None:
    """A result may also be each side's points, such as 33-31."""
    if text in RESULTS or not (score := _SCORE.fullmatch(text)):
        return text if text in RESULTS else None
    first, second = map(int, score.groups())
    return "1-0" if first > second else "0-1" if first < second else "1/2-1/2"


@dataclass
class _Draft:
    """A game as far as it has been read. `board` follows its moves."""

    number: int
    game: Transcript
    board: Board
    has_words: bool = False
    has_result: bool = False

    def read(self, text: str, line: int) -> None:
        for token in _TOKEN.finditer(text):
            try:
                if token["name"]:
                    self._tag(token["name"], unescaped(re.sub(r'\\(["\\])', r"\1", token["value"])))
                elif token["comment"] and not self.game.errors:
                    ply, said = len(self.game.moves), unescaped(" ".join(token["comment"].split()))
                    self.game.comments[ply] = " ".join(filter(None, (self.game.comments.get(ply), said)))
                elif word := as_typed(token["word"] or "").strip(",;"):
                    self._word(word, is_last=token.end() == len(text))
            except PositionError as error:
                at = line + text.count("\n", 0, token.start())
                self.game.errors.append(Problem(self.number, at, token["word"] or "", str(error)))

    def _tag(self, name: str, value: str) -> None:
        self.game.tags[name] = value
        if name.lower() == "fen":
            if self.game.moves:
                raise PositionError("a FEN tag must come before the moves")
            self.board = self.game.start = type(self.board)(value)
        elif name.lower() == "result":
            self.game.result = _result_of(value) or "*"

    def _word(self, word: str, is_last: bool) -> None:
        self.has_words, result = True, _result_of(word)
        # Some games write a move as others write a score.
        is_score = result and is_last and self.game.moves and word not in self.board.legal_moves
        if result and (word in RESULTS or is_score):
            self.has_result, self.game.result = True, self.game.result if word == "*" else result
        elif not self.game.errors:
            self._moves(word)

    def _moves(self, word: str) -> None:
        bare = word.rstrip("!?")
        # A game's own notation may end as a mark does.
        if not bare or (bare != word and word in self.board.legal_moves):
            bare = word
        for move in self.board.parse_moves(bare):
            self.game.moves.append(move)
            self.board = self.board.play(move)
        if (mark := word.removeprefix(bare)) in MARKS:
            self.game.marks[len(self.game.moves)] = mark

    def takes(self, text: str, after_gap: bool) -> bool:
        """Whether this line belongs to the game. Without tags, a game is one line."""
        if tag := _STARTS_WITH_TAG.match(text):
            return bool(self.game.tags) and not self.has_words and tag["name"] not in self.game.tags
        is_open = bool(self.game.tags) and not (self.has_words and after_gap)
        return not self.has_result and (is_open or bool(_GOES_ON.match(text)))

    def finished(self) -> Transcript:
        if not (self.game.tags or self.has_result) and self.game.moves and (outcome := self.board.outcome):
            first, second = self.board.game.sides
            self.game.result = {first: "1-0", second: "0-1", None: "1/2-1/2"}[outcome.winner]
        return self.game


def _begin(board: type[Board], number: int, text: str, line: int) -> _Draft:
    """From tags, a position, moves from the start, or a position and one word of moves."""

    def draft(start: Board, rest: str) -> _Draft:
        begun = _Draft(number, Transcript(start, []), start)
        begun.read(rest, line)
        return begun

    if _STARTS_WITH_TAG.match(text):
        return draft(board(), text)
    try:
        return draft(board(text), "")
    except PositionError as error:
        if (from_start := draft(board(), text)).game.moves:
            return from_start
        *position, moves = text.rsplit(None, 1)
        with contextlib.suppress(PositionError):
            if position and (from_position := draft(board(*position), moves)).game.moves:
                return from_position
        raise PositionError(f"{error}; nor does a game start {brief(text, 16)}") from None


def read_transcripts(board: type[Board], path: str | os.PathLike[str]) -> Iterator[Transcript]:
    """The games and positions of a file, for the game of this `Board` class.

    A game that cannot be replayed has `errors`. A line that begins neither raises `FileError`.
    """
    whole, draft, line, at = read_text(user_path(path), MAX_BOOK_BYTES), None, 1, 0
    for found in _LINE.finditer(whole):
        after_gap = whole.endswith("\n\n", 0, found.start())
        line, at, text = line + whole.count("\n", at, found.start()), found.start(), found[0].strip()
        # A game's own text may hold a #, so a remark needs a space before it.
        bare = text if "{" in text or text.startswith("[") else re.split(r"(?:^|\s)#|^% ", text)[0].strip()
        if not as_typed(bare).strip(" \t,;%"):
            continue
        if draft and draft.takes(bare, after_gap):
            draft.read(bare, line)
            continue
        if draft:
            yield draft.finished()
        try:
            draft = _begin(board, draft.number + 1 if draft else 1, bare, line)
        except PositionError as error:
            raise FileError(f"{path}, line {line}: {error}") from None
    if draft:
        yield draft.finished()
