"""Written games as transcripts: the rules applied, and every fault put in words."""

import functools
import re
from collections.abc import Iterable, Iterator

from snowball.checkers.board import Board
from snowball.checkers.fen import parse_fen
from snowball.checkers.pdn.grouping import WrittenGame, written_games
from snowball.checkers.pdn.replay import fitting, replay
from snowball.checkers.pdn.tokens import Tokens, result_of
from snowball.engine.game.interface import Board as AnyBoard
from snowball.engine.game.transcript import Transcript
from snowball.errors import PositionError, brief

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

_usual_start = functools.cache(Board)


def _start(written: WrittenGame) -> Board | None:
    """Where the game starts; or None, with an error noted."""
    game_type = written.tags.get("GameType", "21")
    if not _ENGLISH.fullmatch(game_type.strip()):
        number = game_type.partition(",")[0].strip()
        name = f"{number} ({_OTHER_GAMES[number]})" if number in _OTHER_GAMES else brief(game_type)
        reason = f"GameType {name} is not English draughts, which is 21"
        written.add_error(written.tag_lines["GameType"], reason)
        return None
    # The long form goes on with the first side's colour, the board's width and height, and its numbering.
    details = [part.strip().upper() for part in game_type.split(",")]
    if set(details[2:4]) - {"8", ""}:
        reason = f"GameType {brief(game_type)} has a {'x'.join(details[2:4])} board, and English draughts 8x8"
        written.add_error(written.tag_lines["GameType"], reason)
        return None
    if set(details[4:5]) - {"N1", ""} or set(details[5:6]) - {"0", ""}:
        reason = f"GameType {brief(game_type)} numbers the squares another way, and is read as 21,B,8,8,N1,0"
        written.add_warning(written.tag_lines["GameType"], reason)
    if not written.tags.get("FEN", "").strip():
        return _usual_start()
    line = written.tag_lines["FEN"]
    crowned: list[int] = []
    try:
        board = Board.from_position(*parse_fen(written.tags["FEN"], crowned))
    except PositionError as error:
        written.add_error(line, str(error))
        return None
    for square in crowned:
        reason = f"the man on {square} is on its crowning row, and is read as a king"
        written.add_warning(line, reason)
    return board


def _result(written: WrittenGame) -> str:
    tag = written.tags.get("Result", "*")
    tagged = result_of(tag)
    if written.result in (None, "*"):
        if tagged == "*" and tag.strip("*?- "):
            written.add_warning(written.tag_lines["Result"], f"the Result tag {brief(tag)} is read as *")
        return tagged
    if tagged not in ("*", written.result):
        reason = f"the Result tag is {tagged}, but the moves end in {written.result}, which is kept"
        written.add_warning(written.tag_lines["Result"], reason)
    return str(written.result)


def _report_illegal(written: WrittenGame, board: AnyBoard, ply: int) -> None:
    text = written.moves[ply]
    if fitting(board, text):
        reason = "is one shortened jump too many to settle; write every square of each"
    else:
        legal = ", ".join(map(str, board.legal_moves)) or "none"
        reason = f"is not legal in {board.fen()}; legal moves: {legal}"
    written.add_error(written.move_lines[ply], f"{brief(text)} at ply {ply + 1} {reason}", text)


def _transcript(written: WrittenGame) -> Transcript:
    start = _start(written)
    game = Transcript(start or _usual_start(), [], written.tags, _result(written))
    if start and (texts := written.moves[: written.setup_ply]):
        game.moves, guessed = replay(start, texts)
        for ply in guessed:
            text, move = written.moves[ply], game.moves[ply]
            reason = f"{brief(text)} at ply {ply + 1} fits more than one jump, and is read as {move}"
            written.add_warning(written.move_lines[ply], reason, text)
        if len(game.moves) < len(texts):
            _report_illegal(written, game.end, len(game.moves))
    if written.open_variations:
        written.add_error(written.open_variations[0], "a variation's ( is never closed")
    elif lines := written.skipped_variations:
        more = f", and more down to line {lines[-1]}" if len(lines) > 1 else ""
        written.add_warning(lines[0], f"skipped a variation or other text in ( ){more}")
    for line, words in written.prose.items():
        written.add_warning(line, f"skipped {brief(' '.join(words))}, which is not PDN")
    game.comments = {ply: " ".join(said) for ply, said in written.comments.items() if ply <= len(game.moves)}
    game.marks = {ply: mark for ply, mark in written.marks.items() if ply <= len(game.moves)}
    game.errors = sorted(written.errors, key=lambda problem: problem.line)
    game.warnings = sorted(written.warnings, key=lambda problem: problem.line)
    return game


def read_games(lines: Iterable[str], source: str) -> Iterator[Transcript]:
    return map(_transcript, written_games(Tokens(lines, source), source))
