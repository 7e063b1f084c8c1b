"""The interface that a game gives the toolkit: compiled rules, and boards for people."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from snowball.engine.compiled.kernel import Kernel
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.position import (
    DRAWN,
    GENERATE,
    INPUTS,
    LOST,
    MAX_INPUTS,
    MAX_PHASES,
    PHASE,
    STATUS,
    WON,
    Position,
)
from snowball.engine.game.successors import successors
from snowball.errors import PositionError, SettingError, brief, whole_number

# A pattern is a few places, and a place is the inputs of which at most one is on.
Patterns = Sequence[Sequence[Sequence[int]]]


@dataclass(frozen=True, eq=False)
class Move:
    """A whole move. Its `str` is its notation, and it equals that text."""

    notation: str
    code: int = field(repr=False)

    def __str__(self) -> str:
        return self.notation

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Move | str) and self.notation == str(other)

    def __hash__(self) -> int:
        return hash(self.notation)


@dataclass(frozen=True)
class Outcome:
    """How a game ended: `winner` is a side's name, or None for a draw."""

    winner: str | None
    reason: str

    def __str__(self) -> str:
        return f"{self.winner} wins" if self.winner else f"Drawn by {self.reason}"


class Board(ABC):
    """An unchanging position, with enough of its past to apply the draw rules.

    A game subclasses this with its text forms. `turn` is 0 when the side that starts is to move.
    """

    game: ClassVar[Game]
    start: ClassVar[str]
    position: Position
    turn: int
    # The positions since the last move that made progress, oldest first, without this one.
    past: tuple[Position, ...] = ()

    def __init__(self, fen: str | None = None) -> None:
        if not isinstance(fen, str | None):
            raise PositionError(f"a position is given as text, not {brief(fen)}")
        self.position, self.turn = self.parse(self.start if fen is None else fen)

    @staticmethod
    @abstractmethod
    def parse(fen: str) -> tuple[Position, int]:
        """The position and turn that the text describes, or `PositionError`."""

    @abstractmethod
    def fen(self) -> str:
        """The text that `parse` reads back."""

    @abstractmethod
    def notation(self, code: int) -> str:
        """How people write the move with this code, from this board."""

    def diagram(self) -> Diagram | None:
        """What to draw, if the game has a picture."""
        return None

    def _repr_svg_(self) -> str | None:
        diagram = self.diagram()
        return diagram.svg() if diagram else None

    @classmethod
    def position_in(cls, text: str) -> Position:
        """What an evaluator sees when it is called with text. A game may accept shorter forms here."""
        return cls(text).position

    @classmethod
    def from_position(cls, position: Sequence[int], turn: int, past: tuple[Position, ...] = ()) -> Self:
        board = cls.__new__(cls)
        board.position, board.turn, board.past = Position(*map(int, position)), turn, past
        return board

    @functools.cached_property
    def _successors(self) -> tuple[int, dict[int, list[int]]]:
        game = self.game
        status, children = successors(game.name, game.generate, game.status, self.position)
        return status, {child[3] >> 1: child for child in children}

    @property
    def legal_moves(self) -> list[Move]:
        """Every move that the rules allow. The draw rules remove none."""
        return [self.move_with_code(code) for code in self._successors[1]]

    def move_with_code(self, code: int) -> Move:
        return Move(self.notation(code), code)

    def parse_move(self, move: Move | str) -> Move:
        """The legal move that this text names, or `PositionError`."""
        legal, text = self.legal_moves, str(move).strip().lower()
        for candidate in legal:
            if candidate.notation.lower() == text:
                return candidate
        choices = ", ".join(map(str, legal)) or "none"
        raise PositionError(f"{brief(str(move))} is not legal in {self.fen()}; legal moves: {choices}")

    def play(self, move: Move | str) -> Self:
        """The board after a move, given as a `Move` or in notation."""
        children = self._successors[1]
        if not (isinstance(move, Move) and move.code in children and self.notation(move.code) == str(move)):
            move = self.parse_move(move)
        *position, word = children[move.code]
        past = () if word & 1 else (*self.past[-self.game.quiet_limit :], self.position)
        return self.from_position(position, 1 - self.turn, past)

    @property
    def outcome(self) -> Outcome | None:
        """How the game has ended, or None while it goes on."""
        status, children = self._successors
        if status == DRAWN:
            return Outcome(None, "the final position")
        if status == LOST or not children:
            winner = self.game.sides[self.turn if status == WON else 1 - self.turn]
            return Outcome(winner, "the final position")
        if self.past[-2::-2].count(self.position) >= 2:
            return Outcome(None, "repetition")
        if len(self.past) >= self.game.quiet_limit:
            return Outcome(None, "lack of progress")
        return None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and (self.position, self.turn) == (other.position, other.turn)

    def __hash__(self) -> int:
        return hash((self.position, self.turn))

    def __repr__(self) -> str:
        return f"Board({self.fen()!r})"


def _one_phase(position: Position) -> int:
    return 0


class Game:
    """A two-player game of alternating moves, as the search, the arena and evolution see it.

    The three functions are plain Python that Numba can compile:

    - `generate(position, moves)` calls `add_move` for each legal move and returns the count.
      A side with no move has lost, unless `status` says otherwise.
    - `status(position)` returns QUIET, FORCING, LOST, DRAWN or WON.
    - `inputs(position)` returns two words whose bits are the networks' inputs, 0 to 63 and 64 to 127.

    `material` has one number for each input: its worth before any learning. `quiet_limit` plies without
    progress draw the game. Matches start `opening_plies` in. `evaluators` are the game's own, by name.
    `canonical` maps rows of positions to one form for all their symmetries, so that openings are not doubled.
    `phase(position)`, compiled too, gives a number below `phases`, and `nnue` has a head for each.
    `patterns` are the sets that `n-tuple` may use, the usual one first. `books` are openings by name.
    `players` are player files by name.
    `read` streams the games of a file, and `tags` go on each game that is written.
    `cache` keeps the compiled rules on disk, which is safe if all that they use is in their own package.
    """

    # Every game made so far, so that recipes and saved files can name it.
    defined: ClassVar[dict[str, Game]] = {}

    def __init__(
        self,
        name: str,
        *,
        board: type[Board],
        generate: Callable[[Position, int], int],
        status: Callable[[Position], int],
        inputs: Callable[[Position], tuple[int, int]],
        material: Sequence[float],
        sides: tuple[str, str] = ("First", "Second"),
        quiet_limit: int = 100,
        opening_plies: int = 3,
        evaluators: Mapping[str, Callable[..., Any]] | None = None,
        canonical: Callable[[np.ndarray], np.ndarray] | None = None,
        phase: Callable[[Position], int] | None = None,
        phases: int = 1,
        patterns: Mapping[str, Patterns] | None = None,
        books: Mapping[str, Callable[[], Iterable[Any]]] | None = None,
        players: Mapping[str, Path] | None = None,
        read: Callable[[Any], Iterable[Any]] | None = None,
        tags: Mapping[str, str] | None = None,
        cache: bool = False,
    ) -> None:
        if not 1 <= len(material) <= MAX_INPUTS:
            raise SettingError(f"{name}: material needs one number for each of 1 to {MAX_INPUTS} inputs")
        self.name, self.board, self.sides = name, board, sides
        self.generate = Kernel(generate, GENERATE, cache, title=f"{name}'s generate")
        self.status = Kernel(status, STATUS, cache, title=f"{name}'s status")
        self.inputs = Kernel(inputs, INPUTS, cache, title=f"{name}'s inputs")
        self.phase = Kernel(phase or _one_phase, PHASE, cache or not phase, title=f"{name}'s phase")
        self.phases = whole_number("phases", phases, 1, MAX_PHASES)
        self.patterns, self.books, self.players = dict(patterns or {}), dict(books or {}), dict(players or {})
        self.material: np.ndarray[Any, Any] = np.array(material, np.float32)
        self.quiet_limit, self.opening_plies = quiet_limit, opening_plies
        self.evaluators = dict(evaluators or {})
        # Makers of outside players, for names of the form SCHEME:ARGUMENT.
        self.outsiders: dict[str, Callable[[str], object]] = {}
        self.canonical, self.read, self.tags = canonical, read, dict(tags or {})
        board.game = Game.defined[name] = self

    def __repr__(self) -> str:
        return f"<Game {self.name}>"
