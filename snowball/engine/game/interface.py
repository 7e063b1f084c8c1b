"""The interface that a game gives the toolkit: compiled rules, and boards for people."""

from __future__ import annotations

import contextlib
import functools
import importlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.compiled.kernel import Kernel
from snowball.engine.game import arguments
from snowball.engine.game.checks import check_places, quick_check
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.homes import is_ours, module_being_run, run_module
from snowball.engine.game.position import (
    DRAWN,
    GENERATE,
    INPUTS,
    LOST,
    MAX_PHASES,
    MEASURE,
    PHASE,
    STATUS,
    WON,
    Position,
    successors,
)
from snowball.errors import PositionError, SettingError, brief, whole_number
from snowball.support.limits import MAX_OPENING_PLIES

_MAX_QUIET_LIMIT = 1_000_000

# A pattern is a few places, and a place is the inputs of which at most one is on.
Patterns = Sequence[Sequence[Sequence[int]]]
# From a file's path and text to a recipe's `[evaluator]` table and its weights.
PlayerFormat = Callable[[Path, str], tuple[Mapping[str, Any], ArrayLike]]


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
        board.position, board.turn, board.past = Position(*map(int, position)), int(turn), past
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

    def parse_moves(self, word: str) -> Iterator[Move]:
        """The moves that one word of a record stands for. A game may let it hold several."""
        yield self.parse_move(word)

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

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Through its game, as a class that was made inside a function has no name to be found by."""
        if type(self) is not self.game.board:
            return super().__reduce_ex__(protocol)
        state = {name: value for name, value in vars(self).items() if name != "_successors"}
        return _board_of, (self.game, self.position, self.turn), state

    def __repr__(self) -> str:
        return f"Board({self.fen()!r})"


def _board_of(game: Game, position: Position, turn: int) -> Board:
    return game.board.from_position(position, turn)


def _our_game(home: str) -> Game:
    return importlib.import_module(home).GAME


def _variant_of(original: Game, parameters: dict[str, Any]) -> Game:
    assert original.vary
    return original.vary(**parameters)


def _game_named(name: str, home: str) -> Game:
    if name not in Game.defined:
        run_module(home)
    if name not in Game.defined:
        raise SettingError(
            f"this process has no game {name}: make it at the top level of a module of its own"
        )
    return Game.defined[name]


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
    `places` gives the inputs of each place of the diagram, from which any other set is made. A row of
    `symmetries` says, by their numbers, which place each one becomes. `swapped` gives each input's number
    as the other side sees it.
    `measures` are functions of a position that a `graph` may read by name, the lead in material first.
    `players` are player files by name. `player_formats` read other programs' players: the key `.abc` is for
    files that end so, and the key `abc` for players named `abc:PATH`.
    `read` streams the games of a file, and `tags` go on each game that is written.
    With `greedy`, a search of 1 ply only compares the evaluator's values, even where a move ends the game.
    `cache` keeps the compiled rules on disk.
    A game with variants gives `vary(**parameters)`, which makes each one once. A variant gives that
    `original` and its `parameters`, as plain data, by which files and other processes make it again. It has
    the original's evaluators too, and `adapt(function)` fits a function of the position to it.

    A short form of `check` runs before the rules are first used.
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
        measures: Sequence[Callable[[Position], SupportsFloat]] = (),
        cache: bool = False,
        places: Mapping[str, Sequence[int]] | None = None,
        symmetries: Sequence[Sequence[int]] = (),
        player_formats: Mapping[str, PlayerFormat] | None = None,
        greedy: bool = False,
        swapped: Sequence[int] = (),
        vary: Callable[..., Game] | None = None,
        original: Game | None = None,
        parameters: Mapping[str, Any] | None = None,
        adapt: Callable[[Any], Any] | None = None,
    ) -> None:
        if not (isinstance(name, str) and name):
            raise SettingError(f"a game's name is text, not {brief(name)}")
        if not (isinstance(board, type) and issubclass(board, Board)):
            raise SettingError(f"{name}: board must be a subclass of kit.Board, not {brief(board)}")
        self.name, self.board, self.sides = name, board, arguments.sides(name, sides)
        self.vary, self.original, self.parameters, self.adapt = vary, original, dict(parameters or {}), adapt
        self._home: str = original._home if original else module_being_run()
        self._checkers: set[int] = set()
        # The games that come with Snowball are checked by its tests.
        self._sample: dict[int, Board] | None = {} if is_ours(self._home) else None

        def rule(part: str, function: Any, signature: Any) -> Kernel:
            if not callable(function):
                raise SettingError(f"{name}: {part} must be a function, not {brief(function)}")
            is_cached = cache or function is _one_phase
            return Kernel(function, signature, is_cached, title=f"{name}'s {part}", before_use=self._sampled)

        self.generate = rule("generate", generate, GENERATE)
        self.status = rule("status", status, STATUS)
        self.inputs = rule("inputs", inputs, INPUTS)
        self.phase = rule("phase", phase or _one_phase, PHASE)
        named = arguments.measures(name, measures)
        self.measures = {key: rule(key, function, MEASURE) for key, function in named.items()}
        self.phases = whole_number("phases", phases, 1, MAX_PHASES)
        self.patterns: dict[str, Patterns] = arguments.patterns(name, patterns or {})
        self.places = arguments.places(name, places or {})
        # Each gives every input's image. The first is the identity.
        self.symmetries = arguments.symmetries(name, symmetries, list(self.places.values()))
        self.swapped = arguments.swapped(name, swapped)
        self.books, self.players = dict(books or {}), dict(players or {})
        self.player_formats, self.greedy = dict(player_formats or {}), bool(greedy)
        self.material: np.ndarray[Any, Any] = arguments.material(name, material)
        # No game is long enough to tell a larger limit from this one, and each search has room for it.
        self.quiet_limit = min(whole_number(f"{name}: quiet_limit", quiet_limit, 1, 2**63), _MAX_QUIET_LIMIT)
        self.opening_plies = whole_number(f"{name}: opening_plies", opening_plies, 0, MAX_OPENING_PLIES)
        self.evaluators = dict(evaluators or {})
        # Makers of outside players, for names of the form SCHEME:ARGUMENT.
        self.outsiders: dict[str, Callable[[str], object]] = {}
        self.canonical, self.read, self.tags = canonical, read, dict(tags or {})
        board.game = self
        # One of ours may be imported at any time, and must not take its name from a user's.
        if not original and not (is_ours(self._home) and name in Game.defined):
            Game.defined[name] = self

    @contextlib.contextmanager
    def _being_checked(self) -> Iterator[None]:
        """Let this thread use the rules unchecked."""
        self._checkers.add(threading.get_ident())
        try:
            yield
        finally:
            self._checkers.discard(threading.get_ident())

    def _sampled(self) -> dict[int, Board]:
        """A board for each set of inputs that the first check met. It runs now, unless it has passed."""
        if self._sample is None and threading.get_ident() not in self._checkers:
            with self._being_checked():
                self._sample = quick_check(self)
        return self._sample or {}

    def _check_places(self, patterns: str, places: Iterable[Sequence[int]]) -> None:
        """Raise `KernelError` if two inputs of one place were seen on together."""
        check_places(self, patterns, places, self._sampled())

    def __reduce__(self) -> tuple[Any, ...]:
        """By name: its kernels cannot leave the process, and games are told apart by identity."""
        if self.original:
            return _variant_of, (self.original, self.parameters)
        if is_ours(self._home):
            return _our_game, (self._home,)
        if Game.defined.get(self.name) is not self:
            raise SettingError(f"this {self.name} cannot be pickled, as a later game has taken its name")
        return _game_named, (self.name, self._home)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}>"
