"""How checkers writes its moves, positions and results, and names its variants."""

import re
from collections.abc import Sequence

from snowball.checkers.board import Board
from snowball.checkers.fen import parse_fen
from snowball.checkers.pdn.replay import fitting, replay
from snowball.engine.game.interface import Board as AnyBoard
from snowball.engine.game.reading.dialect import Dialect, Replay
from snowball.engine.game.reading.tokens import DASH, DOTS, GAP, HALF, token_pattern
from snowball.engine.game.transcript import Transcript
from snowball.errors import PositionError, brief

# A colon is a capture too, but not as it stands in "Game 1: 11-15".
_JOIN = rf"(?:\s?(?:{DASH}{{1,2}}|[xX×])\s?|:|\s:\s)"
_SQUARE = r"(?:[1-9][0-9]?|0[1-9])(?![0-9])"
_MOVE = rf"(?!1\s?{DASH}\s?1(?![0-9])){_SQUARE}(?:{_JOIN}{_SQUARE})++(?!/2|[xX×:][0-9]|{DASH}[0-9])"
# A glued star marks an only move.
_MOVES = rf"(?:(?:(?!1\.)[0-9]{{1,4}}(?:\.++\s*+|\)?[\s|]++))?{_MOVE}[!?*.]*+{GAP}*+)++"
_GARBLED = rf"(?:[0-9]{{1,2}}(?:[xX×]|{DASH})(?![A-Za-z]{{3}})|[a-h][1-8][-x:][a-h][1-8])[^\s{{()]*+"
# Some programs count two points for a win.
_RESULT = rf"(?:{HALF}|[012])\s?{DASH}\s?(?:{HALF}|[012])(?![0-9/])"
_PIECE = rf"K?\s?[0-9]+(?:\s?{DASH}\s?K?[0-9]+)?"
_FIELD = rf"\s?:\s?[BWHF](?:\s?{_PIECE}(?:\s?,\s*+{_PIECE})*+,?)?"
_FEN = rf"(?i:'?[A-Z](?=\s?:\s?[BW]\s?(?:K?\s?[0-9]|:))(?:{_FIELD})++)[^\s;\#{{]*+"
_find_words = re.compile(rf"(?<![0-9])[0-9]{{1,2}}(?:{_JOIN}[0-9]{{1,2}})++[!?]*+").findall

_ENGLISH = re.compile(r"\s*(?:21\s*(?:,.*)?|\??|(?:english|american)(?: draughts| checkers)?)\s*", re.I)
_OTHER_GAMES = {
    "0": "chess",
    "20": "international draughts, 10x10",
    "22": "Italian draughts",
    "23": "pool checkers",
    "24": "Spanish draughts",
    "25": "Russian draughts",
    "26": "Brazilian draughts",
    "27": "Canadian draughts, 12x12",
    "30": "Turkish draughts",
    "40": "Frisian draughts, 10x10",
}


def _fault(board: AnyBoard, word: str) -> str:
    if fitting(board, word):
        return "is one shortened jump too many to settle; write every square of each"
    return f"is not legal in {board.fen()}; legal moves: {', '.join(map(str, board.legal_moves)) or 'none'}"


class Pdn(Dialect):
    # Books wrap their games with no numbers, and many a later move is also a legal first one.
    has_game_lines = False

    def _tokens(self) -> re.Pattern[str]:
        return token_pattern(_MOVES, _GARBLED, rf"[0-9]{{1,4}}{DOTS}++", _RESULT, _FEN)

    def words(self, run: str) -> list[str]:
        return _find_words(run.replace("*", "") if "*!" in run or "*?" in run else run)

    def count_moves(self, run: str) -> int:
        return len(self.words(run))

    def check_tag(self, name: str, value: str) -> str:
        if name != "GameType" or value == "21":
            return ""
        if not _ENGLISH.fullmatch(value.strip()):
            number = value.partition(",")[0].strip()
            named = f"{number} ({_OTHER_GAMES[number]})" if number in _OTHER_GAMES else brief(value)
            raise PositionError(f"GameType {named} is not English draughts, which is 21")
        # The long form goes on with the first side's colour, the board's width and height, and its numbering.
        details = [part.strip().upper() for part in value.split(",")]
        if set(details[2:4]) - {"8", ""}:
            size = "x".join(details[2:4])
            raise PositionError(f"GameType {brief(value)} has a {size} board, and English draughts 8x8")
        if set(details[4:5]) - {"N1", ""} or set(details[5:6]) - {"0", ""}:
            return f"GameType {brief(value)} numbers the squares another way, and is read as 21,B,8,8,N1,0"
        return ""

    def start(self, fen: str) -> tuple[AnyBoard, list[str]]:
        crowned: list[int] = []
        board = Board.from_position(*parse_fen(fen, crowned))
        return board, [f"the man on {at} is on its crowning row, and is read as a king" for at in crowned]

    def replay(self, start: AnyBoard, words: Sequence[str]) -> Replay:
        def named(ply: int) -> str:
            return f"{brief(words[ply].rstrip('!?'))} at ply {ply + 1}"

        moves, guessed = replay(start, words)
        doubts = [(n, f"{named(n)} fits more than one jump, and is read as {moves[n]}") for n in guessed]
        count, fault = len(moves), ""
        if count < len(words):
            fault = f"{named(count)} {_fault(Transcript(start, moves).end, words[count])}"
        return Replay(moves, range(count + 1), fault, doubts=doubts)
