"""The game so far, and what may truly be said about it."""

import datetime
import re
from dataclasses import dataclass, field, replace
from typing import Self

from snowball.engine.evaluators.catalogue import DEFAULT_GAME, find_game
from snowball.engine.game.interface import Board, Game, Move, Outcome
from snowball.players.analysis import Analysis
from snowball.support.limits import MAX_GAME_PLIES

# These describe the start or the rules, and are written afresh with each game.
_NOT_HISTORICAL = ("fen", "setup", "gametype")


def side_tag(game: Game, side: int) -> str:
    """A side may have any name, and a tag may not."""
    is_fit = all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) for name in game.sides)
    return game.sides[side] if is_fit else ("First", "Second")[side]


def fresh_tags() -> dict[str, str]:
    return {"Event": "Snowball game", "Date": f"{datetime.date.today():%Y.%m.%d}"}


@dataclass(frozen=True)
class Ply:
    """A board, and the move that led to it. An `engine` made it within a `limit`, or else a person did."""

    board: Board
    move: Move | None = None
    seconds: float | None = None
    analysis: Analysis | None = None
    engine: str = ""
    limit: str = ""
    comment: str = ""
    mark: str = ""


@dataclass
class History:
    """`forfeit` is why the side to move has lost. `undone` is what each take-back removed."""

    steps: list[Ply]
    tags: dict[str, str] = field(default_factory=dict)
    # A loaded game keeps its own tags, and the problems of reading it, until another move is played.
    is_loaded: bool = False
    problems: tuple[str, ...] = ()
    # The result that a record or a person gives the game, by the number of plies at which it holds.
    claims: dict[int, str] = field(default_factory=dict)
    forfeit: str = ""
    is_saved: bool = True
    # From a review of the game's end: the ply to blame, if any, and why.
    verdict: tuple[int | None, str] | None = None
    # The moves before this one came from another game, whose tags now begin with `Original`.
    own_from: int = 0
    undone: list[tuple[list[Ply], str]] = field(default_factory=list)

    @classmethod
    def starting(cls, fen: str | None = None, game: str | Game = DEFAULT_GAME) -> Self:
        return cls([Ply(find_game(game).board(fen))])

    @property
    def board(self) -> Board:
        return self.steps[-1].board

    @property
    def plies(self) -> int:
        return len(self.steps) - 1

    @property
    def outcome(self) -> Outcome | None:
        if self.forfeit:
            return Outcome(self.board.game.sides[1 - self.board.turn], "forfeit")
        return self.board.outcome or (Outcome(None, "length") if self.plies >= MAX_GAME_PLIES else None)

    @property
    def result(self) -> str:
        """A claimed result stands, even where our rules would call a draw."""
        if (claim := self.claims.get(self.plies, "*")) != "*":
            return claim
        first, second = self.board.game.sides
        return {first: "1-0", second: "0-1", None: "1/2-1/2"}[self.outcome.winner] if self.outcome else "*"

    def person(self, side: int) -> str:
        return self.tags.get(side_tag(self.board.game, side)) or "Person"

    def play(self, ply: Ply) -> None:
        self._go_on()
        self.steps.append(ply)
        self.undone = []

    def lose(self, fault: str) -> None:
        self._go_on()
        self.forfeit = fault

    def _go_on(self) -> None:
        """A record that is played on starts a new game, as its players made none of the rest."""
        if self.is_loaded:
            self._leave_record()
        if self.plies < self.own_from:
            self.own_from, self.tags["OriginalPlies"] = self.plies, str(self.plies)
        self.claims, self.is_saved, self.verdict = {}, False, None

    def _leave_record(self) -> None:
        kept = {name: value for name, value in self.tags.items() if name.lower() not in _NOT_HISTORICAL}
        original = {f"Original{name}": value for name, value in kept.items()}
        self.tags = fresh_tags() | original | {"OriginalPlies": str(self.plies)}
        self.own_from, self.is_loaded, self.problems = self.plies, False, ()

    def keep(self, plies: int) -> None:
        if plies < self.plies:
            self.undone.append((self.steps[plies + 1 :], self.forfeit))
        self.steps, self.forfeit = self.steps[: plies + 1], ""

    def redo(self) -> None:
        later, self.forfeit = self.undone.pop()
        self.steps += later

    def annotate(self, comments: dict[int, str], marks: dict[int, str], plies: int) -> None:
        """New comments and marks for the first `plies` moves."""
        for ply, step in enumerate(self.steps[: plies + 1]):
            self.steps[ply] = replace(step, comment=comments.get(ply, ""), mark=marks.get(ply, ""))
