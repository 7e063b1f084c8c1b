"""Where one game ends and the next begins. Many have no result to end them, and some no tags to begin."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator

from snowball.engine.game.interface import Board
from snowball.engine.game.reading.dialect import Dialect
from snowball.engine.game.reading.tokens import Token, Tokenizer, starts_with_tag, tag_parts
from snowball.engine.game.reading.written import WrittenGame
from snowball.engine.game.transcript import unescaped
from snowball.errors import FileError, PositionError, brief

MAX_NESTING = 100
MAX_GAME_SIZE = 1_000_000

_SPELLINGS = {name.lower(): name for name in ("FEN", "GameType", "Result", "SetUp")}
# After a result, these still belong to its game until the line ends.
_AFTERWORDS = ("comment", "remark", "prose", "skip", "glyph")


def _tag(kind: str, text: str) -> tuple[str, str]:
    if kind == "fen":
        return "FEN", text.rstrip(",|`")
    name, value = tag_parts(text)
    return _SPELLINGS.get(name.lower(), name), unescaped(value)


class Grouping:
    """The written games in some lines, one at a time. `source` goes in messages."""

    def __init__(self, lines: Iterable[str], source: str, dialect: Dialect) -> None:
        self._tokenizer = Tokenizer(lines, source, dialect.tokens)
        self._source, self._dialect = source, dialect
        # A game that has ended is held until the next begins, as notes may still follow it.
        self._ended: WrittenGame | None = None
        # Lines of remarks go with whatever comes next.
        self._asides: list[str] = []
        self._begin(1)

    def _begin(self, number: int) -> None:
        self._game = WrittenGame(number, self._dialect)
        self._is_double_spaced = False
        self._followed: tuple[int, Board | None] | None = None  # a count of its words, and the board then

    def _next_game(self) -> WrittenGame:
        """Begin another, and return the last."""
        game = self._game
        self._begin(game.number + 1)
        return game

    def __iter__(self) -> Iterator[WrittenGame]:
        while numbered := self._tokenizer.next_line():
            number, line = numbered[0], numbered[1].strip().lstrip("\ufeff")
            if not line or line.startswith("```"):
                continue
            # A star before a move is a list's bullet, and not a result.
            is_bullet = line.startswith("* ") and line[2].isalnum() and not self._game.has_header
            tokens: Iterable[Token] = self._tokenizer.tokens(line, number, 2 if is_bullet else 0)
            if line.startswith(("%", "#", ";")):
                tokens = [("aside", line.lstrip("%#;"), number, line)]
            elif self._dialect.has_game_lines and not starts_with_tag(line):
                may_end = self._may_end_before(number)
                is_tried = may_end or self._dialect.looks_like_position(line)
                if fen := is_tried and self._dialect.position_in(line):
                    tokens = [("fen", fen, number, fen), *self._tokenizer.tokens(line, number, len(fen))]
                elif may_end and self._starts_game(tokens := list(tokens), line) and self._game.begun:
                    yield self._next_game()
            yield from self._take(tokens)
        yield from self._last_games()

    def _take(self, tokens: Iterable[Token]) -> Iterator[WrittenGame]:
        for kind, text, line, raw in tokens:
            is_tag = kind == "tag" or (kind == "fen" and not self._game.open_variations)
            name, value = _tag(kind, text) if is_tag else ("", "")
            if self._ends_before_tag(name, line) if is_tag else (kind == "one" and self._ends_before_one()):
                yield self._next_game()
            game, ended = self._game, self._ended

            if kind == "aside":
                self._asides.append(text)
            elif self._asides:
                self._add_asides()
            if is_tag:
                self._is_double_spaced |= len(game.tags) == 1 and line > game.last_line + 1
                game.has_header |= kind == "tag"
                game.add_tag(name, value, line)
            elif ended and ended.last_line == line and kind in _AFTERWORDS and not game.open_variations:
                ended.add(kind, text, line, raw)
            elif kind != "aside":
                game.add(kind, text, line, raw)
            if kind in ("aside", "remark"):
                self._doubt_remark(text, line, raw)
            if ended and game.begun:
                yield ended
                self._ended = None

            game.size += len(text) + 1
            if game.size > MAX_GAME_SIZE:
                limit = f"the limit of {MAX_GAME_SIZE:,} characters"
                raise self._refusal(line, f"game {game.number} is longer than {limit}")
            if len(game.open_variations) > MAX_NESTING:
                raise self._refusal(line, f"variations are nested more than {MAX_NESTING} deep")
            if game.result:
                self._ended = self._next_game()

    def _refusal(self, line: int, reason: str) -> FileError:
        return FileError(f"{self._source}, line {line}: {reason}")

    def _add_asides(self) -> None:
        for text in self._asides:
            self._game.add_comment(text)
        self._asides.clear()

    def _doubt_remark(self, text: str, line: int, raw: str) -> None:
        """Books also put a semicolon between moves."""
        if self._game.words and raw.removesuffix(text).endswith(";") and not self._game.open_variations:
            first = self._dialect.tokens.match(text)
            if first and first.lastgroup in ("moves", "number"):
                self._game.add_warning(line, f"{brief(text.strip())} follows a ; and is read as a comment")

    def _last_games(self) -> Iterator[WrittenGame]:
        self._add_asides()
        game, ended = self._game, self._ended
        if ended:
            ended.take_notes(game)
            yield ended
        if game.begun or game.open_variations:
            yield game
        elif game.prose and not ended:
            line, words = next(iter(game.prose.items()))
            raise FileError(f"{self._source} has no games or FENs; line {line} is {brief(' '.join(words))}")

    def _ends_before_one(self) -> bool:
        """Some number both of the first two moves `1.`."""
        return len(self._game.words) > (self._game.setup_at or 0) + 1 and not self._game.open_variations

    def _ends_before_tag(self, name: str, line: int) -> bool:
        game = self._game
        if game.words or game.errors or game.open_variations:
            return True
        if name not in game.tags:
            return bool(game.tags) and not game.has_header and line > game.last_line
        # A tag may be repeated within a game, so a game with no moves needs another sign of its end.
        after_position = "FEN" in game.tags and name in ("FEN", next(iter(game.tags)))
        return after_position or (line > game.last_line + 1 and not self._is_double_spaced)

    def _may_end_before(self, line: int) -> bool:
        """Without tags, a game may end with any line; and with them, at an empty line among its moves."""
        game = self._game
        after_gap = bool(game.words) and line > game.last_line + 1
        return not game.open_variations and (after_gap or not game.has_header)

    def _board_so_far(self) -> Board | None:
        """None, if no move can follow."""
        if not self._followed:
            self._followed = 0, None
            with contextlib.suppress(PositionError):
                fen = self._game.tags.get("FEN")
                self._followed = 0, self._dialect.start(fen)[0] if fen else self._dialect.usual_start
        count, board = self._followed
        board = board and self._dialect.replay(board, self._game.words[count:]).end
        self._followed = len(self._game.words), board
        return board

    def _starts_game(self, tokens: list[Token], line: str) -> bool:
        """Whether this line is another game, or the last one wrapped. The reading that gets further wins."""
        game, dialect, alone = self._game, self._dialect, WrittenGame(0, self._dialect)
        is_later_move = False
        for token in itertools.takewhile(lambda token: token[0] not in ("tag", "result"), tokens):
            is_dotted = token[0] == "number" and "." in token[1]
            if is_dotted and game.begun and not (alone.is_numbered or alone.open_variations or alone.prose):
                is_later_move = True
            alone.add(*token)
        anew = dialect.replay(dialect.usual_start, alone.words)
        # A move's number has at most two moves to itself, so one with more numbers a game in a list.
        numbers = [token for token in tokens if token[0] == "number"]
        is_listed = numbers == tokens[:1] and len(anew.moves) > 2 and not game.has_header
        if is_later_move and not is_listed:
            return False
        if not alone.words:
            if alone.prose and game.tags and not game.words and tokens[0][2] == game.last_line + 1:
                self._refuse_line(line, tokens[0][2])
            return False
        board = self._board_so_far() if game.begun else None
        onward = board and dialect.replay(board, alone.words)
        goes_on = (game.is_numbered or game.has_header) and tokens[0][1].rstrip(".)") != "1" and not is_listed
        if onward and len(onward.moves) > len(anew.moves):
            return False
        if not (anew.moves or goes_on or dialect.board.move_pattern):
            self._refuse_line(line, tokens[0][2])
        if not onward:
            return bool(anew.moves) or not goes_on
        # A short line that is legal both ways, and finishes the game, is most likely its end.
        finishes = onward.end and onward.end.outcome and len(line) < game.size / 2
        return len(anew.moves) > len(onward.moves) or not (goes_on or finishes)

    def _refuse_line(self, line: str, number: int) -> None:
        """In a list of positions, or where any word may be a move, prose may be a position with a fault."""
        try:
            self._dialect.start(line)
        except PositionError as error:
            raise self._refusal(number, f"{error}; nor does a game start {brief(line, 16)}") from None
