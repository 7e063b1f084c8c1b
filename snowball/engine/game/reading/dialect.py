"""All that the reader knows of a game: how a word is a move, a position or a result."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from snowball.engine.game.interface import Board, Move
from snowball.engine.game.reading.tokens import DASH, DOTS, GAP, HALF, NOTHING, token_pattern
from snowball.errors import PositionError
from snowball.support.files.text import as_typed

_MAX_POSITION_WORDS = 100
_NUMBER = rf"[0-9]{{1,4}}{DOTS}++"
_RESULT = rf"(?:1\s?{DASH}\s?0|0\s?{DASH}\s?[01]|{HALF}\s?{DASH}\s?{HALF})(?=[\s{{(),;.\"]|$)"
_SCORE = rf"[0-9]{{1,4}}\s?{DASH}\s?[0-9]{{1,4}}"
_ANY_WORD = r"(?:[^\s{()]|\([^\s{()]*+\))++"
_REST_OF_WORD = r"[^\s{()\[,;|\#$`\"“”\x1a]*+"


class Replay(NamedTuple):
    """What some words came to. `plies[n]` counts the moves in the first n, as far as they could be played."""

    moves: list[Move]
    plies: Sequence[int]
    # Why the next word could not be played.
    fault: str = ""
    # Where more moves may follow.
    end: Board | None = None
    # The last word, if it gave each side's points.
    score: str = ""
    # Words that were guessed at, by index, with what to say.
    doubts: Sequence[tuple[int, str]] = ()


class Dialect:
    """Made from a game's `Board`. A subclass may give its own patterns, and a faster replay."""

    # Whether a file may hold a game on each line, with nothing to show where one ends.
    has_game_lines = True

    def __init__(self, board: type[Board]) -> None:
        self.board, self.usual_start = board, board()
        self._move = f"(?i:{board.move_pattern})" if board.move_pattern else NOTHING
        self.tokens = self._tokens()
        self._find_words = re.compile(rf"{self._move}{_REST_OF_WORD}").findall
        # A line is replayed to see where it belongs, and again with its game.
        self._replay = functools.lru_cache(maxsize=8)(self._play)

    def _tokens(self) -> re.Pattern[str]:
        if self.board.move_pattern:
            # In a table, a move's number may have no dot.
            number = rf"{_NUMBER}|[0-9]{{1,4}}\)?(?={GAP}++(?=[A-Za-z]){self._move})"
            moves = rf"(?:(?!{number}|{_RESULT}){self._move}{_REST_OF_WORD}{GAP}*+)++"
            return token_pattern(moves, rf"{_SCORE}(?={GAP}*+(?:[{{;\#]|$))", number, _RESULT)
        # Any word may be a move, even one that starts as a move's number or a variation does.
        firsts = {str(move)[:1] for move in self.usual_start.legal_moves}
        starts = [r"[0-9]++\.[0-9]", *(re.escape(first) for first in firsts if first in "(*!?.$/")]
        moves = rf"(?!{_RESULT}|\*(?!\S))(?={'|'.join(starts)}){_ANY_WORD}"
        return token_pattern(moves, _ANY_WORD, _NUMBER, _RESULT)

    def words(self, run: str) -> list[str]:
        """The words in a `moves` token, each with any mark."""
        return self._find_words(run) or [run.rstrip(",;")]

    def count_moves(self, run: str) -> int:
        return len(re.findall(self._move, run))

    def check_tag(self, name: str, value: str) -> str:
        """Any warning; or `PositionError`, if the tag says that the record is of another game."""
        self.board.check_tag(name, value)
        return ""

    def start(self, fen: str) -> tuple[Board, list[str]]:
        """The board, and any warnings."""
        return self.board(fen), []

    def _board_in(self, text: str) -> Board | None:
        try:
            return self.board(text)
        except PositionError:
            return None

    def looks_like_position(self, line: str) -> bool:
        return bool(self.board.position_pattern and re.match(self.board.position_pattern, line, re.I))

    def position_in(self, line: str) -> str:
        """As much of a line's start as is a position. Moves or a remark may follow."""
        # A game's own text may hold a #, so the longest reading is tried first.
        bare = re.split(r"\s#", line)[0]
        ends = [len(bare)]
        if not self.replay(self.usual_start, bare.split(None, 1)[:1]).moves:
            gaps = itertools.islice(re.finditer(r"[\s,;#]++", bare), _MAX_POSITION_WORDS)
            ends += reversed([gap.start() for gap in gaps if gap.start()])
        for end in ends:
            if board := self._board_in(bare[:end]):
                # Some boards pass over what follows their text, and that would be lost.
                head = re.split("[;%]", bare[:end])[0]
                return head if self._board_in(head) == board else bare[:end]
        return bare if self.looks_like_position(bare) else ""

    def replay(self, start: Board, words: Sequence[str]) -> Replay:
        """Play until a word is no legal move."""
        return self._replay(start, tuple(words))

    def _play(self, board: Board, words: tuple[str, ...]) -> Replay:
        moves: list[Move] = []
        plies = [0]
        for word in words:
            # A game's own notation may end as a mark does, or look like a score.
            bare = as_typed(word).rstrip("!?") or word
            try:
                for move in board.parse_moves(word if bare != word and word in board.legal_moves else bare):
                    moves.append(move)
                    board = board.play(move)
            except PositionError as error:
                if moves and len(plies) == len(words) and re.fullmatch(_SCORE, word):
                    return Replay(moves, [*plies, len(moves)], score=word)
                return Replay(moves, plies, str(error))
            plies.append(len(moves))
        return Replay(moves, plies, end=board)
