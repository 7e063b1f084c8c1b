"""The game so far, and its way to and from PDN."""

import datetime
import itertools
from dataclasses import dataclass, field
from typing import Self

from snowball.checkers import GAME, Board, parse_pdn
from snowball.engine.game.interface import Move, Outcome
from snowball.engine.game.transcript import Transcript
from snowball.errors import SettingError, whole_number
from snowball.players.analysis import Analysis
from snowball.support.limits import MAX_GAME_PLIES, MAX_GAMES

_RESULTS = {"Black": "1-0", "White": "0-1", None: "1/2-1/2"}


def _note(game: Transcript) -> str:
    notes = []
    if game.errors:
        notes.append(f"Loaded up to a fault: {game.errors[0]}")
    elif game.result != "*":
        # Most recorded games end by resignation or agreement, which the board cannot show.
        notes.append(f"The record ends here, with the result {game.result}.")
    if game.warnings:
        more = f" (and {len(game.warnings) - 1} more)" if len(game.warnings) > 1 else ""
        notes.append(f"In {game.warnings[0]}{more}.")
    return " ".join(notes)


@dataclass(frozen=True)
class Ply:
    """A board, and the move that led to it."""

    board: Board
    move: Move | None = None
    seconds: float | None = None
    analysis: Analysis | None = None
    comment: str = ""


@dataclass
class History:
    """`result` is what a loaded game claims, and `forfeit` is why the side to move has lost."""

    steps: list[Ply]
    tags: dict[str, str] = field(default_factory=dict)
    result: str = "*"
    forfeit: str = ""
    note: str = ""

    @classmethod
    def starting(cls, fen: str | None = None) -> Self:
        return cls([Ply(Board(fen))])

    @classmethod
    def from_pdn(cls, text: str, number: int = 1) -> Self:
        """A game with an illegal move is kept up to it. A note says so, and what else was skipped."""
        whole_number("the game's number", number, 1, MAX_GAMES)
        game = next(itertools.islice(parse_pdn(text), number - 1, None), None)
        if game is None:
            raise SettingError(f"the text has no game {number}")
        if game.errors and not game.moves:
            raise SettingError(str(game.errors[0]))
        if len(game.moves) > MAX_GAME_PLIES:
            raise SettingError(f"the game is longer than {MAX_GAME_PLIES} plies")
        steps = [Ply(Board(game.start.fen()), comment=game.comments.get(0, ""))]
        for ply, move in enumerate(game.moves, 1):
            steps.append(Ply(steps[-1].board.play(move), move, comment=game.comments.get(ply, "")))
        return cls(steps, game.tags, "*" if game.errors else game.result, note=_note(game))

    @property
    def board(self) -> Board:
        return self.steps[-1].board

    @property
    def plies(self) -> int:
        return len(self.steps) - 1

    @property
    def outcome(self) -> Outcome | None:
        if self.forfeit:
            return Outcome(GAME.sides[1 - self.board.turn], "forfeit")
        return self.board.outcome or (Outcome(None, "length") if self.plies >= MAX_GAME_PLIES else None)

    def play(self, move: Move, seconds: float, analysis: Analysis | None = None) -> None:
        self.steps.append(Ply(self.board.play(move), move, seconds, analysis))
        self.result, self.note = "*", ""

    def keep(self, plies: int) -> None:
        del self.steps[plies + 1 :]
        self.result, self.forfeit, self.note = "*", "", ""

    def to_pdn(self, names: list[str]) -> str:
        today = f"{datetime.date.today():%Y.%m.%d}"
        sides = dict(zip(GAME.sides, names, strict=True))
        tags = (self.tags or {"Event": "Snowball game", "Date": today}) | sides
        comments = {ply: step.comment for ply, step in enumerate(self.steps) if step.comment}
        if self.forfeit:
            comments[self.plies] = f"Forfeit: {self.forfeit}"
        outcome = self.outcome
        result = _RESULTS[outcome.winner] if outcome else self.result
        moves = [step.move for step in self.steps if step.move]
        return f"{Transcript(self.steps[0].board, moves, tags, result, comments)}\n"
