"""The game's way to and from PDN, or whatever else the game's reader takes."""

import itertools
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from snowball.app.web.history import History, Ply, fresh_tags, side_tag
from snowball.app.web.roster import Seat
from snowball.contests.books import read_games
from snowball.engine.game.interface import Game
from snowball.engine.game.transcript import Transcript
from snowball.errors import FileError, SettingError, whole_number
from snowball.support.limits import MAX_GAME_PLIES, MAX_GAMES, MAX_TEXT_BYTES


def _read(game: Game, text: str, first: int = 1, last: int | None = None) -> list[Transcript]:
    """Through a file, which is what a game's reader takes."""
    if len(text) > MAX_TEXT_BYTES:
        raise SettingError(f"the text is longer than the limit of {MAX_TEXT_BYTES:,} characters")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games")
        path.write_bytes(text.encode(errors="replace"))
        try:
            return list(itertools.islice(read_games(game, path), first - 1, last))
        except FileError as error:
            raise SettingError(str(error).replace(str(path), "the text")) from None


def _title(game: Transcript) -> str:
    names = [game.tags.get(side_tag(game.start.game, side)) or "?" for side in (0, 1)]
    parts = [" – ".join(names) * (names != ["?", "?"]), game.tags.get("Event"), game.tags.get("Date")]
    return ", ".join(filter(None, parts)) or " ".join(map(str, game.moves[:4])) or game.start.fen()


def contents(game: Game, text: str) -> list[dict[str, Any]]:
    return [
        {
            "title": _title(each),
            "result": each.result,
            "plies": len(each.moves),
            "isFaulty": bool(each.errors),
        }
        for each in _read(game, text)
    ]


def load(game: Game, text: str, number: int = 1) -> History:
    """A game with an illegal move is kept up to it. Its problems say so, and what was read as a comment."""
    whole_number("the game's number", number, 1, MAX_GAMES)
    if not (found := next(iter(_read(game, text, number, number)), None)):
        raise SettingError(f"the text has no game {number}")
    if found.errors and not found.moves:
        raise SettingError(str(found.errors[0]))
    if len(found.moves) > MAX_GAME_PLIES:
        raise SettingError(f"the game is longer than {MAX_GAME_PLIES} plies")
    problems = [f"Loaded up to a fault in line {error.line}: {error.reason}." for error in found.errors]
    problems += [f"Line {warning.line}: {warning.reason}." for warning in found.warnings]
    claims = {} if found.errors else {len(found.moves): found.result}
    steps = [Ply(*pair) for pair in zip(found.boards(), [None, *found.moves], strict=True)]
    history = History(steps, found.tags, is_loaded=True, problems=tuple(problems), claims=claims)
    history.annotate(found.comments, found.marks, history.plies)
    return history


def _joined(names: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(filter(None, names)))


def _players(history: History, seats: Sequence[Seat]) -> dict[str, str]:
    """Whoever made each side's moves, with any limits; or, before its first, whoever has the seat."""
    tags = {}
    for side, seat in enumerate(seats):
        own = [step for step in history.steps[history.own_from + 1 :] if step.board.turn != side]
        movers = [(step.engine, step.limit) for step in own] or [(seat.name, seat.limit)]
        name = side_tag(history.board.game, side)
        tags[name] = _joined(engine or history.person(side) for engine, _ in movers)
        if limits := _joined(limit for _, limit in movers):
            tags[f"{name}Limit"] = limits
    return tags


def transcript(history: History, seats: Sequence[Seat]) -> Transcript:
    tags = history.tags if history.is_loaded else (history.tags or fresh_tags()) | _players(history, seats)
    comments = {ply: step.comment for ply, step in enumerate(history.steps) if step.comment}
    if history.forfeit and history.forfeit not in comments.get(history.plies, ""):
        comments[history.plies] = f"{comments.get(history.plies, '')} Forfeit: {history.forfeit}".strip()
    marks = {ply: step.mark for ply, step in enumerate(history.steps) if step.mark}
    moves = [step.move for step in history.steps if step.move]
    return Transcript(history.steps[0].board, moves, tags, history.result, comments, marks=marks)


def adopt(history: History, seats: Sequence[Seat], text: str) -> bool:
    """The game takes the text's names, notes and result. Returns whether the text has all of its moves."""
    ours, games = transcript(history, seats), _read(history.board.game, text, 1, 2)
    if len(games) != 1:
        raise SettingError("the text must be one game")
    (theirs,) = games
    if problems := [*theirs.errors, *theirs.warnings]:
        raise SettingError(f"line {problems[0].line}: {problems[0].reason}. A note goes between {{ and }}")
    if theirs.start != ours.start or theirs.moves != ours.moves[: len(theirs.moves)]:
        raise SettingError("the text has other moves than the game on the board")
    written = {} if history.is_loaded else _players(history, seats)
    # A name that we wrote is kept as it was, so that an engine's does not pass to a person.
    tags = {
        n: history.tags.get(n, "") if written.get(n) == value else value for n, value in theirs.tags.items()
    }
    history.tags = {name: value for name, value in tags.items() if value and name != "Result"}
    history.annotate(theirs.comments, theirs.marks, len(theirs.moves))
    if is_whole := theirs.moves == ours.moves:
        history.is_saved = True
        if theirs.result != ours.result:
            history.claims, history.verdict = {history.plies: theirs.result}, None
    return is_whole
