"""What a game gives the toolkit: boards for people, and a `Game` of rules, features and notation."""

from __future__ import annotations

import contextlib
import functools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.compiled.kernel import Kernel
from snowball.engine.game import registry
from snowball.engine.game.checks import quick_check
from snowball.engine.game.diagram import Diagram
from snowball.engine.game.features import Compiler, Features, Given, one_phase
from snowball.engine.game.position import DRAWN, GENERATE, MAX_MARGIN, STATUS, Position, is_won, successors
from snowball.errors import PositionError, SettingError, brief, whole_number
from snowball.support.importing import is_ours
from snowball.support.limits import MAX_OPENING_PLIES

# No game is long enough to tell a larger limit from this one, and each search has room for it.
_MAX_QUIET_LIMIT = 1_000_000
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
    # Regular expressions for how a written move, and a position, start. With them, a record's prose can be
    # told from a move or a position that has a fault. Letter case does not count.
    move_pattern: ClassVar[str] = ""
    position_pattern: ClassVar[str] = ""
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

    @classmethod
    def check_tag(cls, name: str, value: str) -> None:
        """Raise `PositionError` if this tag says that its record is of another game."""
        return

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
        if not children:
            winner = self.game.sides[self.turn if is_won(status) else 1 - self.turn]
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


@dataclass(kw_only=True, eq=False, repr=False)
class Rules:
    """The part of a `Game` that the search and the arena play by."""

    # `generate(position, moves)` calls `add_move` for each legal move, and returns the count.
    generate: Kernel | Given
    # `status(position)` returns QUIET, FORCING, LOST, DRAWN or WON. Otherwise a side with no move has lost.
    status: Kernel | Given
    # The most that a game is won by, if `status` gives `final_status(lead)`. The search prefers a larger win.
    max_margin: int = 0
    # This many plies without progress draw the game.
    quiet_limit: int = 100
    # How far in matches start.
    opening_plies: int = 3
    # Maps rows of positions to one form for all their symmetries, so that openings are not doubled.
    canonical: Callable[[np.ndarray], np.ndarray] | None = None
    # Whether a search of 1 ply only compares the evaluator's values, even where a move ends the game.
    greedy: bool = False

    @property
    def rule_addresses(self) -> tuple[int, int]:
        """How a kernel that plays is given the game."""
        return self.generate.address, self.status.address

    def _check_rules(self, game: str, compiled: Compiler) -> None:
        self.generate = compiled("generate", self.generate, GENERATE)
        self.status = compiled("status", self.status, STATUS)
        self.max_margin = whole_number(f"{game}: max_margin", self.max_margin, 0, MAX_MARGIN)
        limit = whole_number(f"{game}: quiet_limit", self.quiet_limit, 1, 2**63)
        self.quiet_limit = min(limit, _MAX_QUIET_LIMIT)
        self.opening_plies = whole_number(f"{game}: opening_plies", self.opening_plies, 0, MAX_OPENING_PLIES)


@dataclass(kw_only=True, eq=False, repr=False)
class Notation:
    """The part of a `Game` that people and files use."""

    board: type[Board]
    sides: tuple[str, str] = ("First", "Second")
    # Streams the games of a file.
    read: Callable[[Any], Iterable[Any]] | None = None
    # These go on each game that is written.
    tags: dict[str, str] | Given = None
    # Openings by name.
    books: dict[str, Callable[[], Iterable[Any]]] | Given = None
    # Readers of other programs' players: the key `.abc` is for files that end so, and `abc` for `abc:PATH`.
    player_formats: dict[str, PlayerFormat] | Given = None

    @functools.cached_property
    def start(self) -> Position:
        return self.board().position

    def _check_notation(self, game: str) -> None:
        if not (isinstance(self.board, type) and issubclass(self.board, Board)):
            raise SettingError(f"{game}: board must be a subclass of kit.Board, not {brief(self.board)}")
        self.sides = _two_names(game, self.sides)
        self.tags, self.books = dict(self.tags or {}), dict(self.books or {})
        self.player_formats = dict(self.player_formats or {})


def _two_names(game: str, names: Any) -> tuple[str, str]:
    with contextlib.suppress(TypeError, ValueError):
        first, second = names
        if all(isinstance(name, str) and name for name in (first, second)) and first != second:
            return first, second
    raise SettingError(f"{game}: sides must be two different names, not {brief(names)}")


@dataclass(eq=False, repr=False)
class Game(Notation, Features, Rules):
    """A two-player game of alternating moves, as the search, the arena and evolution see it.

    Its functions are plain Python that Numba can compile, and a short form of `check` runs before they are
    first used. The manual's page "A new game" lists its parts.

    A game with variants gives `vary(**parameters)`, which makes each one once. A variant gives that
    `original` and its `parameters`, as plain data, by which files and other processes make it again. It has
    the original's evaluators too, and `adapt(function)` fits a function of the position to it.
    """

    defined: ClassVar[dict[str, Game]] = registry.defined

    name: str
    _: KW_ONLY
    # An earlier name, by which saved files still find it.
    formerly: str = ""
    # Whether to keep the compiled functions on disk.
    cache: bool = False

    # Makers of the game's own evaluators, and its player files, by name.
    evaluators: dict[str, Callable[..., Any]] | Given = None
    players: dict[str, Path] | Given = None
    # Who plays when the user names nobody. If it is not given: `champion`, or without one `material`.
    default_player: str = ""
    # Makers of outside players, for names of the form SCHEME:ARGUMENT.
    outsiders: dict[str, Callable[[str], object]] = field(default_factory=dict)

    vary: Callable[..., Game] | None = None
    original: Game | None = None
    parameters: dict[str, Any] | Given = None
    adapt: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise SettingError(f"a game's name is text, not {brief(self.name)}")
        self._check_rules(self.name, self._compiled)
        self._check_features(self.name, self._compiled)
        self._check_notation(self.name)
        self.evaluators, self.players = dict(self.evaluators or {}), dict(self.players or {})
        if not self.default_player:
            self.default_player = "champion" if "champion" in self.players else "material"
        self.parameters = dict(self.parameters or {})

        family = self.original or self
        self.is_built_in = family.name in registry.BUILT_IN and is_ours(family.board.__module__)
        self._checkers: set[int] = set()
        # The built-in games are checked by Snowball's tests.
        self._sample: dict[int, Board] | None = {} if self.is_built_in else None
        if not (self.is_built_in or self.original):
            registry.register(self)
        self.board.game = self

    def _compiled(self, part: str, function: Any, signature: Any) -> Kernel:
        if not callable(function):
            raise SettingError(f"{self.name}: {part} must be a function, not {brief(function)}")
        is_cached = self.cache or function is one_phase
        return Kernel(function, signature, is_cached, title=f"{self.name}'s {part}", before_use=self.sample)

    @contextlib.contextmanager
    def _being_checked(self) -> Iterator[None]:
        """Let this thread use the rules unchecked."""
        self._checkers.add(threading.get_ident())
        try:
            yield
        finally:
            self._checkers.discard(threading.get_ident())

    def sample(self) -> dict[int, Board]:
        """A board for each set of inputs that the first check met. It runs now, unless it has passed."""
        if self._sample is None and threading.get_ident() not in self._checkers:
            with self._being_checked():
                self._sample = quick_check(self)
        return self._sample or {}

    @functools.cached_property
    def _module(self) -> str:
        return registry.module_of(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """By name: its kernels cannot leave the process, and games are told apart by identity."""
        if self.original:
            return _variant_of, (self.original, self.parameters)
        if self.is_built_in:
            return registry.built_in_game, (registry.BUILT_IN[self.name],)
        if registry.defined.get(self.name) is not self:
            raise SettingError(f"this {self.name} cannot be pickled, as a later game has taken its name")
        return registry.unpickled_game, (self.name, self._module)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}>"


def _variant_of(original: Game, parameters: dict[str, Any]) -> Game:
    assert original.vary
    return original.vary(**parameters)
